"""A UR controller's own forward kinematics, from Universal Robots' standard DH tables.

It shares no code and no description with the package.
"""

import math

import numpy as np

_ALPHA_RAD = (math.pi / 2, 0, 0, math.pi / 2, -math.pi / 2, 0)
# (a, d) in metres, by the model name that the dashboard gives an e-Series arm.
_DH_TABLES = {
    "UR5": ((0, -0.425, -0.3922, 0, 0, 0), (0.1625, 0, 0, 0.1333, 0.0997, 0.0996)),
    "UR10": ((0, -0.6127, -0.57155, 0, 0, 0), (0.1807, 0, 0, 0.17415, 0.11985, 0.11655)),
}


def compute_tcp_pose(model, joints, tcp_offset, calibration_error=0.0):
    """Position and rotation vector in the base frame, as `actual_TCP_pose` has them.

    `calibration_error` is added to every DH parameter, in metres or radians.
    """
    pose = np.eye(4)
    for parameters in zip(joints, *_DH_TABLES[model], _ALPHA_RAD, strict=True):
        theta, a, d, alpha = (value + calibration_error for value in parameters)
        ct, st, ca, sa = math.cos(theta), math.sin(theta), math.cos(alpha), math.sin(alpha)
        pose = pose @ [
            [ct, -st * ca, st * sa, a * ct],
            [st, ct * ca, -ct * sa, a * st],
            [0, sa, ca, d],
            [0, 0, 0, 1],
        ]
    position = pose[:3, :3] @ tcp_offset[:3] + pose[:3, 3]
    rotation = pose[:3, :3] @ _convert_to_rotation_matrix(np.array(tcp_offset[3:], float))
    return [*position.tolist(), *_convert_to_rotation_vector(rotation).tolist()]


def _convert_to_rotation_matrix(vector):
    angle = np.linalg.norm(vector)
    skew = np.cross(np.eye(3), vector / angle if angle else vector)
    return np.eye(3) + math.sin(angle) * skew + (1 - math.cos(angle)) * skew @ skew


def _convert_to_rotation_vector(matrix):
    axis = np.linalg.svd(matrix - np.eye(3))[2][-1]
    sine = axis @ (matrix - matrix.T)[[2, 0, 1], [1, 2, 0]] / 2
    return axis * math.atan2(sine, (np.trace(matrix) - 1) / 2)
