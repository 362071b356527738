"""A behaviour's trial, scored by the simulator's truth. `eval` and the benchmarks share it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from maskgcrl.behaviours.pick_and_place import get_place
from maskgcrl.behaviours.reach import CLEARANCE_M
from maskgcrl.behaviours.settings import BehaviourSettings
from maskgcrl.core.episodes import Outcome
from maskgcrl.core.robots import Arm
from maskgcrl.core.task import Task

REACHED_M, REACH_TOLERANCE_M = 0.15, 0.03
"""A reach ends within `REACHED_M` of the centre, or within the tolerance of a larger `epsilon`."""
FOLLOW_TOLERANCE_M = 0.15
"""Beyond `standoff`: 0.35 m from the target's centre by default."""
PLACE_TOLERANCE_M = 0.05


@dataclass(frozen=True)
class ScoredTrial(Outcome):
    """`success` is true only if the behaviour reported it and the simulator agrees."""

    result: str
    """As the behaviour reported it."""
    false_success: bool
    error_m: float
    """From the tool point to the target's centre; in pick-and-place, from the target to `place`."""
    collided_with: tuple[str, ...]
    """What the arm touched, other than a target that it was to grasp."""


def score_trial(
    task: Task, settings: BehaviourSettings, report: Mapping[str, Any], truth: Mapping[str, Any]
) -> ScoredTrial:
    """`report` has the fields of `episode/outcome`, and `truth` those of `truth/score`."""
    assert isinstance(task.robot, Arm)
    touched = set(truth["touched"])
    if settings.behaviour == "pick-and-place":
        place_m = get_place(task.robot, settings)
        error_m = float(np.linalg.norm(np.subtract(truth["target_m"][:2], place_m[:2])))
        max_error_m = PLACE_TOLERANCE_M
        touched.discard(task.object_named(report["target"]))
    elif settings.behaviour == "follow":
        error_m, max_error_m = truth["distance_m"], settings.standoff + FOLLOW_TOLERANCE_M
    else:
        error_m, max_error_m = (
            truth["distance_m"],
            max(REACHED_M, task.settings.epsilon + REACH_TOLERANCE_M),
        )
        # The behaviour stops short of the surface of a target that is too large for that.
        if (extent_m := error_m - truth["surface_distance_m"]) > REACHED_M - CLEARANCE_M:
            max_error_m = max(max_error_m, extent_m + CLEARANCE_M + REACH_TOLERANCE_M)
    is_confirmed = error_m <= max_error_m
    return ScoredTrial(
        episode=report["episode"],
        target=report["target"],
        steps=report["steps"],
        total_reward=report["total_reward"],
        success=report["success"] and is_confirmed,
        result=report["result"],
        false_success=report["success"] and not is_confirmed,
        error_m=error_m,
        collided_with=tuple(sorted(touched)),
    )


def count_faults(trials: Sequence[ScoredTrial]) -> dict[str, Any]:
    """Numbers of trials: `failures` is by result, and includes the false successes."""
    failures = (x.result for x in trials if not x.success)
    return {
        "false_successes": sum(trial.false_success for trial in trials),
        "collisions": sum(bool(trial.collided_with) for trial in trials),
        "failures": dict(Counter(failures)),
    }
