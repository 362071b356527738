"""Random rigs for an arm: the camera's bracket, the table's height and the home pose."""

from collections.abc import Set

import numpy as np

from maskgcrl.core.arrays import Floats
from maskgcrl.core.clearance import FINGER_RADIUS_M, Clearance
from maskgcrl.core.kinematics import Kinematics, compute_jacobian
from maskgcrl.core.poses import Pose, rotation, translation
from maskgcrl.core.rig import Box
from maskgcrl.core.robots import Arm
from maskgcrl.sim.scattering import estimate_reach

TABLE_HEIGHTS_M = -0.2, 0.0
BRACKET_GAPS_M = 0.02, 0.05
"""From the side of the palm, or of the fingers' linkage, to the lens."""
BRACKET_HEIGHTS_M = 0.0, 0.06
MAX_BRACKET_TILT_RAD = np.radians(30)
"""Towards the gripper."""
MAX_TOOL_OFF_AXIS_M = 0.08
"""Further from the optical axis, a target cannot be both central in the image and at the tool."""
HOME_PITCHES_RAD = 0.0, np.radians(55)
"""The optical axis's angle from straight down, away from the base."""
HOME_HEIGHTS_M = 0.3, 0.65
HOME_AIM_FRACTIONS = 0.45, 0.8
"""How far out the optical axis meets the table, as a fraction of the arm's reach."""
_AXIS_CLEARANCE_M = 0.015
_HOME_LIMIT_MARGIN_RAD = 0.25
_MIN_HOME_RADIUS_M = 0.25
_SOLVER_STEPS, _MAX_SOLVER_STEP_RAD, _SOLVER_TOLERANCE = 30, 0.4, 0.01


def sample_rig(arm: Arm, parts: Set[str], rng: np.random.Generator) -> Arm | None:
    """The arm with these `parts` of its rig drawn anew, or None if the draw is no usable rig."""
    rig = arm.rig.model_copy(update={"row": None, "robot": None})
    if "bracket" in parts:
        rig = rig.model_copy(update={"camera": _sample_bracket(arm, rng)})
    if "table-height" in parts:
        rig = rig.model_copy(update={"table_height_m": rng.uniform(*TABLE_HEIGHTS_M)})
    arm = arm.model_copy(update={"rig": rig})
    if "bracket" in parts and np.linalg.norm(arm.tool_in_camera()[:2]) > MAX_TOOL_OFF_AXIS_M:
        return None
    reach_m, table_m = estimate_reach(arm), rig.table_height_m
    if parts & {"home", "table-height"}:
        side_m = 1.2 * reach_m
        workspace = Box(low_m=(-side_m, -side_m, table_m), high_m=(side_m, side_m, side_m))
        rig = rig.model_copy(update={"workspace": workspace})
    if "home" in parts:
        if (home := _sample_home(arm, reach_m, rng)) is None:
            return None
        rig = rig.model_copy(update={"home_rad": tuple(home.tolist())})
    arm = arm.model_copy(update={"rig": rig})
    return None if Clearance(arm).broken(arm.home) else arm


def _sample_bracket(arm: Arm, rng: np.random.Generator) -> Pose:
    """On any side of the palm and at any roll, with an optical axis that passes the gripper."""
    gripper, tool_depth_m = arm.gripper, arm.compute_tool_distance()
    azimuth_rad, roll_rad = rng.uniform(-np.pi, np.pi, 2)
    direction = np.abs([np.cos(azimuth_rad), np.sin(azimuth_rad)])
    # The gripper's outline on the camera's side, as radius and depth from the flange.
    body_m = [(1 / (2 * direction / gripper.palm_size_m[:2]).max(), gripper.palm_size_m[2])]
    for linkage in gripper.linkages:
        radius_m = direction @ np.abs(linkage.end_m[:2]) + linkage.radius_m
        body_m.append((radius_m, linkage.end_m[2]))
    fingertip_m = direction[1] * gripper.opening_m / 2 + FINGER_RADIUS_M, tool_depth_m
    corners_m = np.array([*body_m, fingertip_m])
    radius_m = corners_m[:-1, 0].max() + rng.uniform(*BRACKET_GAPS_M)
    height_m = rng.uniform(*BRACKET_HEIGHTS_M)
    gaps_m = radius_m - corners_m[:, 0] - _AXIS_CLEARANCE_M
    max_tilt_rad = min(np.arctan2(gaps_m, corners_m[:, 1] - height_m).min(), MAX_BRACKET_TILT_RAD)
    return Pose.of(
        arm.compute_gripper_pose()
        @ rotation(2, azimuth_rad)
        @ translation((radius_m, 0.0, height_m))
        @ rotation(1, -max_tilt_rad * rng.random())
        @ rotation(2, roll_rad)
    )


def _sample_home(arm: Arm, reach_m: float, rng: np.random.Generator) -> Floats | None:
    """A pose from which the camera looks at the table, with the wrist at any roll."""
    kinematics = Kinematics(arm)
    lower, upper = arm.joint_limits_rad
    lower, upper = lower + _HOME_LIMIT_MARGIN_RAD, upper - _HOME_LIMIT_MARGIN_RAD
    pitch_rad, height_m = rng.uniform(*HOME_PITCHES_RAD), rng.uniform(*HOME_HEIGHTS_M)
    radius_m = reach_m * rng.uniform(*HOME_AIM_FRACTIONS) - height_m * np.tan(pitch_rad)
    if radius_m < _MIN_HOME_RADIUS_M:
        return None
    joints = arm.home
    for index, spread_rad in ((0, 1.0), (-1, np.pi)):
        joints[index] += rng.uniform(-spread_rad, spread_rad)
    x_m, y_m, _ = kinematics.tool(joints)
    heading = rotation(2, np.arctan2(y_m, x_m))[:3, :3]
    position_m = heading @ [radius_m, 0, arm.rig.table_height_m + height_m]
    sideways = rng.uniform(-0.2, 0.2)
    axis = heading @ [np.sin(pitch_rad), sideways, -np.cos(pitch_rad)] / np.hypot(1, sideways)
    for _ in range(_SOLVER_STEPS):
        camera = kinematics.camera(joints)
        error = np.append(position_m - camera[:3, 3], np.cross(camera[:3, 2], axis))
        if np.abs(error).max() < _SOLVER_TOLERANCE:
            is_valid = camera[:3, 2] @ axis > 0 and ((lower < joints) & (joints < upper)).all()
            return joints if is_valid else None
        step = np.linalg.lstsq(
            compute_jacobian(kinematics.links(joints), camera[:3, 3]), error, rcond=None
        )[0]
        joints = joints + step / max(np.abs(step).max() / _MAX_SOLVER_STEP_RAD, 1)
    return None
