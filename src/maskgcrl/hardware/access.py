"""The settings that say which devices to look at, for the commands that move nothing."""

from pydantic import Field

from maskgcrl.core.schema import Record
from maskgcrl.hardware.defaults import ARM_DEFAULTS


class DeviceSettings(Record):
    """The devices."""

    robot: str = ""
    """A shipped robot (panda, fr3, ur5e, ur10e, create3), or the path of a URDF or YAML file."""
    robot_ip: str = ""
    """The arm's address. The arm is read, and never commanded."""
    camera: str = ""
    """realsense, realsense:SERIAL, a recording, a video or an OpenCV device."""
    camera_fovy: float | None = Field(None, ge=10, le=170)
    """The vertical field of view in degrees of a video or an OpenCV device."""
    epsilon: float = Field(ARM_DEFAULTS["epsilon"], gt=0, le=1)
    """The workspace box must let the tool come within this many metres of an object."""
