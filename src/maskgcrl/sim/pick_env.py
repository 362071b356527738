"""The vector environment of pick-up: reaching's, with a gripper to work and to feel with."""

from functools import cached_property
from typing import cast

import numpy as np

from maskgcrl.core.arrays import Array, Bools, Floats
from maskgcrl.core.picking import Grasp, PickJudge, closes
from maskgcrl.core.rewards import Verdict
from maskgcrl.sim.tabletop import Tabletop
from maskgcrl.sim.vector_env import GoalVectorEnv


class PickVectorEnv(GoalVectorEnv):
    """An action's last axis closes the gripper if it is above 0, and opens it otherwise."""

    @cached_property
    def _tables(self) -> list[Tabletop]:
        return cast(list[Tabletop], self.scenes)

    @cached_property
    def _pick_judge(self) -> PickJudge:
        return PickJudge(self.task, self.num_envs)

    @cached_property
    def _felt(self) -> Floats:
        """Each robot's two touch bits, its opening and its lift."""
        return np.zeros((self.num_envs, 4))

    def _move(self, command: Floats, first: Bools) -> None:
        for table, close in zip(self._tables, closes(command).tolist(), strict=True):
            table.grip(close)
        super()._move(command[:, :-1], first)

    def _feel(self, numbers: list[int]) -> Grasp:
        self._felt[numbers] = [self._tables[i].feeling() for i in numbers]
        return _grasp(self._felt[numbers])

    def _verdict(self, first: Bools) -> tuple[Bools, Verdict]:
        grasp, seen = _grasp(self._felt), np.array([mask.any() for mask in self.masks])
        verdict = self._pick_judge(first, self.masks, self._joints, self._targets(), grasp)
        return seen | grasp.held, verdict


def _grasp(felt: Array) -> Grasp:
    return Grasp(felt[:, :2] > 0, felt[:, 2], felt[:, 3])
