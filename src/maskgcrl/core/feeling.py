"""Pick-up's touch bits and lift, from what a real gripper and arm report."""

import numpy as np

from maskgcrl.core.arrays import Floats
from maskgcrl.core.devices import Grip
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.picking import Grasp
from maskgcrl.core.robots import Arm

FELT = "left_touch", "right_touch", "opening", "lift"
_LET_GO = 5
"""Instants in a row without a grasp that end a hold: a gripper's flag can flicker."""


def felt(grasp: Grasp) -> list[float]:
    """One robot's grasp as the values of `FELT`."""
    return [*map(float, grasp.touch[0]), grasp.opening.item(), grasp.lift_m.item()]


def grasp_of(left: float, right: float, opening: float, lift_m: float) -> Grasp:
    return Grasp(np.array([[left, right]]) > 0, np.array([opening]), np.array([lift_m]))


class Feeler:
    """Both touch bits are the gripper's grasp flag, and the lift is the tool's rise since then."""

    def __init__(self, arm: Arm) -> None:
        self._kinematics, self._opening_m = Kinematics(arm), arm.gripper.opening_m
        self.taken_at: Floats | None = None
        """The joints at which the present hold began, if that was seen."""
        self._loose, self._was_empty = 0, False

    def __call__(self, grip: Grip, joints: Floats) -> Grasp:
        self._loose = 0 if grip.holding else self._loose + 1
        if self._loose >= _LET_GO:
            self.taken_at, self._was_empty = None, True
        lift_m = 0.0
        if grip.holding and self._was_empty:
            self.taken_at = joints if self.taken_at is None else self.taken_at
            lift_m = self._kinematics.tool(joints)[2] - self._kinematics.tool(self.taken_at)[2]
        return grasp_of(grip.holding, grip.holding, grip.width_m / self._opening_m, lift_m)
