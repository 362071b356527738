"""Either kind of task, for the code that serves both: learning, trials and policy files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from maskgcrl.core import runs, stored
from maskgcrl.core.errors import UserError
from maskgcrl.core.observations import Layout, layouts
from maskgcrl.core.settings import TRAY_TASK, TaskSettings
from maskgcrl.core.sorting import SortSettings, TraySettings, TrayTask, make_tray_task
from maskgcrl.core.task import Task, make_task, read_policy_task
from maskgcrl.core.trays import Trays, observe

AnyTask = Task | TrayTask


class AnySettings(SortSettings, TaskSettings):
    """The settings of every task."""


def any_task(given: Mapping[str, Any], trained: AnyTask | None = None) -> AnyTask:
    """As `make_task`. The settings of the other kind of task are refused."""
    name = trained.settings.task if trained else given.get("task", "franka-reach")
    robot, tray = TaskSettings.model_fields.keys(), TraySettings.model_fields.keys()
    if misplaced := sorted(given.keys() & (robot - tray if name == TRAY_TASK else tray - robot)):
        raise UserError(f"{', '.join(misplaced)}: not for {name}.")
    if trained and TRAY_TASK in (name, given.get("task")):
        runs.refuse_changes({"task": name}, given, "The policy")
    if isinstance(trained, TrayTask):
        return make_tray_task(given, trained)
    return make_tray_task(given) if name == TRAY_TASK else make_task(given, trained)


def any_policy_task(policy: Path, given: Mapping[str, Any]) -> AnyTask:
    """As `policy_task`."""
    if stored.located_policy(policy) == stored.SERVO:
        return any_task(given, read_policy_task(stored.SERVO, given))
    path = stored.policy_path(policy)
    described = stored.read_header(path, "policy").get("task", {})
    return any_task(given, (Task if "robot" in described else TrayTask).parse(described, path))


def any_layouts(task: AnyTask) -> dict[str, Layout]:
    if isinstance(task, Task):
        return layouts(task)
    return {"state": Layout(observe(Trays.empty(1), task.settings).shape[1:], np.float32)}
