"""Environments for tasks, and the entry points that Gymnasium's registry calls."""

import secrets
from functools import partial
from typing import Any

from maskgcrl.core.arrays import Floats
from maskgcrl.core.errors import UserError, unknown
from maskgcrl.core.sorting import TrayTask
from maskgcrl.core.task import Split, Task
from maskgcrl.core.tasks import AnySettings, AnyTask, any_task
from maskgcrl.sim.cells.env import RandomCellVectorEnv
from maskgcrl.sim.env import GoalEnv
from maskgcrl.sim.pick_env import PickVectorEnv
from maskgcrl.sim.tray_env import TrayVectorEnv
from maskgcrl.sim.vector_env import GoalVectorEnv, RobotVectorEnv

AnyEnv = RobotVectorEnv | TrayVectorEnv


def vector_env(
    task: Task,
    count: int,
    split: Split = "train",
    evaluation: bool = False,
    render_mode: str | None = None,
    lost_steps: int = 0,
) -> RobotVectorEnv:
    embeddings = _embeddings(task) if task.settings.goal == "clip" else None
    kind = PickVectorEnv if task.picks else GoalVectorEnv
    if task.get_cell_parts():
        create_env = partial(kind, num_envs=1, lost_steps=lost_steps)
        return RandomCellVectorEnv(task, count, split, evaluation, render_mode, create_env)
    return kind(task, count, split, evaluation, embeddings, render_mode, lost_steps)


def any_env(
    task: AnyTask,
    count: int,
    split: Split = "train",
    evaluation: bool = False,
    render_mode: str | None = None,
    lost_steps: int = 0,
) -> AnyEnv:
    if isinstance(task, TrayTask):
        return TrayVectorEnv(task, count, split, evaluation, render_mode)
    return vector_env(task, count, split, evaluation, render_mode, lost_steps)


def _embeddings(task: Task) -> dict[str, Floats]:
    from maskgcrl.perception.text import embed

    phrases = tuple(f"a photo of a {task.described(name)}" for name in task.objects)
    return dict(zip(task.objects, embed(task.settings.clip_model, phrases), strict=True))


def make_vec(
    num_envs: int = 1,
    objects: Split = "train",
    render_mode: str | None = None,
    lost_steps: int = 0,
    **settings: Any,
) -> AnyEnv:
    """`objects` is "train" or "unseen"; `settings` are the task's."""
    if objects not in ("train", "unseen"):
        raise unknown("objects", objects, ("train", "unseen"))
    if lost_steps < 0:
        raise UserError(f"lost_steps must be 0 or more, not {lost_steps}.")
    task = any_task(AnySettings.parse(settings).given())
    env = any_env(task, num_envs, objects, render_mode=render_mode, lost_steps=lost_steps)
    if "seed" not in settings:
        # As Gymnasium's own do, environments that nobody seeds differ from each other.
        env.reseed(secrets.randbits(32))
    return env


make_vec.metadata = GoalVectorEnv.metadata  # type: ignore[attr-defined]


def make(**options: Any) -> GoalEnv:
    return GoalEnv(make_vec(1, **options))


make.metadata = GoalEnv.metadata  # type: ignore[attr-defined]
