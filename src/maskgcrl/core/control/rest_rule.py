"""When a deployed robot rests for lack of a mask. The graph and the batched trials share it."""

import numpy as np

from maskgcrl.core.arrays import Bools
from maskgcrl.core.picking import HIDDEN_STEPS
from maskgcrl.core.robots import Arm
from maskgcrl.core.task import Task


class RestRule:
    """An arm that is guided by masks rests while it has none.

    In pick-up the hand may occlude the target, so it rests only from the `HIDDEN_STEPS`th empty
    mask in a row. A base never rests, because it must turn to find its target.
    """

    def __init__(self, task: Task, env_count: int = 1) -> None:
        self._never_rests = not isinstance(task.robot, Arm) or task.settings.goal != "mask"
        self._steps_per_mask = HIDDEN_STEPS if task.picks else 1
        self._steps_left = np.zeros(env_count, int)

    def update(self, is_episode_start: Bools, has_target: Bools) -> Bools:
        """Which robots must rest at this step. A target counts if it has a mask or is held."""
        remaining = np.where(is_episode_start, 0, np.maximum(self._steps_left - 1, 0))
        self._steps_left = np.where(has_target | self._never_rests, self._steps_per_mask, remaining)
        must_rest: Bools = self._steps_left == 0
        return must_rest
