"""The manufacturer's frames of an arm, which `base_frame` and `flange_frame` select from."""

from collections.abc import Collection
from typing import Self

from pydantic import model_validator

from maskgcrl.core.errors import unknown
from maskgcrl.core.poses import Pose
from maskgcrl.core.schema import Record


class NamedFrames(Record):
    base: dict[str, Pose]
    """The frames that are fixed to link 0, in the arm's base frame."""
    flange: dict[str, Pose]
    """The frames that are fixed to the last link, in that link's frame."""
    default_base: str
    """The controller's base frame."""
    default_flange: str
    """The controller's flange frame, whose z points along the gripper."""
    mounting_face_m: float = 0.0
    """How far the last link extends along that z, where the frame lies inside the link."""

    @model_validator(mode="after")
    def _check_defaults(self) -> Self:
        if self.default_base not in self.base:
            raise unknown("default_base", self.default_base, self.base)
        if self.default_flange not in self.flange:
            raise unknown("default_flange", self.default_flange, self.flange)
        return self


def resolve_frame_name(key: str, name: str, valid_names: Collection[str], prefix: str) -> str:
    """The member of `valid_names` that the rig's `key` names, with or without `prefix`."""
    for candidate in (prefix + name, name, name.removeprefix(prefix)):
        if candidate in valid_names:
            return candidate
    raise unknown(key, name, valid_names)
