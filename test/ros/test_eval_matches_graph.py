"""`eval` prints what the lock-step graph does."""

import re
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rclpy")

from peers.graph import run_graph

from maskgcrl.behaviours.settings import BehaviourSettings
from maskgcrl.evaluation.behaviour_trials import TrialRunner
from maskgcrl.evaluation.offline.run import replay_bag
from maskgcrl.evaluation.trials import run_trials
from maskgcrl.learning.policy import Policy
from maskgcrl.sim.settings import WorldSettings


@pytest.mark.parametrize(("behaviour", "world"), [("task", "training"), ("reach", "transfer")])
def test_eval_and_the_graph_give_the_same_results_and_step_counts(tmp_path, behaviour, world):
    overrides = {"fovy": 30, "seed": 8, "speed": 1.0, "central": 1.0}
    behaviour_values = {"behaviour": behaviour, "first_mask_wait": 0.4}
    policy = Policy.load(Path("servo"), {"task": "ur10e-reach", **overrides})
    settings = BehaviourSettings(**behaviour_values), WorldSettings(world=world)
    runner = TrialRunner(policy.task, policy.act, *settings, "train")
    assert {runner.needs_search(0), runner.needs_search(1)} == {False, True}

    trials = run_trials(policy.task, policy.act, "train", 2, *settings)
    arguments = overrides | behaviour_values | {"world": world, "policy": "servo", "episodes": 2}
    output = run_graph("ur10e_deploy", record=True, bag=tmp_path / "bag", **arguments)
    results = [getattr(x, "result", "reached" if x.success else "missed") for x in trials]
    assert "reached" in results and "not found" not in results
    expected = [
        f"{trial.target}: {result} after {trial.steps} steps"
        for trial, result in zip(trials, results, strict=True)
    ]
    assert re.findall(r"^.* after \d+ steps$", output, re.MULTILINE) == expected

    # The bag's header says that the arm could search, so its replay searches too.
    _, table = replay_bag(tmp_path / "bag", {}, ["servo"])
    recorded, replayed = table.actions("recorded"), table.actions("policy1")
    is_searching = (table["mask_area"] == 0) & (np.abs(recorded).max(axis=1) > 0)
    assert is_searching.any()
    np.testing.assert_allclose(replayed[is_searching], recorded[is_searching], atol=1e-6)
