"""Emptying a real gripper between episodes, where a simulator would be reset."""

from maskgcrl.behaviours.behaviour import Behaviour
from maskgcrl.behaviours.grab import Grab
from maskgcrl.behaviours.moves import Script
from maskgcrl.behaviours.settings import BehaviourSettings
from maskgcrl.core.arrays import Floats
from maskgcrl.core.errors import UserError
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.learning.pilot import Pilot

_FULL = "Take it out and open the gripper, from the robot's own panel, and start again."


class PutBack(Behaviour):
    SUCCESS = "empty"
    GRIPS = True

    def __init__(self, pilot: Pilot, taken_at: Floats | None) -> None:
        """It stands in for `pilot`. `taken_at` holds the joints where the hold began, if known."""
        self._taken_at = taken_at
        super().__init__(pilot.task, pilot.mind, BehaviourSettings.parse({}))

    def script(self) -> Script[str]:
        if self.senses.holding:
            if self._taken_at is None:
                raise UserError(f"The gripper holds something that it did not pick up. {_FULL}")
            pose = Kinematics(self.arm).hand(self._taken_at)
            if (yield from Grab(self.arm, self.senses, self.moves).put(pose)) == "blocked":
                raise UserError(f"What the gripper holds cannot be put back. {_FULL}")
        elif not (yield from self.moves.open()):
            raise UserError("The gripper does not open. Check it, and the robot's `opening_m`.")
        return self.SUCCESS
