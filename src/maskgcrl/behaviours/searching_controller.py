"""The `task` behaviour of an arm: the policy's own episode, after a search if one is needed."""

from dataclasses import replace

import numpy as np

from maskgcrl.behaviours.behaviour import NOT_FOUND, Report
from maskgcrl.behaviours.moves import Moves, Script
from maskgcrl.behaviours.search import Search
from maskgcrl.behaviours.senses import Senses
from maskgcrl.behaviours.settings import BehaviourSettings
from maskgcrl.core.arrays import Floats
from maskgcrl.core.episodes import Outcome
from maskgcrl.core.robots import Arm
from maskgcrl.core.task import Task
from maskgcrl.learning.pilot import Instant, Pilot
from maskgcrl.learning.policy import Policy

_DEBOUNCE_S = 0.5
"""A few dropped masks do not start a search."""


class SearchingController(Pilot):
    """Searches if the episode's first mask is empty. The policy then has all its `episode_steps`.

    An episode whose first mask is not empty is exactly `Pilot`'s.
    """

    def __init__(self, task: Task, policy: Policy, settings: BehaviourSettings) -> None:
        assert isinstance(task.robot, Arm)
        self._senses = Senses(task, task.robot, wander_m=0.0)
        self._moves = Moves(task.robot, task.settings.speed, self._senses)
        self._search = Search(task, task.robot, self._senses, self._moves, settings.first_mask_wait)
        self._script: Script[bool] | None = None
        self._start_ns: int | None = None
        super().__init__(task, policy)

    def begin(self, episode: int, target: str) -> None:
        super().begin(episode, target)
        self._script = None
        self._start_ns = None

    def step(self, instant: Instant) -> Floats | Outcome:
        if self._start_ns is None:
            self._start_ns = instant.stamp_ns
            self._script = None if instant.mask.any() else self._find_target()
        if not self._script:
            return super().step(instant)
        self._observe(instant)
        self._timer.restart(0)
        # Relative stamps make the rounding of durations independent of earlier episodes.
        self._senses.update(replace(instant, stamp_ns=instant.stamp_ns - self._start_ns))
        try:
            velocity = next(self._script)
        except StopIteration as end:
            self._script = None
            if end.value:
                return self._act()
            outcome = self._episode, self._target, self._steps, self._return
            return Report(*outcome, success=False, result=NOT_FOUND, attempts=1)
        # A gripper command of 0 leaves the gripper as it is.
        command = np.append(velocity, 0.0) if self.task.picks else velocity
        self.overrule(command)
        return command

    def _find_target(self) -> Script[bool]:
        if (yield from self._moves.wait_for_mask(_DEBOUNCE_S)):
            return True
        return (yield from self._search.find_target())
