"""One simulated robot or tray as a Gymnasium environment."""

from typing import Any, ClassVar

import gymnasium
import numpy as np

from maskgcrl.core.arrays import Floats, Image, Observation
from maskgcrl.sim.tray_env import TrayVectorEnv
from maskgcrl.sim.vector_env import Info, RobotVectorEnv


class GoalEnv(gymnasium.Env[Observation, Floats]):
    """A vector environment of one, without the leading axis."""

    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["rgb_array"]}  # type: ignore[misc]

    def __init__(self, batch: RobotVectorEnv | TrayVectorEnv) -> None:
        self.batch, self.render_mode = batch, batch.render_mode
        self.action_space = batch.single_action_space
        self.observation_space = batch.single_observation_space
        rate = {"render_fps": batch.metadata["render_fps"]}
        self.metadata = self.metadata | rate  # type: ignore[misc]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        super().reset(seed=seed)
        observation, info = self.batch.reset(seed=seed, options=options)
        return _only(observation), {key: value.item() for key, value in info.items()}

    def step(self, action: Floats) -> tuple[Observation, float, bool, bool, Info]:
        observation, reward, success, truncated, info = self.batch.step(np.asarray(action)[None])
        scalars = {key: value.item() for key, value in info.items()}
        return _only(observation), reward.item(), success.item(), truncated.item(), scalars

    def render(self) -> Image | None:
        images = self.batch.render()
        return images[0] if images else None


def _only(observation: Observation) -> Observation:
    return {key: value[0] for key, value in observation.items()}
