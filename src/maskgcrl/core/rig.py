"""How an arm is set up at its table: what a rig file holds. Lengths are in the base frame."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import Field, field_serializer, model_validator

from maskgcrl.core.arrays import Vector3
from maskgcrl.core.files import expanded
from maskgcrl.core.poses import Pose
from maskgcrl.core.robot.gripper import Gripper, NamedGripper, find_gripper_name, load_gripper
from maskgcrl.core.schema import Record

TYPICAL_CENTRE_M = 0.04
"""How far above the table the centre of an everyday object is."""
YAML_SUFFIXES = (".yaml", ".yml")
URDF_SUFFIXES = (".urdf", ".xacro", ".xml")


def is_robot_file(robot: str) -> bool:
    """Whether the `robot` setting is a path, and not the name of a shipped robot."""
    return robot.lower().endswith(YAML_SUFFIXES + URDF_SUFFIXES)


class Box(Record):
    low_m: Vector3
    high_m: Vector3

    @model_validator(mode="after")
    def _has_volume(self) -> Self:
        if any(low >= high for low, high in zip(self.low_m, self.high_m, strict=True)):
            raise ValueError(f"low_m {self.low_m} must be below high_m {self.high_m} on each axis.")
        return self


class Payload(Record):
    mass_kg: float = Field(ge=0, le=20)
    centre_m: Vector3 = (0.0, 0.0, 0.0)
    """Its centre of mass in the flange frame."""


class Row(Record):
    """Where the simulator stands its objects."""

    ahead_m: tuple[float, float]
    """The range of the row's distance from the base."""
    heading_rad: float = 0.0
    """The direction of "ahead", about z."""


class ArmSelection(Record):
    """The rig's keys that a URDF may need at loading."""

    base_frame: str | None = None
    """The frame of the workspace box, the table and the row. Default: the controller's."""
    flange_frame: str | None = None
    """The frame of the tool offset, the payload and the camera. Default: the controller's."""
    joint_prefix: str | None = Field(default=None, pattern=r"^\S*$")
    """The start of every joint name. In a URDF with several arms it selects one."""


class Rig(ArmSelection):
    home_rad: tuple[float, ...]
    """The joint positions that each episode starts from."""
    workspace: Box
    """The box that the tool point stays in."""
    table_height_m: float
    tool_offset_m: Vector3
    """The tool point in the flange frame. Default: the pinch point of `gripper`."""
    payload: Payload
    """What the flange carries: gripper, camera and mount."""
    camera: Pose
    """The optical frame (x right, y down, z forward) in the flange frame."""
    robot: str | None = None
    """The robot that it was measured on, which becomes the default."""
    fovy_deg: float | None = Field(default=None, ge=10, le=140)
    """The camera's vertical field of view, which becomes the default."""
    row: Row | None = None
    """Left out, the simulator's objects stand where the camera looks from home."""
    gripper: NamedGripper | None = None
    """robotiq-2f-85, hand-e, franka-hand or a description. Default: the robot's own."""

    @model_validator(mode="wrap")
    @classmethod
    def _default_tool_offset(cls, values: Any, validate: Any) -> Any:
        """The default is in the gripper's frame, and unset, until the rig is applied to an arm."""
        has_gripper = isinstance(values, Mapping) and values.get("gripper")
        if not has_gripper or "tool_offset_m" in values:
            return validate(values)
        if (distance_m := load_gripper(values["gripper"]).tool_distance_m) is None:
            raise ValueError("give tool_offset_m, or the gripper's tool_distance_m.")
        rig = validate({**values, "tool_offset_m": (0.0, 0.0, distance_m)})
        rig.model_fields_set.discard("tool_offset_m")
        return rig

    @field_serializer("gripper")
    def _serialize_gripper(self, gripper: Gripper | None) -> Gripper | str | None:
        return gripper and (find_gripper_name(gripper) or gripper)

    @classmethod
    def read(cls, path: Path) -> Self:
        """A relative `robot` path is relative to the rig file."""
        rig = super().read(path)
        if rig.robot and is_robot_file(rig.robot):
            robot_path = path.absolute().parent / expanded(rig.robot)
            return rig.model_copy(update={"robot": str(robot_path)})
        return rig
