"""Pick and place: the policy reaches, and a script grabs, lifts and places, trying again."""

import numpy as np

from maskgcrl.behaviours.behaviour import NOT_FOUND
from maskgcrl.behaviours.grab import HOVER_M, Grab
from maskgcrl.behaviours.moves import Script, moved
from maskgcrl.behaviours.reach import REACHED, Reach
from maskgcrl.behaviours.settings import BehaviourSettings
from maskgcrl.core.arrays import Floats
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.robots import Arm
from maskgcrl.core.task import Task
from maskgcrl.learning.policy import Policy

_HAND_OVER_M = HOVER_M + 0.07
_WORTH_RETRYING = ("not held", "dropped", "lost", "out of time")


def get_place(arm: Arm, settings: BehaviourSettings) -> tuple[float, ...]:
    """The `place` setting, or else the point on the table beneath the tool's home."""
    return settings.place or tuple(Kinematics(arm).tool(arm.home)[:2])


class PickAndPlace(Reach):
    """Each attempt starts by going home, so episodes can follow each other in one scene."""

    SUCCESS = "placed"
    GRIPS = True

    def __init__(self, task: Task, mind: Policy, settings: BehaviourSettings) -> None:
        super().__init__(task, mind, settings)
        self.grab = Grab(self.arm, self.senses, self.moves)
        self.place = get_place(self.arm, settings)
        """x, y and perhaps the surface's height. It may be changed between episodes."""

    def script(self) -> Script[str]:
        if self.senses.holding:
            return "hand full"
        self._tried_rad: list[float] = []
        result = yield from self.attempt()
        while result in _WORTH_RETRYING and self.attempts < self.settings.attempts:
            self.attempts += 1
            result = yield from self.attempt()
        yield from self.moves.settle()
        return result

    def attempt(self) -> Script[str]:
        if not ((yield from self.moves.open()) and (yield from self.moves.home())):
            return "blocked"
        self.senses.forget()
        if not (yield from self.acquire_target()):
            return NOT_FOUND
        if (result := (yield from self.approach(_HAND_OVER_M))) != REACHED:
            return result
        assert self.senses.target
        if not (solid := (yield from self.grab.survey(self.senses.target, self._tried_rad))):
            return "out of reach" if self.senses.visible else "lost"
        self._tried_rad.append(self.grab.yaw_rad)
        return (yield from self.carry_off(self.grab.grasp_point(solid), self.grab.yaw_rad))

    def carry_off(self, point: Floats, yaw_rad: float) -> Script[str]:
        """Take what is at `point`, with the fingers closing along this heading, to `place`."""
        if (taken := (yield from self.grab.take(point, yaw_rad))) is None:
            return "not held"
        table_m = self.arm.rig.table_height_m
        offset = np.array([*self.place, table_m][:3]) - [*taken[:2, 3], table_m]
        if (result := (yield from self.grab.put(moved(taken, offset)))) == "blocked":
            yield from self.grab.put(taken)
        return result
