"""Defaults of SAC that follow from the task and from the number of robots."""

from typing import Any

from maskgcrl.core.robots import Arm
from maskgcrl.core.task import Task
from maskgcrl.learning.settings import SacSettings


def adapted_defaults(task: Task, envs: int) -> dict[str, Any]:
    """They rank below an agent's file, a task's file and the user's settings."""
    plain, adapted = SacSettings.parse({}), dict[str, Any]()
    if envs == 1:
        # A lone robot's steps are dear, so each is used more.
        adapted |= {"updates_per_step": 1.0, "steps": plain.steps // 2}
    if task.settings.goal != "mask":
        # Giving up on an empty mask would teach the other goals with the mask's help.
        adapted["lost_steps"] = 0
    if isinstance(task.robot, Arm) and (slowness := 1 / task.settings.speed) > 1:
        # A slow arm has the same task in slow motion, so it must look further ahead.
        adapted |= {
            "discount": round(plain.discount ** (1 / slowness), 4),
            "noise_memory": round(plain.noise_memory ** (slowness**-0.5), 4),
            "return_steps": min(round(plain.return_steps * slowness**0.5), 20),
            "steps": plain.steps,
        }
    return adapted
