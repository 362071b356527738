from pathlib import Path

import numpy as np
import pytest

from maskgcrl.cli.main import main
from maskgcrl.core import runs, stored
from maskgcrl.evaluation.environments import vector_env
from maskgcrl.evaluation.ppo_training import PpoRun
from maskgcrl.learning.plan import make_plan
from maskgcrl.learning.policy import Policy
from maskgcrl.learning.run_folder import read_episodes

TINY = {"task": "ur10e-reach", "agent": "ppo", "rollout": 8, "envs": 2, "batch": 8, "epochs": 1}
TINY |= {"episode_steps": 4, "steps": 32, "threads": 1}


def flags(settings):
    given = {key: value for key, value in settings.items() if key != "task"}
    return [word for key, x in given.items() for word in (f"--{key.replace('_', '-')}", str(x))]


def test_the_policy_file_acts_as_stable_baselines_does(tmp_path):
    plan = make_plan(TINY | {"out": tmp_path, "learning_rate": 0.01, "randomise": "all"})
    run = PpoRun(plan)
    assert run.learn(lambda: False) == 32
    policy = Policy.load(tmp_path)
    assert not policy.task.settings.randomise
    observation, _ = vector_env(policy.task, 3).reset()
    assert observation["image"].shape == (3, 12, 120, 212)
    theirs = np.tanh(run._model.predict(observation, deterministic=True)[0])
    np.testing.assert_allclose(policy.act(observation), theirs, atol=1e-5)
    assert abs(theirs - Policy(plan.task, plan.network).act(observation)).max() > 0.01


def test_a_run_resumes_and_its_settings_start_another(tmp_path):
    first, small = tmp_path / "first", TINY | {"image_shrink": 3, "randomise": "delay"}
    assert main(["train", "ur10e-reach", *flags(small), "--out", str(first), "--trials", "2"]) == 0
    more = ["--resume", "--out", str(first), "--steps", "64", "--trials", "0"]
    assert main(["train", "ur10e-reach", *more]) == 0
    header, arrays = stored.read(first / runs.CHECKPOINT_FILE, "checkpoint")
    assert (header["counters"]["steps"], arrays["adam/0/step"]) == (64, 8)
    assert header["plan"]["task"]["settings"]["randomise"] == ["delay"]
    assert [int(row["episode"]) for row in read_episodes(first)] == list(range(16))
    again = ["--params-file", str(first / runs.SETTINGS_FILE), "--steps", "16", "--trials", "0"]
    assert main(["train", "ur10e-reach", *again, "--out", str(tmp_path / "second")]) == 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--agent", "ppo", "--warmup", "5"], "warmup: not for the ppo agent"),
        (["--clip", "0.2"], "clip: not for the mask agent"),
        (["--agent", "ppo", "--rollout", "1000000"], "Set a smaller `rollout`"),
    ],
)
def test_mistakes_are_named_and_write_nothing(tmp_path, monkeypatch, capsys, words, message):
    monkeypatch.chdir(tmp_path)
    assert main(["train", "ur10e-reach", *words]) == 1
    assert message in capsys.readouterr().err
    assert not list(Path().iterdir())
