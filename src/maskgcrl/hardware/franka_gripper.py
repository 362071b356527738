"""The Franka Hand, through franky."""

from typing import Any

from maskgcrl.core.devices import Grip
from maskgcrl.core.errors import require
from maskgcrl.core.robots import Arm
from maskgcrl.hardware.franka_link import knock
from maskgcrl.hardware.gripper import PolledGripper

_PORT = 1338
_SPEED_M_S = 0.1
_EMPTY_M = 0.002
_STROKE_S = 3.0


class FrankaGripper(PolledGripper):
    def __init__(self, address: str, arm: Arm) -> None:
        self._franky = require("franky", "franka")
        self._address, self._gripper = address, arm.gripper
        self._hand: Any = None
        self._stroke: Any = None
        super().__init__(
            f"the Franka Hand at {address}",
            "In Desk, select it as the end effector, home it and activate FCI.",
        )

    def _connect(self) -> None:
        knock(self._address, _PORT)
        self._hand = self._franky.Gripper(self._address)
        self._open_m = min(self._gripper.opening_m, self._hand.max_width)
        if self._open_m < _EMPTY_M:
            raise ValueError("it has not been homed")

    def _actuate(self, close: bool) -> None:
        if close:
            # The object's width is unknown, so a grasp that ends at any width counts.
            self._stroke = self._hand.grasp_async(
                0.0, _SPEED_M_S, self._gripper.force_n, self._open_m, self._open_m
            )
        else:
            self._stroke = self._hand.move_async(self._open_m, _SPEED_M_S)

    def _sense(self) -> Grip:
        if self._stroke is not None and self._stroke.wait(0.0):
            stroke, self._stroke = self._stroke, None
            stroke.get()
        state = self._hand.state
        return Grip(state.width, holding=state.is_grasped and state.width > _EMPTY_M)

    def _disconnect(self) -> None:
        # Dropping an unfinished stroke would wait for it with the GIL held.
        if self._stroke is not None:
            self._stroke.wait(_STROKE_S)
        self._stroke = self._hand = None
