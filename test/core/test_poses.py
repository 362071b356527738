import mujoco
import numpy as np
import pytest

from maskgcrl.core.poses import Pose, into_frame, quaternion

ANGLES = [
    *np.random.default_rng(0).uniform(-np.pi, np.pi, (5, 3)).tolist(),
    (0, 0, 0),
    (np.pi, 0, 0),
    (np.pi, 0, np.pi / 2),
    (np.pi - 1e-6, 0, 0.3),
    (0.3, np.pi / 2, -0.7),
    (0.3, -np.pi / 2, 0.7),
]


@pytest.mark.parametrize("rpy", ANGLES)
def test_a_pose_agrees_with_mujoco_and_survives_a_round_trip(rpy):
    expected, matrix = np.empty(4), np.empty(9)
    mujoco.mju_euler2Quat(expected, np.array(rpy, float), "XYZ")
    mujoco.mju_quat2Mat(matrix, expected)
    frame = Pose(xyz_m=(1, 2, 3), rpy_rad=rpy).matrix()
    np.testing.assert_allclose(frame[:3], np.c_[matrix.reshape(3, 3), [1, 2, 3]], atol=1e-12)
    assert abs(quaternion(frame) @ expected) == pytest.approx(1)
    np.testing.assert_allclose(Pose.of(frame).matrix(), frame, atol=1e-9)


def test_into_frame_inverts_each_frame_of_a_batch():
    frames = np.array([Pose(xyz_m=(1, -2, 3), rpy_rad=rpy).matrix() for rpy in ANGLES])
    expected = (np.linalg.inv(frames) @ [4, 5, 6, 1])[:, :3]
    np.testing.assert_allclose(into_frame(frames, np.array([4, 5, 6])), expected)
