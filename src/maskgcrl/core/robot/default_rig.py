"""A simulator rig for an arm that has none: the gripper points down at a table ahead on +x."""

import numpy as np
from scipy.spatial.transform import Rotation

from maskgcrl.core.arrays import Floats
from maskgcrl.core.clearance import Clearance
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.poses import Pose, rotation, transform_point, translation
from maskgcrl.core.rig import Box, Payload, Rig
from maskgcrl.core.robots import Arm

_DEFAULT_TOOL_DISTANCE_M = 0.125
_START_COUNT, _ITERATION_COUNT = 48, 30
_HOME_DISTANCES = (0.4, 0.5, 0.6)
"""The tool's distances from the base to try, as fractions of the arm's reach."""
_JOINT_MARGIN_RAD = 0.15


def create_default_rig(arm: Arm) -> Rig:
    """The home pose and the box scale with the arm's reach. `arm.rig` is ignored."""
    reach_m = float(sum(np.linalg.norm(joint.xyz_m) for joint in arm.joints[2:]))
    gripper_pose = arm.compute_gripper_pose()
    distance_m = arm.gripper.tool_distance_m or _DEFAULT_TOOL_DISTANCE_M
    camera = gripper_pose @ translation((-0.075, 0.0, 0.04)) @ rotation(2, -np.pi / 2)
    rig = Rig(
        home_rad=tuple(arm.joint_limits_rad.mean(axis=0)),
        workspace=Box(
            low_m=(0.15 * reach_m, -reach_m, 0), high_m=(1.2 * reach_m, reach_m, reach_m)
        ),
        table_height_m=0,
        tool_offset_m=transform_point(gripper_pose, (0, 0, distance_m)),
        payload=Payload(mass_kg=1, centre_m=transform_point(gripper_pose, (0, 0, 0.05))),
        camera=Pose.of(camera),
    )
    targets = [
        translation((fraction * reach_m, 0.0, 0.36 * reach_m)) @ rotation(1, np.pi - 0.3)
        for fraction in np.resize(_HOME_DISTANCES, _START_COUNT)
    ]
    home = _solve_home(arm.model_copy(update={"rig": rig}), np.array(targets))
    return rig.model_copy(update={"home_rad": tuple(np.round(home, 3).tolist())})


def _solve_home(arm: Arm, targets: Floats) -> Floats:
    """Damped least squares for the hand's poses `targets`, each from another start.

    The result has the least error among the collision-free solutions, then high links and
    joints near the middle of their ranges.
    """
    kinematics = Kinematics(arm)
    ranges = arm.joint_limits_rad
    middle, half = ranges.mean(axis=0), np.ptp(ranges, axis=0) / 2
    half -= np.minimum(_JOINT_MARGIN_RAD, half / 2)
    noise = np.random.default_rng(0).uniform(-1, 1, (_START_COUNT, len(middle)))
    poses = middle + noise * np.minimum(half, np.pi) * np.linspace(0.1, 1, _START_COUNT)[:, None]
    for _ in range(_ITERATION_COUNT):
        errors, jacobians = (
            _compute_errors(kinematics.hand(poses), targets),
            kinematics.jacobian(poses),
        )
        damped = jacobians @ jacobians.swapaxes(1, 2) + 0.005 * np.eye(6)
        steps = (jacobians.swapaxes(1, 2) @ np.linalg.solve(damped, errors[..., None]))[..., 0]
        poses = np.clip(poses + steps.clip(-0.4, 0.4), middle - half, middle + half)
    costs = (
        100 * (Clearance(arm)(poses).min(axis=1) < 0)
        + 10 * np.linalg.norm(_compute_errors(kinematics.hand(poses), targets), axis=1)
        - kinematics.links(poses)[..., 2, 3].mean(axis=1)
        + 0.3 * np.mean(((poses - middle) / np.minimum(half, np.pi)) ** 2, axis=1)
    )
    home: Floats = poses[costs.argmin()]
    return home


def _compute_errors(frames: Floats, targets: Floats) -> Floats:
    """The translations and rotation vectors, (count, 6), from `frames` to `targets`."""
    rotations = Rotation.from_matrix(targets[:, :3, :3] @ frames[:, :3, :3].swapaxes(1, 2))
    return np.hstack([targets[:, :3, 3] - frames[:, :3, 3], rotations.as_rotvec()])
