"""Opening a real arm and a camera in order to look at them."""

import time

from maskgcrl.core.devices import CameraDevice, Frame
from maskgcrl.core.errors import UserError
from maskgcrl.core.robots import Arm
from maskgcrl.hardware.drivers import Monitor, driver_of

_FIRST_FRAME_S = 5.0


def open_monitor(address: str, arm: Arm) -> Monitor:
    return driver_of(arm).monitor(address, arm)


def first_frame(camera: CameraDevice) -> Frame:
    deadline = time.monotonic() + _FIRST_FRAME_S
    while time.monotonic() < deadline:
        if frame := camera.read():
            return frame
    raise UserError("The camera opens but sends no frames. Try another cable and a USB 3 port.")
