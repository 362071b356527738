"""Measuring a sorting policy on the held-out scenes."""

import math
from collections.abc import Sequence
from typing import Any

from maskgcrl.core.episodes import Outcome
from maskgcrl.core.errors import UserError
from maskgcrl.core.sorting import TrayTask
from maskgcrl.core.task import Split
from maskgcrl.core.tray import SCENE_COUNTS
from maskgcrl.evaluation.rollouts import Act
from maskgcrl.evaluation.trials import describe_success, summarise, tally, trial_outcomes
from maskgcrl.sim.tray_env import Fate, TrayVectorEnv

_TRAYS = 100
Trial = tuple[Outcome, list[Fate]]


def measure_sorting(task: TrayTask, act: Act, split: Split, trials: int | None) -> dict[str, Any]:
    """Left out, `trials` is each held-out scene once under each rule."""
    env, rules = TrayVectorEnv(task, _TRAYS, split, evaluation=True), task.settings.rules
    whole = (len(env.loaded) or SCENE_COUNTS["held-out"]) * len(rules)
    if env.loaded and trials and trials > whole:
        raise UserError(f"{task.settings.scenes} holds scenes for {whole} trials, not {trials}.")
    done = [(x, env.fates(x.episode)) for x in trial_outcomes(env, act, 0, trials or whole)]
    by_rule = {rule: [trial for trial in done if trial[0].target == rule] for rule in rules}
    summaries = {rule: _summary(task, some) for rule, some in by_rule.items() if some}
    return _summary(task, done) | {"by_rule": summaries}


def _summary(task: TrayTask, trials: Sequence[Trial]) -> dict[str, Any]:
    """`success_rate` counts the episodes with all objects right, and the other rates objects."""
    fates = [fate for _, some in trials for fate in some]
    distances = [fate.distance_m for fate in fates if not math.isnan(fate.distance_m)]
    summary = summarise([outcome for outcome, _ in trials]) | {
        "by_object": tally((fate.name, fate.right) for fate in fates),
        "grasp_rate": _mean([fate.picked for fate in fates]),
        "correct_zone_rate": _mean([fate.right for fate in fates]),
        "placement_distance_m": _mean(distances),
    }
    withheld = [fate.right for fate in fates if fate.name in task.held_out]
    return summary | ({"withheld_rate": _mean(withheld)} if withheld else {})


def _mean(values: Sequence[float]) -> float | None:
    return sum(values) / len(values) if values else None


def describe_sorting(task: TrayTask, split: Split, summary: dict[str, Any]) -> str:
    title = "Trained objects" if split == "train" else f"With unseen {', '.join(task.held_out)}"
    title += ", zones shuffled" * task.settings.shuffle_zones
    lines = [f"{title}: all right in {describe_success(summary)}"]
    for rule, part in summary["by_rule"].items():
        line = f"  {rule}: all right {part['success_rate']:.1%}; objects picked "
        line += f"{part['grasp_rate']:.1%}, in the right zone {part['correct_zone_rate']:.1%}"
        if "withheld_rate" in part:
            line += f", unseen ones {part['withheld_rate']:.1%}"
        if (distance_m := part["placement_distance_m"]) is not None:
            line += f"; {distance_m:.4f} m off"
        lines.append(line)
    return "\n".join(lines)
