"""Converts a URDF's joints, with defaults for the limits that URDF lacks or leaves at zero."""

from typing import Any

import numpy as np
import yourdfpy

from maskgcrl.core.arrays import Floats
from maskgcrl.core.errors import UserError
from maskgcrl.core.poses import Pose
from maskgcrl.core.robot.urdf_geometry import MAX_LINK_SIZE_M

DEFAULT_SPEED_RAD_S = 1.0
DEFAULT_ACCELERATION_RAD_S2 = 8.0
DEFAULT_TORQUE_NM = 100.0
_MAX_ANGLE_RAD = 2 * np.pi
_DEGREES_RANGE = (25, 720)
"""A limit of this size is in degrees. A larger one stands for no limit."""


def convert_joint(joint: yourdfpy.Joint, origin: Floats, link_mass_kg: float) -> dict[str, Any]:
    """The fields of a `Joint`. `origin` is its pose in the previous moving link's frame."""
    if (distance_m := np.linalg.norm(origin[:3, 3])) > MAX_LINK_SIZE_M:
        raise UserError(
            f"Joint {joint.name!r} is {distance_m:.0f} m from the previous one, and the limit is "
            f"{MAX_LINK_SIZE_M:g} m. URDF lengths are in metres."
        )
    if not joint.axis.any():
        raise UserError(f"The axis of joint {joint.name!r} must not be zero.")
    limit = joint.limit or yourdfpy.Limit()
    return dict(Pose.of(origin)) | {
        "name": joint.name,
        "axis": tuple(joint.axis),
        "range_rad": _read_range(joint, limit),
        "speed_rad_s": limit.velocity or DEFAULT_SPEED_RAD_S,
        "acceleration_rad_s2": DEFAULT_ACCELERATION_RAD_S2,
        "torque_nm": limit.effort or DEFAULT_TORQUE_NM,
        "link_mass_kg": link_mass_kg,
    }


def _read_range(joint: yourdfpy.Joint, limit: yourdfpy.Limit) -> tuple[float, float]:
    if joint.type == "continuous":
        return -_MAX_ANGLE_RAD, _MAX_ANGLE_RAD
    lower, upper = limit.lower or 0.0, limit.upper or 0.0
    if _DEGREES_RANGE[0] < max(-lower, upper) <= _DEGREES_RANGE[1]:
        raise UserError(
            f"The limits of joint {joint.name!r}, {lower:g} to {upper:g}, look like degrees. "
            "URDF angles are in radians."
        )
    if soft := joint.safety_controller:
        soft_lower, soft_upper = soft.soft_lower_limit or 0.0, soft.soft_upper_limit or 0.0
        if soft_lower < soft_upper:
            lower, upper = max(lower, soft_lower), min(upper, soft_upper)
    lower, upper = max(lower, -_MAX_ANGLE_RAD), min(upper, _MAX_ANGLE_RAD)
    if lower >= upper:
        raise UserError(
            f"The revolute joint {joint.name!r} needs a <limit> whose lower is below its upper, "
            f"not {lower:g} and {upper:g}."
        )
    return lower, upper
