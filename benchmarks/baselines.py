"""Stable-Baselines3's learners on the package's own batched environment."""

from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3 import PPO, SAC
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.vec_env import VecEnv, VecNormalize

from maskgcrl.core.arrays import Array, Floats, Observation
from maskgcrl.core.tasks import AnyTask
from maskgcrl.evaluation.environments import any_env
from maskgcrl.evaluation.rollouts import Act
from maskgcrl.evaluation.sb3_env import Sb3Env
from maskgcrl.learning.settings import NetworkSettings


def features(observation: Observation) -> Floats:
    """The mask agent's input, scaled as it scales it."""
    if "geometry" not in observation:
        return observation["state"]
    gain = NetworkSettings.model_fields["input_gain"].default
    return np.concatenate([observation["state"], gain * observation["geometry"]], axis=-1)


class Batched(Sb3Env):
    """With the observation as one vector, for the peers' perceptrons."""

    def __init__(self, task: AnyTask, count: int, lost_steps: int) -> None:
        super().__init__(any_env(task, count, lost_steps=lost_steps))
        self.observation_space = spaces.Box(-np.inf, np.inf, self.reset().shape[1:])

    def reset(self) -> Floats:
        return features(super().reset())

    def step_wait(self) -> tuple[Floats, Floats, Array, list[dict[str, Any]]]:
        observation, reward, ended, infos = super().step_wait()
        for info in filter(None, infos):
            info["terminal_observation"] = features(info["terminal_observation"])
        return features(observation), reward, ended, infos


def make_peer(kind: str, task: AnyTask, options: dict[str, Any]) -> tuple[BaseAlgorithm, Act]:
    """`options` are the algorithm's own, and envs, lost_steps, width, normalise and log_std."""
    options = dict(options)
    env: VecEnv = Batched(task, options.pop("envs"), options.pop("lost_steps"))
    normalise = options.pop("normalise")
    scaler = VecNormalize(
        env, norm_obs="observations" in normalise, norm_reward="rewards" in normalise,
        gamma=options["gamma"],
    )  # fmt: skip
    network = {"net_arch": [options.pop("width")] * 2}
    network |= {"log_std_init": options.pop("log_std")} if "log_std" in options else {}
    model = {"ppo": PPO, "sac": SAC}[kind](
        "MlpPolicy", scaler if normalise else env, policy_kwargs=network, device="cpu",
        seed=task.settings.seed, **options,
    )  # fmt: skip
    return model, lambda x: model.predict(scaler.normalize_obs(features(x)), deterministic=True)[0]
