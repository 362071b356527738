"""Readings of an arm that a person guides, taken only while it stands still."""

import time

import numpy as np

from maskgcrl.core.arrays import Floats
from maskgcrl.core.devices import CameraDevice, Frame
from maskgcrl.core.errors import UserError
from maskgcrl.hardware.drivers import Monitor

_MAX_DRIFT_RAD = 0.002
_MAX_SPEED_RAD_S = 0.05
_POLL_S = 0.01
# A camera that cannot tell a frame's age may hand over this many queued ones first.
_QUEUED_FRAMES = 4


class GuidedArm:
    """The arm must keep still for `rest_s`; a frame may take `patience_s` to come."""

    def __init__(
        self, monitor: Monitor, camera: CameraDevice, rest_s: float = 0.4, patience_s: float = 4.0
    ) -> None:
        self._monitor, self._camera = monitor, camera
        self._rest_s, self._patience_s = rest_s, patience_s

    def pose(self) -> Floats:
        start, until = self._monitor.read().position, time.monotonic() + self._rest_s
        while True:
            time.sleep(_POLL_S)
            position = self._still_at(start)
            if time.monotonic() >= until:
                return position

    def view(self) -> tuple[Floats, Frame]:
        """Joint positions, and a frame that was captured while the arm held them."""
        start, rested_ns = self._monitor.read().position, time.time_ns() + self._rest_s * 1e9
        frames, deadline = 0, time.monotonic() + self._rest_s + self._patience_s
        while time.monotonic() < deadline:
            frame = self._camera.read()
            position = self._still_at(start)
            frames += frame is not None
            if frame and frames > _QUEUED_FRAMES and frame.stamp_ns >= rested_ns:
                return position, frame
        raise UserError("No fresh frame came from the camera. Check its cable.")

    def _still_at(self, start: Floats) -> Floats:
        reading = self._monitor.read()
        if reading.age_s > max(self._rest_s / 2, 0.1):
            raise UserError(
                "The robot's state has stopped coming. Check its cable; if that does not help, "
                "end with Ctrl-C and run the command again."
            )
        drift, speed = np.abs(reading.position - start).max(), np.abs(reading.velocity).max()
        if not (drift <= _MAX_DRIFT_RAD and speed <= _MAX_SPEED_RAD_S):
            raise UserError("The arm is moving. Let go of it, and wait until it is at rest.")
        return reading.position
