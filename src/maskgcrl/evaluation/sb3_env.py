"""The batched environment in the form that Stable-Baselines3 takes."""

from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv

from maskgcrl.core.arrays import Array, Floats, Observation
from maskgcrl.evaluation.rollouts import Tally
from maskgcrl.sim.vector_env import RobotVectorEnv


class Sb3Env(VecEnv):
    """Faster than a `DummyVecEnv` of single ones. An ended episode's info has its `outcome`."""

    def __init__(self, env: RobotVectorEnv) -> None:
        self._env = env
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)

    def reset(self) -> Observation:
        self._tally = Tally(self.num_envs)
        return self._env.reset()[0]

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Observation, Floats, Array, list[dict[str, Any]]]:
        observation, reward, success, truncated, info = self._env.step(self._actions)
        ended = success | truncated
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for i, outcome in self._tally.add(reward, ended, info).items():
            infos[i] = {
                "terminal_observation": {key: rows[i] for key, rows in observation.items()},
                "TimeLimit.truncated": truncated[i],
                "outcome": outcome,
            }
        if ended.any():
            observation = self._env.reset(options={"reset_mask": ended})[0]
        return observation, reward.astype(np.float32), ended, infos

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self._env, attr_name)] * self.num_envs

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self._env, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any
    ) -> list[Any]:
        return [getattr(self._env, method_name)(*args, **kwargs)]

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False] * self.num_envs

    def close(self) -> None:
        self._env.close()
