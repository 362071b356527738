"""Parallel grippers. The named ones are YAML files in `config/grippers`."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PositiveFloat

from maskgcrl.core.arrays import Vector3
from maskgcrl.core.schema import Record, preset, preset_names

DEFAULT_GRIPPERS = {"ur": "robotiq-2f-85", "franka": "franka-hand"}
"""The gripper that each hardware driver operates."""
GripperLength = Annotated[float, Field(gt=0, le=1)]


class Linkage(Record):
    """A capsule around a finger mechanism that protrudes from the palm, in the gripper's frame."""

    start_m: Vector3
    end_m: Vector3
    radius_m: GripperLength


class Gripper(Record):
    """A parallel gripper on the flange. It points along its z, and its fingers slide along y."""

    yaw_rad: float = 0.0
    """The rotation of the gripper's frame about the flange's z."""
    palm_size_m: tuple[GripperLength, GripperLength, GripperLength]
    opening_m: GripperLength
    force_n: PositiveFloat
    rgb: Vector3 = (0.45, 0.45, 0.47)
    tool_distance_m: GripperLength | None = None
    """From the flange to the pinch point. It is the default of a rig's `tool_offset_m`."""
    fingertip_distance_m: GripperLength | None = None
    """From the flange to the fingertips at their furthest. Default: they end at the tool point."""
    linkages: tuple[Linkage, ...] = ()


def _expand_name(value: Any) -> Any:
    if isinstance(value, str):
        return preset("gripper", value)
    if isinstance(value, Mapping) and "like" in value:
        overrides = dict(value)
        return preset("gripper", overrides.pop("like")) | overrides
    return value


NamedGripper = Annotated[Gripper, BeforeValidator(_expand_name)]
"""A gripper's name, its description, or `like: NAME` with the keys that differ."""


def load_gripper(value: Any) -> Gripper:
    """Validate any form of `NamedGripper`."""
    return Gripper.parse(_expand_name(value), "gripper")


def find_gripper_name(gripper: Gripper) -> str | None:
    """The name of the shipped gripper that equals `gripper`, if there is one."""
    return next((name for name in preset_names("gripper") if load_gripper(name) == gripper), None)
