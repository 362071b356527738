"""Run folders as released versions wrote them. They are never rewritten."""

import shutil
from pathlib import Path

import pytest

from maskgcrl.cli.train import TrainSettings
from maskgcrl.core.errors import UserError
from maskgcrl.core.settings_file import with_settings_file
from maskgcrl.core.stored import FORMAT_VERSION
from maskgcrl.evaluation.sweep.job import Job
from maskgcrl.evaluation.training import train
from maskgcrl.evaluation.trials import run_trials
from maskgcrl.learning.plan import make_plan
from maskgcrl.learning.policy import Policy
from maskgcrl.learning.run_folder import read_episodes

STORED = Path(__file__).parent.parent / "stored"
VERSIONS = range(1, FORMAT_VERSION + 1)


@pytest.mark.parametrize("version", VERSIONS)
def test_a_stored_policy_still_reaches(version):
    policy = Policy.load(STORED / f"version-{version}")
    assert all(trial.success for trial in run_trials(policy.task, policy.act, "unseen", 20))


@pytest.mark.parametrize("version", VERSIONS)
def test_a_stored_run_goes_on(version, tmp_path):
    folder = shutil.copytree(STORED / f"version-{version}", tmp_path / "run")
    before = read_episodes(folder)
    steps = int(before[-1]["total_steps"]) + 1500
    assert train(make_plan({"out": folder, "resume": True, "steps": steps})) >= steps
    after = read_episodes(folder)
    assert after[: len(before)] == before
    assert sum(row["success"] == "1" for row in after[len(before) :]) > 10


@pytest.mark.parametrize(("version", "action"), [(1, "joints"), (2, "camera")])
def test_stored_settings_file_repeats_its_action_space(version, action):
    path = STORED / f"version-{version}" / "settings.yaml"
    plan = make_plan(with_settings_file(TrainSettings, {"params_file": path}))
    assert plan.task.settings.action == action


def test_sweep_does_not_pool_version_1_run_with_camera_runs():
    resolved = make_plan({"seed": 1, "replay": 2000}).settings()
    with pytest.raises(UserError, match="action joints, not camera"):
        Job("run", STORED / "version-1", {}, resolved).is_finished()
