"""What a task takes from the policy that it runs, and what from the user's robot and rig files."""

import math
from collections.abc import Mapping
from typing import Any

from maskgcrl.core.rig import Rig, is_robot_file
from maskgcrl.core.robot.mounting import apply_rig
from maskgcrl.core.robots import Arm, Robot, load_robot, mount
from maskgcrl.core.schema import preset
from maskgcrl.core.settings import MAX_EPISODE_STEPS, TaskSettings


def read_rig_defaults(overrides: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that the user's rig file supplies, if `overrides` names one."""
    if not (path := TaskSettings.pick(overrides).rig):
        return {}
    rig = Rig.read(path)
    return {key: x for key, x in {"robot": rig.robot, "fovy": rig.fovy_deg}.items() if x}


def scale_episode_steps(settings: TaskSettings, speed: float) -> int:
    """An episode's length at `speed`, such that a slower robot can travel as far."""
    step_count = math.ceil(settings.episode_steps * max(settings.speed / speed, 1))
    return min(step_count, MAX_EPISODE_STEPS)


def inherit_settings(
    trained: TaskSettings, trained_robot: Robot, overrides: Mapping[str, Any]
) -> tuple[TaskSettings, Robot]:
    """The user's `overrides` over their rig's defaults, over a policy's settings.

    A robot file that the user or their rig names is always read. The policy's stored description
    serves otherwise. Its randomisation is not inherited.
    """
    inherited = dict(trained) | {"randomise": (), "photos": None}
    explicit, rig_defaults = TaskSettings.pick(overrides), read_rig_defaults(overrides)
    if trained.action == "camera" and "task" in overrides and explicit.task != trained.task:
        defaults = TaskSettings.pick(preset("task", explicit.task))
        inherited |= {"robot": defaults.robot, "lift": defaults.lift}
    if trained.action == "camera" and "speed" in overrides:
        inherited["episode_steps"] = scale_episode_steps(trained, explicit.speed)
    if not trained.is_lens_independent:
        rig_defaults.pop("fovy", None)
    names_file = is_robot_file(str(overrides.get("robot", rig_defaults.get("robot"))))
    if rig_defaults.get("robot") == trained_robot.name:
        # The rig names the model, whose limits the policy's own robot file may narrow.
        rig_defaults["robot"] = trained.robot
    settings = TaskSettings.pick({**inherited, **rig_defaults, **overrides})

    rig_file = settings.rig if "rig" in overrides else None
    if settings.robot == trained.robot and not names_file:
        if not rig_file:
            return settings, trained_robot
        if is_robot_file(settings.robot) and _can_remount(trained_robot, Rig.read(rig_file)):
            return settings, mount(trained_robot, rig_file)
    robot = load_robot(settings.robot, rig_file)
    if rig_file or not settings.rig:
        return settings, robot
    if (
        isinstance(robot, Arm)
        and isinstance(trained_robot, Arm)
        and robot.name == trained_robot.name
    ):
        return settings, apply_rig(robot, trained_robot.rig, settings.rig)
    return settings.model_copy(update={"rig": None}), robot


def _can_remount(robot: Robot, rig: Rig) -> bool:
    """Whether `rig` replaces all that the stored rig wrote into the stored description."""
    return not isinstance(robot, Arm) or all(
        getattr(rig, name) or not getattr(robot.rig, name) for name in ("gripper", "joint_prefix")
    )
