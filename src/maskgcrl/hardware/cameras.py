"""From what a user types to a camera."""

from maskgcrl.core.devices import CameraDevice
from maskgcrl.core.errors import UserError
from maskgcrl.core.files import expanded
from maskgcrl.hardware.opencv_camera import OpenCvCamera
from maskgcrl.hardware.realsense import RECORDING_SUFFIXES, RealSenseCamera


def open_camera(source: str, fovy_deg: float | None = None) -> CameraDevice:
    """`fovy_deg`, the vertical field of view, is needed for all but a RealSense, which knows it."""
    kind, _, serial = source.partition(":")
    if kind == "realsense":
        return RealSenseCamera(serial or None)
    if source.isdecimal() and len(source) <= 3:
        return OpenCvCamera(int(source), fovy_deg)
    path = expanded(source)
    if not (path.is_file() or path.is_char_device()):
        raise UserError(
            f"There is no camera or file {source!r}. Give realsense, realsense:SERIAL, a device's "
            "index or /dev path, a video, or a RealSense recording "
            f"({', '.join(RECORDING_SUFFIXES)})."
        )
    if path.suffix in RECORDING_SUFFIXES:
        return RealSenseCamera(path)
    return OpenCvCamera(path, fovy_deg)
