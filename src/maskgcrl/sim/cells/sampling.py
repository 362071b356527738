"""One random cell: a task with the arm, rig, lens and speed that its `randomise` lets vary."""

from collections.abc import Set
from typing import Any

import numpy as np

from maskgcrl.core.config.inheritance import scale_episode_steps
from maskgcrl.core.errors import UserError
from maskgcrl.core.robots import Arm
from maskgcrl.core.settings import CELL_FOVY_RANGE_DEG
from maskgcrl.core.task import Task
from maskgcrl.sim.cells.arms import sample_arm
from maskgcrl.sim.cells.rigs import sample_rig
from maskgcrl.sim.scattering import ScatteredLayout

ASPECT_RATIOS = 1.2, 1.8
SLOWEST_FRACTION = 0.25
"""Of the task's `speed`. Speeds are uniform in their logarithm."""
_MAX_DRAWS = 500


def sample_cell(task: Task, rng: np.random.Generator) -> Task:
    parts, settings = task.get_cell_parts(), task.settings
    changes: dict[str, Any] = {}
    if "lens" in parts:
        changes["fovy"] = rng.uniform(*CELL_FOVY_RANGE_DEG)
        changes["image_width"] = round(settings.image_height * rng.uniform(*ASPECT_RATIOS))
    if "speed" in parts:
        changes["speed"] = settings.speed * SLOWEST_FRACTION ** rng.random()
        changes["episode_steps"] = scale_episode_steps(settings, changes["speed"])
    task = task.copy_with(**changes)
    rig_parts = parts - {"lens", "speed"}
    return task.copy_with(_sample_mounted_arm(task, rig_parts, rng)) if rig_parts else task


def _sample_mounted_arm(task: Task, parts: Set[str], rng: np.random.Generator) -> Arm:
    arm = task.robot
    assert isinstance(arm, Arm)
    if "arm" in parts:
        parts = parts | {"home", "bracket"}
    for _ in range(_MAX_DRAWS):
        mounted = sample_rig(sample_arm(arm, rng) if "arm" in parts else arm, parts, rng)
        if mounted and ScatteredLayout(mounted, task.camera).is_usable():
            return mounted
    raise UserError(
        f"randomise: none of {_MAX_DRAWS} rigs drawn for {arm.name} is clear of its limits and "
        f"sees a part of the table that it can reach. Add home to {', '.join(sorted(parts))}."
    )
