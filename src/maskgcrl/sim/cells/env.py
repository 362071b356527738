"""A vector environment in which every episode has a cell of its own."""

from collections.abc import Callable
from typing import Any

import numpy as np

from maskgcrl.core.arrays import Array, Bools, Floats, Observation
from maskgcrl.core.robots import Arm
from maskgcrl.core.task import Split, Task
from maskgcrl.sim.cells.sampling import sample_cell
from maskgcrl.sim.tabletop import OBJECTS_IN_ROW
from maskgcrl.sim.vector_env import GoalVectorEnv, Info, RobotVectorEnv, checked_actions

_Transition = tuple[Observation, Floats, Bools, Bools, Info]


class RandomCellVectorEnv(RobotVectorEnv):
    """Arms differ in their joints, so each episode has a one-robot environment built for it."""

    def __init__(
        self,
        task: Task,
        num_envs: int,
        split: Split,
        evaluation: bool,
        render_mode: str | None,
        create_env: Callable[[Task], GoalVectorEnv],
    ) -> None:
        """`create_env` builds an environment of one robot for a cell."""
        super().__init__(task, num_envs, split, evaluation, render_mode)
        self._create_env = create_env
        self._envs: dict[int, GoalVectorEnv] = {}
        self._transitions: dict[int, _Transition] = {}

    def _reset_robots(self, reset_mask: Bools) -> tuple[Observation, Info]:
        for index in range(self.num_envs):
            if reset_mask[index] or index not in self._envs:
                self._start_episode(index)
        observation, *_, info = self._collect_transitions()
        return observation, info

    def step(self, actions: Floats) -> _Transition:
        actions = checked_actions(actions, self.num_envs, self.task)
        for index, (_, _, terminated, truncated, _) in list(self._transitions.items()):
            if terminated[0] or truncated[0]:
                self._start_episode(index)
            else:
                self._transitions[index] = self._envs[index].step(actions[index, None])
        return self._collect_transitions()

    def _start_episode(self, index: int) -> None:
        episode = self.next_episode
        self.next_episode += 1
        rng = self._episodes.create_cell_rng(episode)
        env = self._create_env(self._select_objects(sample_cell(self.task, rng), episode, rng))
        observation, info = env.reset(seed=int(rng.integers(2**32)), options={"episode": episode})
        self._envs[index] = env
        not_ended = np.zeros(1, bool)
        self._transitions[index] = observation, np.zeros(1), not_ended, not_ended, info

    def _select_objects(self, cell: Task, episode: int, rng: np.random.Generator) -> Task:
        """A table is built with only the objects of its one episode, which is faster."""
        target = self.task.object_named(self._episodes.target(episode))
        cell = cell.copy_with(targets=(target,), practice=())
        if not isinstance(cell.robot, Arm):
            return cell
        candidates = [name for name in self._others if name != target]
        others = [candidates[i] for i in rng.permutation(len(candidates))[: OBJECTS_IN_ROW[1] - 1]]
        objects = {name: cell.objects[name] for name in (target, *others)}
        held_out = tuple(others) if cell.picks else ()
        return cell.model_copy(update={"objects": objects, "held_out": held_out})

    def _collect_transitions(self) -> _Transition:
        self.scenes = [env.scenes[0] for env in self._envs.values()]
        self.masks = [env.masks[0] for env in self._envs.values()]
        observations, *columns, infos = zip(*self._transitions.values(), strict=True)
        reward, terminated, truncated = map(np.concatenate, columns)
        return _concatenate(observations), reward, terminated, truncated, _concatenate(infos)


def _concatenate(rows: tuple[dict[str, Any], ...]) -> dict[str, Array]:
    return {key: np.concatenate([row[key] for row in rows]) for key in rows[0]}
