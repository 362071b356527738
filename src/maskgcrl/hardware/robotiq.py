"""A Robotiq 2F gripper, through the text socket of its URCap on a UR controller."""

import numpy as np

from maskgcrl.core.devices import Grip
from maskgcrl.core.robots import Arm
from maskgcrl.hardware.gripper import PolledGripper
from maskgcrl.hardware.text_socket import TextSocket

_FORCE_RANGE_N = (20.0, 235.0)
_TRAVEL_COUNTS = (3, 228)
"""Where a 2F-85's fingers typically stand when open and when touching; widths are approximate."""
_ACTIVATED = 3
_CLOSED_ON_OBJECT = 2
_FIRST_REAL_FAULT = 8
"""Lower codes only say that an action is delayed."""


class RobotiqGripper(PolledGripper):
    """It must be activated on the pendant, because activation closes and opens the fingers."""

    def __init__(self, address: str, arm: Arm, port: int = 63352) -> None:
        self._address, self._port, self._opening_m = address, port, arm.gripper.opening_m
        self._force = round(float(np.interp(arm.gripper.force_n, _FORCE_RANGE_N, (0, 255))))
        super().__init__(
            f"the Robotiq gripper at {address}:{port}",
            "Check its cable, install the Robotiq URCap and activate the gripper on the pendant.",
        )

    def _connect(self) -> None:
        self._socket = TextSocket(self._address, self._port)

    def _actuate(self, close: bool) -> None:
        request = f"SET POS {255 if close else 0} SPE 255 FOR {self._force} GTO 1"
        if (reply := self._socket.ask(request, ending="ack")) != "ack":
            raise ValueError(f"it answered {reply!r} to {request!r}")

    def _sense(self) -> Grip:
        if self._get("STA") != _ACTIVATED:
            raise ValueError("it is not activated")
        if (fault := self._get("FLT")) >= _FIRST_REAL_FAULT:
            raise ValueError(f"it reports fault {fault}")
        width_m = float(np.interp(self._get("POS"), _TRAVEL_COUNTS, (self._opening_m, 0.0)))
        return Grip(width_m, holding=self._get("OBJ") == _CLOSED_ON_OBJECT)

    def _disconnect(self) -> None:
        self._socket.close()

    def _get(self, register: str) -> int:
        reply = self._socket.ask(f"GET {register}")
        name, _, value = reply.partition(" ")
        if name != register or not value.isdigit():
            raise ValueError(f"it answered {reply!r} when asked for {register}")
        return int(value)
