"""Driving a vector environment: the loop that training and trials share."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from maskgcrl.core.arrays import Bools, Floats, Observation
from maskgcrl.core.control.rest_rule import RestRule
from maskgcrl.core.episodes import Outcome
from maskgcrl.core.task import Task
from maskgcrl.evaluation.environments import AnyEnv
from maskgcrl.learning.replay import Step

Act = Callable[[Observation], Floats]
_NEGLIGIBLE_ACTION = np.finfo(np.float32).tiny


class Tally:
    """The steps and the return of each robot's episode."""

    def __init__(self, count: int) -> None:
        self._steps, self._returns = np.zeros(count, int), np.zeros(count)

    def add(
        self, reward: Floats, ended: Bools, info: Mapping[str, Any], acted: Bools | bool = True
    ) -> dict[int, Outcome]:
        """Count a step of the robots that `acted`. Returns the episodes that it ended, by row."""
        steps, returns = self._steps + acted, self._returns + reward
        self._steps, self._returns = np.where(ended, 0, steps), np.where(ended, 0.0, returns)
        index, target, success = info["episode_index"], info["target"], info["is_success"]
        return {
            i: Outcome(int(index[i]), target[i], int(steps[i]), float(returns[i]), bool(success[i]))
            for i in np.flatnonzero(ended).tolist()
        }


def rollout(
    env: AnyEnv, act: Act, first_episode: int = 0, deployed: bool = False
) -> Iterator[tuple[Step, list[Outcome]]]:
    """Each step without end, the first observation included, with the episodes that it ended.

    As in the graph, the next action is chosen before a step is handed on, and none is chosen
    when every episode is over. A `deployed` robot obeys `RestRule`; a learning one does not.
    """
    observation, info = env.reset(options={"episode": first_episode})
    count, task = env.num_envs, env.task
    rest_rule = RestRule(task, count) if deployed and isinstance(task, Task) else None
    tally, ended = Tally(count), np.zeros(count, bool)
    rest = np.zeros((count, len(env.task.action_names)), np.float32)
    step, outcomes = Step(observation, rest, np.zeros(count), ended, ~ended, ended), list[Outcome]()
    while True:
        first, action = ended, rest if ended.all() else act(step.observation)
        if rest_rule and (must_rest := rest_rule.update(step.first, info["has_target"])).any():
            resting = np.zeros_like(action)
            if isinstance(task, Task) and task.picks:
                # At 0 a driver leaves the gripper as it is, but the environment would open it.
                resting[:, -1] = _NEGLIGIBLE_ACTION * ((step.action[:, -1] > 0) & ~step.first)
            action = np.where(must_rest[:, None], resting, action)
        yield step, outcomes
        observation, reward, done, truncated, info = env.step(action)
        ended = done | truncated
        outcomes = list(tally.add(reward, ended, info, acted=~first).values())
        step = Step(
            observation, action, reward, done, first, info.get("lost", np.zeros(count, bool))
        )
