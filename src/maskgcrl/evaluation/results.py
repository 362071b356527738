"""A policy's figures, and what a finished run leaves: its trials, its curve and an animation."""

import json
from pathlib import Path
from typing import Any

from maskgcrl.behaviours.settings import BehaviourSettings
from maskgcrl.core import runs
from maskgcrl.core.files import replacing
from maskgcrl.core.schema import read_yaml
from maskgcrl.core.sorting import TrayTask, make_tray_task
from maskgcrl.core.task import Split
from maskgcrl.core.tasks import AnyTask
from maskgcrl.evaluation.rollouts import Act
from maskgcrl.evaluation.tray_trials import describe_sorting, measure_sorting
from maskgcrl.evaluation.trials import describe, run_trials, summarise
from maskgcrl.learning.plan import RunSettings
from maskgcrl.learning.policy import AnyPolicy
from maskgcrl.sim.settings import WorldSettings

_BEHAVIOUR_TRIAL_COUNT = 100


def measure(
    task: AnyTask,
    act: Act,
    split: Split,
    trials: int | None,
    settings: BehaviourSettings | None = None,
    world: WorldSettings | None = None,
) -> dict[str, Any]:
    """Left out, `trials` is the task's or the behaviour's default."""
    if isinstance(task, TrayTask):
        return measure_sorting(task, act, split, trials)
    is_behaviour = settings and settings.behaviour != "task"
    default_count = _BEHAVIOUR_TRIAL_COUNT if is_behaviour else RunSettings.parse({}).trials
    return summarise(run_trials(task, act, split, trials or default_count, settings, world))


def report(task: AnyTask, split: Split, summary: dict[str, Any]) -> str:
    if isinstance(task, TrayTask):
        return describe_sorting(task, split, summary)
    return describe(split, summary)


def groups(task: AnyTask) -> dict[str, tuple[AnyTask, Split]]:
    """What a run's results hold, by name."""
    splits: list[Split] = ["train", "unseen"] if task.held_out else ["train"]
    tasks = {"": task}
    if isinstance(task, TrayTask):
        own: dict[str, Any] = {"scenes": task.settings.scenes}
        tasks = {
            ending: make_tray_task(own | {"shuffle_zones": shuffled}, task)
            for ending, shuffled in (("", False), ("-shuffled", True))
        }
    return {split + ending: (kind, split) for split in splits for ending, kind in tasks.items()}


def run_policy(folder: Path) -> AnyPolicy:
    """With the run's own tray scenes, which a policy file does not hand on."""
    scenes = read_yaml(folder / runs.SETTINGS_FILE).get("scenes")
    return AnyPolicy.load(folder, {"scenes": scenes} if scenes else {})


def conclude(folder: Path, trials: int | None) -> None:
    """Draw the curve and, unless `trials` is 0, try the saved policy in the simulator."""
    from maskgcrl.evaluation.animation import animate
    from maskgcrl.evaluation.curve import draw_curve

    with replacing(folder / runs.CURVE_FILE) as partial:
        draw_curve(folder, partial)
    if trials != 0:
        policy, results = run_policy(folder), {}
        for name, (task, split) in groups(policy.task).items():
            results[name] = measure(task, policy.act, split, trials)
            print(report(task, split, results[name]), flush=True)
        with replacing(folder / runs.RESULTS_FILE) as partial:
            partial.write_text(json.dumps(results, indent=2))
        with replacing(folder / runs.ANIMATION_FILE) as partial:
            animate(policy, split, partial)
    print(f"The policy and its pictures are in {folder}", flush=True)
