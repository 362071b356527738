"""Measuring a policy on scenes that no training run has seen."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from typing import Any

import numpy as np

from maskgcrl.behaviours.settings import BehaviourSettings
from maskgcrl.core.episodes import Outcome
from maskgcrl.core.progress import Progress
from maskgcrl.core.task import Split, Task
from maskgcrl.evaluation.behaviour_trials import TrialRunner, can_search
from maskgcrl.evaluation.environments import AnyEnv, vector_env
from maskgcrl.evaluation.rollouts import Act, rollout
from maskgcrl.evaluation.trial_scoring import ScoredTrial, count_faults
from maskgcrl.sim.settings import WorldSettings

_BATCH_SIZE = 16


def trial_outcomes(env: AnyEnv, act: Act, first: int, trials: int) -> Iterator[Outcome]:
    """Exactly the episodes from `first` on, as they end: quick ones do not crowd out the slow."""
    ended = chain.from_iterable(outcomes for _, outcomes in rollout(env, act, first, deployed=True))
    return islice((outcome for outcome in ended if outcome.episode < first + trials), trials)


def run_trials(
    task: Task,
    act: Act,
    split: Split,
    trials: int,
    settings: BehaviourSettings | None = None,
    world: WorldSettings | None = None,
) -> list[Outcome]:
    """The outcomes that a `_deploy` graph with these settings has on true masks, in order."""
    settings = settings or BehaviourSettings.parse({})
    world = world or WorldSettings.parse({})
    create_runner = cache(lambda: TrialRunner(task, act, settings, world, split))
    if settings.behaviour == "task" and world.world == "training" and not world.target_speed:
        env = vector_env(task, min(trials, _BATCH_SIZE), split, evaluation=True)
        outcomes = trial_outcomes(env, act, 0, trials)
        if settings.search and can_search(task):
            outcomes = (
                x if x.success else _repeat_with_search(create_runner(), x) for x in outcomes
            )
    else:
        outcomes = map(create_runner().run_trial, range(trials))
    finished: list[Outcome] = []
    with Progress(f"Trying {split} objects", "trials", trials, window=trials) as progress:
        for outcome in outcomes:
            finished.append(outcome)
            progress.episode(outcome.success)
            progress.show(len(finished))
    return sorted(finished, key=lambda outcome: outcome.episode)


def _repeat_with_search(runner: TrialRunner, failure: Outcome) -> Outcome:
    """A batched robot cannot search, so it fails every episode that starts without a mask."""
    return runner.run_trial(failure.episode) if runner.needs_search(failure.episode) else failure


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """The 95% interval of a success rate."""
    z = 1.959964
    middle = (successes + z**2 / 2) / (trials + z**2)
    half = z * (successes * (trials - successes) / trials + z**2 / 4) ** 0.5 / (trials + z**2)
    return max(middle - half, 0.0), min(middle + half, 1.0)


def tally(results: Iterable[tuple[str, bool]]) -> dict[str, dict[str, int]]:
    """Trials and successes by name."""
    by_name: dict[str, dict[str, int]] = {}
    for name, success in sorted(results):
        counts = by_name.setdefault(name, {"trials": 0, "successes": 0})
        counts["trials"] += 1
        counts["successes"] += success
    return by_name


def summarise(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    successes = sum(outcome.success for outcome in outcomes)
    firsts = {
        f"first_{word}": min((x.episode for x in outcomes if x.success == good), default=None)
        for word, good in (("success", True), ("failure", False))
    }
    scored = [outcome for outcome in outcomes if isinstance(outcome, ScoredTrial)]
    return {
        "trials": len(outcomes),
        "successes": successes,
        "success_rate": successes / len(outcomes),
        "interval_95": wilson_interval(successes, len(outcomes)),
        "mean_steps": float(np.mean([outcome.steps for outcome in outcomes])),
        "mean_return": float(np.mean([outcome.total_reward for outcome in outcomes])),
        "by_object": tally((outcome.target, outcome.success) for outcome in outcomes),
        **firsts,
        **(count_faults(scored) if scored else {}),
    }


def describe(split: Split, summary: dict[str, Any]) -> str:
    text = f"{'Trained' if split == 'train' else 'Unseen'} objects: {describe_success(summary)}"
    if "false_successes" in summary:
        text += f"\nFalse successes: {summary['false_successes']}."
        text += f" Trials with a collision: {summary['collisions']}."
        if failures := summary["failures"]:
            counts = ", ".join(f"{result} {count}" for result, count in failures.items())
            text += f" Failures by reported result: {counts}."
    return text


def describe_success(summary: dict[str, Any]) -> str:
    low, high = summary["interval_95"]
    return (
        f"{summary['success_rate']:.1%} ({summary['successes']} of {summary['trials']} trials, "
        f"95% interval {low:.1%} to {high:.1%}), {summary['mean_steps']:.1f} steps on average"
    )
