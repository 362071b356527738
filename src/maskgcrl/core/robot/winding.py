"""Joint positions that differ by whole revolutions, and so give the same pose."""

import math

import numpy as np

from maskgcrl.core.arrays import Floats
from maskgcrl.core.clearance import JOINT_MARGIN_RAD
from maskgcrl.core.errors import UserError
from maskgcrl.core.robots import Arm

_WOUND_RAD = 0.75 * math.tau
"""A joint that is this far from its goal is wound: the same angle is within a quarter turn."""


def compute_wrapped_distance(joints: Floats, reference: Floats) -> float:
    """The largest difference of a joint from `reference` in radians, ignoring whole revolutions."""
    difference = joints - reference
    return float(np.abs(difference - math.tau * np.rint(difference / math.tau)).max())


def find_nearest_home(arm: Arm, joints: Floats) -> Floats:
    """The positions of the home pose that are nearest to `joints` and inside the joint limits."""
    home = arm.home
    low, high = arm.joint_limits_rad
    min_revolutions = np.minimum(np.ceil((low + JOINT_MARGIN_RAD - home) / math.tau), 0)
    max_revolutions = np.maximum(np.floor((high - JOINT_MARGIN_RAD - home) / math.tau), 0)
    revolutions = np.clip(np.rint((joints - home) / math.tau), min_revolutions, max_revolutions)
    nearest: Floats = home + math.tau * revolutions
    return nearest


def describe_winding(arm: Arm, joints: Floats, reference: Floats) -> str:
    """A request to unwind the joints that are about a revolution from `reference`, or ""."""
    requests = [
        f"{joint.name} from {math.degrees(position):.0f}° to {math.degrees(expected):.0f}°"
        for joint, position, expected in zip(arm.joints, joints, reference, strict=True)
        if abs(position - expected) > _WOUND_RAD and np.ptp(joint.range_rad) > math.tau
    ]
    return f"unwind {' and '.join(requests)} with the robot's own controls" if requests else ""


def check_unwound(arm: Arm, joints: Floats) -> None:
    """Refuse a start from which a joint-space policy would observe wrong joint positions."""
    if request := describe_winding(arm, joints, arm.home):
        raise UserError(
            "The policy observes joint positions, and the arm is a whole revolution from home_rad: "
            f"{request}, then start again."
        )
