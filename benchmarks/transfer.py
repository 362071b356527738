"""A behaviour of `ur10e_deploy` in the transfer world, scored by the simulator. Prints JSON.

The graph runs in real time with open-vocabulary masks. A trial counts only if the behaviour
reports success and the simulator agrees. Each trial is written to stderr as it ends.
"""

import argparse
import json
import sys
import time
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent / "test"))

import conftest  # noqa: F401  (keeps ROS on loopback, in a domain of its own)
from peers.graph import Graph
from peers.probe import Probe

from maskgcrl.behaviours.settings import BehaviourSettings
from maskgcrl.core.heap import settle_heap
from maskgcrl.core.task import Task, policy_task
from maskgcrl.evaluation.trial_scoring import ScoredTrial, count_faults, score_trial
from maskgcrl.evaluation.trials import wilson_interval
from maskgcrl.ros import topics
from maskgcrl.sim.settings import WorldSettings, get_world_defaults

PLACE = "-0.2,0.55"


def get_behaviour_arguments(options: argparse.Namespace) -> dict[str, Any]:
    place = {"place": PLACE} if options.behaviour == "pick-and-place" else {}
    return {"behaviour": options.behaviour, **place}


def run_in_graph(
    options: argparse.Namespace, task: Task, targets: list[str], metrics: dict[str, Any]
) -> Iterator[ScoredTrial]:
    """Afterwards `metrics` holds the graph's frame rate and its number of driver stops."""
    arguments = get_behaviour_arguments(options)
    settings = BehaviourSettings.parse(arguments)
    arguments |= {"policy": options.policy, "seed": options.seed, "episodes": options.trials}
    arguments |= {"world": "transfer", "realtime": True, "detector": "open-vocab"}
    arguments |= {"targets": ",".join(targets)}
    scores, outcome_count, stop_count = list[dict[str, Any]](), 0, 0
    with Probe() as probe:
        score_texts = probe.record(topics.TRUTH_SCORE, lambda message: message.data)
        outcomes = probe.record(topics.OUTCOME, lambda message: json.loads(message.data))
        for timer in probe.node.timers:
            timer.timer_period_ns = 10**9
        settle_heap()
        with Graph("ur10e_deploy", namespace=probe.namespace, **arguments) as graph:
            deadline_s, is_running = time.monotonic() + options.seconds, True
            while is_running:
                is_running = graph.process.poll() is None and time.monotonic() < deadline_s
                new_outcomes = outcomes[outcome_count:]
                outcome_count += len(new_outcomes)
                # The score of an outcome's last frame may still be on its way.
                time.sleep(0.5)
                scores += map(json.loads, score_texts[len(scores) :])
                for outcome in new_outcomes:
                    if outcome["result"] == "stopped":
                        stop_count += 1
                        continue
                    index = bisect_right(scores, outcome["stamp_ns"], key=lambda x: x["stamp_ns"])
                    yield score_trial(task, settings, outcome, scores[index - 1])
    print(graph.output, file=sys.stderr)
    stamps_ns = [score["stamp_ns"] for score in scores[len(scores) // 2 :]]
    metrics["restarted_after_a_stop"] = stop_count
    metrics["frames_a_second"] = round(1e9 / np.diff(stamps_ns).mean(), 1)


def run_on_true_masks(options: argparse.Namespace, targets: list[str]) -> Iterator[ScoredTrial]:
    from maskgcrl.evaluation.behaviour_trials import TrialRunner
    from maskgcrl.learning.policy import Policy

    policy = Policy.load(options.policy, {"task": "ur10e-reach", "seed": options.seed})
    settings = BehaviourSettings.parse(get_behaviour_arguments(options))
    world = WorldSettings.parse({"world": "transfer", **get_world_defaults(options.behaviour)})
    runner = TrialRunner(policy.task, policy.act, settings, world, "train")
    for episode in range(options.trials):
        trial = runner.run_trial(episode, targets[episode % len(targets)])
        assert isinstance(trial, ScoredTrial)
        yield trial


def summarise_trials(trials: list[ScoredTrial], task: Task) -> dict[str, Any]:
    success_count = sum(trial.success for trial in trials)
    touched = Counter(
        {"table": "table", task.object_named(trial.target): "target"}.get(name, "another object")
        for trial in trials
        for name in trial.collided_with
    )
    return {
        "trials": len(trials),
        "successes": success_count,
        "interval_95": np.round(wilson_interval(success_count, len(trials)), 3).tolist(),
        **count_faults(trials),
        "failures": Counter(f"{x.target}: {x.result}" for x in trials if not x.success),
        "touched": touched,
        "median_error_m": round(float(np.median([x.error_m for x in trials])), 3),
        "median_duration_s": float(np.median([x.steps for x in trials])) * task.settings.period,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("behaviour", choices=("reach", "follow", "pick-and-place"))
    parser.add_argument("--policy", type=Path, default=Path("ur10e-reach"))
    parser.add_argument("--objects", choices=("trained", "unseen", "all"), default="all")
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=np.inf, help="End early, after this long.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--true-masks", action="store_true", help="A diagnosis: in lock-step, and without ROS."
    )
    options = parser.parse_args()
    task = policy_task(options.policy, {"task": "ur10e-reach"})
    splits = {"trained": ["train"], "unseen": ["unseen"], "all": ["train", "unseen"]}
    names = [name for split in splits[options.objects] for name in task.split(split)]
    targets = np.random.default_rng(options.seed).permutation(names).tolist()
    metrics: dict[str, Any] = {}
    if options.true_masks:
        results = run_on_true_masks(options, targets)
    else:
        results = run_in_graph(options, task, targets, metrics)
    groups: dict[str, list[ScoredTrial]] = {"trained": [], "unseen": []}
    for trial in results:
        print(json.dumps(asdict(trial)), file=sys.stderr, flush=True)
        is_unseen = task.object_named(trial.target) in task.held_out
        groups["unseen" if is_unseen else "trained"].append(trial)
    summaries = {name: summarise_trials(part, task) for name, part in groups.items() if part}
    print(json.dumps(summaries | metrics))


if __name__ == "__main__":
    main()
