"""A pilot that follows a script, in which the policy may steer."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from maskgcrl.behaviours.moves import Moves, Script
from maskgcrl.behaviours.search import Search
from maskgcrl.behaviours.senses import Senses
from maskgcrl.behaviours.settings import BehaviourSettings
from maskgcrl.core.arrays import Floats
from maskgcrl.core.episodes import Outcome
from maskgcrl.core.robots import Arm
from maskgcrl.core.task import Task
from maskgcrl.learning.learner import Learner
from maskgcrl.learning.pilot import Instant, Pilot
from maskgcrl.learning.policy import Policy

NOT_FOUND = "not found"


@dataclass(frozen=True)
class Report(Outcome):
    result: str
    """A word or two: what was achieved, or why not."""
    attempts: int
    """How often the behaviour started its approach: again after a failed grasp or a lost target."""


class Behaviour(Pilot):
    SUCCESS: ClassVar[str]
    GRIPS: ClassVar[bool] = False
    WANDER_M: ClassVar[float] = 0.0

    def __init__(self, task: Task, mind: Learner | Policy, settings: BehaviourSettings) -> None:
        assert isinstance(task.robot, Arm)
        self.settings, self.arm = settings, task.robot
        self.senses = Senses(task, self.arm, self.WANDER_M)
        self.moves = Moves(self.arm, task.settings.speed, self.senses)
        self.search = Search(task, self.arm, self.senses, self.moves, settings.first_mask_wait)
        super().__init__(task, mind)
        self.grips = self.GRIPS

    def script(self) -> Script[str]:
        """One episode, and its result."""
        raise NotImplementedError

    def acquire_target(self) -> Script[bool]:
        """Wait for a first mask, and then search for one unless `search` is off."""
        if (yield from self.moves.wait_for_mask(self.settings.first_mask_wait)):
            if self.settings.search:
                yield from self.search.centre_target()
            return True
        return self.settings.search and (yield from self.search.find_target())

    def begin(self, episode: int, target: str) -> None:
        super().begin(episode, target)
        self.attempts, self.moves.fingers, self._script = 1, 0.0, self.script()
        self.senses.forget()

    def step(self, instant: Instant) -> Floats | Outcome:
        self._observe(instant)
        self.senses.update(instant)
        try:
            velocity = next(self._script)
        except StopIteration as end:
            outcome = self._episode, self._target, self._steps, self._return
            return Report(*outcome, end.value == self.SUCCESS, end.value, self.attempts)
        command = np.append(velocity, [self.moves.fingers] * self.grips)
        self.overrule(command[: len(self.task.command_names)])
        return command
