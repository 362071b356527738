"""What sets a Panda and an FR3 apart: how to tell them, and the FR3's speed near its limits."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from maskgcrl.core.arrays import Floats
from maskgcrl.core.errors import UserError
from maskgcrl.core.robots import Arm, Joint, load_robot

_FIRST_FR3_LIBFRANKA = (0, 10)

# Franka's limit on an FR3 joint's speed towards an end of its range:
#   speed ≤ sqrt(gain · distance to the end) − offset
_FR3_LOW_RAD = np.array([-2.7501, -1.7918, -2.9065, -3.0481, -2.8101, 0.54092, -3.0196])
_FR3_HIGH_RAD = np.array([2.7501, 1.7918, 2.9065, -0.1458, 2.8101, 4.5205, 3.0196])
_FR3_GAIN = np.array([12.0, 5.17, 7.0, 8.0, 34.0, 11.0, 34.0])
_FR3_OFFSET_RAD_S = np.array([0.3, 0.2, 0.2, 0.3, 0.35, 0.35, 0.35])


def connected_model(robot: Any) -> str:
    """`panda` or `fr3`, for a connected `franky.Robot`.

    A controller accepts only the libfranka of its own protocol version, and the two models share
    none, so the library that got through names the model. franky's own limits do not: version 2.0
    has the two models' swapped.
    """
    if hasattr(robot, "model_urdf"):
        return "fr3"
    return model_of_library(Path("/proc/self/maps").read_text())


def model_of_library(loaded_files: str) -> str:
    version = re.search(r"libfranka(?:-\w+)?\.so\.(\d+)\.(\d+)", loaded_files)
    if version is None:
        raise UserError(
            "Cannot tell a Panda from an FR3, because franky's libfranka shows no version. "
            "Install one of franky-control's own wheels."
        )
    return "fr3" if (int(version[1]), int(version[2])) >= _FIRST_FR3_LIBFRANKA else "panda"


def check_description(arm: Arm, model: str) -> None:
    """Refuse limits that the model does not have. A user's own description may narrow them."""
    shipped = load_robot(model)
    assert isinstance(shipped, Arm)
    if len(arm.joints) != len(shipped.joints) or not all(map(_within, arm.joints, shipped.joints)):
        raise UserError(
            f"The connected robot is the model {model!r}, and the description {arm.name!r} allows "
            f"joint ranges, speeds or accelerations that it does not have. Use the robot {model!r}."
        )


def _within(joint: Joint, limit: Joint) -> bool:
    return (
        limit.range_rad[0] <= joint.range_rad[0]
        and joint.range_rad[1] <= limit.range_rad[1]
        and joint.speed_rad_s <= limit.speed_rad_s
        and joint.acceleration_rad_s2 <= limit.acceleration_rad_s2
    )


def fr3_speed_limit(position: Floats, direction: Floats, horizon_s: float) -> Floats:
    """The speeds in the sign of `direction` that are still legal after `horizon_s` at them.

    This solves v = sqrt(gain · (distance − v · horizon)) − offset for v.
    """
    distance = np.where(direction > 0, _FR3_HIGH_RAD - position, position - _FR3_LOW_RAD)
    shift = _FR3_OFFSET_RAD_S + _FR3_GAIN * horizon_s / 2
    square = shift**2 - _FR3_OFFSET_RAD_S**2 + _FR3_GAIN * np.maximum(distance, 0.0)
    limit: Floats = np.maximum(np.sqrt(square) - shift, 0.0)
    return limit
