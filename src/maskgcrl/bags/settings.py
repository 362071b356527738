"""The settings of reading a bag."""

from typing import Annotated

from pydantic import AfterValidator, Field

from maskgcrl.core.files import expanded
from maskgcrl.core.schema import Record
from maskgcrl.core.settings import Names


class BagSettings(Record):
    """What a bag leaves open, if anything."""

    bag_namespace: str = ""
    """The namespace to read, in a bag of several robots."""
    bag_images: str = ""
    """The bag's topic of camera images."""
    bag_camera_info: str = ""
    """The bag's topic of CameraInfo."""
    bag_masks: str = ""
    """The bag's topic of goal masks."""
    bag_joints: str = ""
    """The bag's topic of joint states."""
    bag_commands: str = ""
    """The bag's topic of velocity commands."""
    bag_fovy: float | None = Field(None, ge=10, le=170)
    """The vertical field of view in degrees of a bag without CameraInfo."""


def _absolute(paths: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(str(expanded(path).absolute()) for path in paths)


class PrefillSettings(BagSettings):
    """Learning from bags before the robot moves."""

    prefill: Annotated[Names, AfterValidator(_absolute)] = ()
    """Bags whose episodes are learned from first. Their steps come on top of `steps`."""
