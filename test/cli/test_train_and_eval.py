import json
import signal
import subprocess
import sys
import time

import pytest
from PIL import Image

from maskgcrl.cli.main import main
from maskgcrl.core.schema import read_yaml
from maskgcrl.learning.run_folder import read_episodes


def test_the_default_run_learns_to_reach_unseen_objects(tmp_path, capsys):
    out = tmp_path / "a run é"
    assert main(["train", "franka-reach", "--out", str(out), "--trials", "20"]) == 0
    assert "Unseen objects: " in capsys.readouterr().out
    assert Image.open(out / "animation.gif").n_frames > 20
    assert Image.open(out / "curve.png").width > 500
    assert (
        main(["eval", str(out), "--objects", "unseen", "--trials", "200", "--seed", "9", "--json"])
        == 0
    )
    result = json.loads(capsys.readouterr().out)
    assert result["trials"] == 200
    assert result["success_rate"] >= 0.99
    assert result["mean_steps"] < 60


@pytest.mark.parametrize(
    "words",
    [
        ["create3-navigate"],
        ["franka-reach", "--goal", "position", "--reward", "distance"],
        ["ur10e-reach", "--goal", "one-hot", "--reward", "sparse"],
        ["franka-reach", "--agent", "paper", "--batch", "2", "--warmup", "110"],
    ],
)
def test_other_tasks_goals_and_agents_train_and_evaluate(tmp_path, capsys, words):
    short = ["--steps", "120", "--warmup", "60", "--episode-steps", "5", "--trials", "0"]
    assert main(["train", *short, *words, "--out", str(tmp_path)]) == 0
    capsys.readouterr()
    assert main(["eval", str(tmp_path / "policy.safetensors"), "--trials", "3", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["trials"] == 3


def test_flags_win_over_a_settings_file_as_windows_saves_it(tmp_path):
    path = tmp_path / "réglages.yaml"
    path.write_bytes("\ufefflearning_rate: 1e-3\r\nspeed: 1\r\nsteps: 9\r\nout: a b\r\n".encode())
    assert (
        main(
            ["train", "franka-reach", "--params-file", str(path), "--steps", "20", "--trials", "0"]
        )
        == 0
    )
    settings = read_yaml(tmp_path / "a b" / "settings.yaml")
    assert (settings["learning_rate"], settings["speed"], settings["steps"]) == (0.001, 1.0, 20)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (
            ["train", "franka"],
            "Did you mean 'franka-reach'? Valid: create3-navigate, franka-reach, ",
        ),
        (["train", "franka-reach", "--agent", "pape"], "Did you mean 'paper'"),
        (["train", "franka-reach", "--targets", "aple"], "Did you mean 'apple'"),
        (["train", "franka-reach", "--steps", "0"], "steps: Input should be greater"),
        (["train", "franka-reach", "--stpes", "5"], "Did you mean '--steps'"),
        (["train", "franka-reach", "--robot", "create3"], "needs an arm"),
        (["train", "franka-reach", "--agent", "mask", "--goal", "clip"], "sees no pixels"),
        (["eval", "nowhere"], "nowhere. Give a policy file, a run folder or a shipped"),
    ],
)
def test_mistakes_are_named_and_write_nothing(tmp_path, monkeypatch, capsys, words, message):
    monkeypatch.chdir(tmp_path)
    assert main(words) == 1
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_ctrl_c_saves(tmp_path):
    command = [sys.executable, "-m", "maskgcrl", "train", "franka-reach", "--out", tmp_path]
    process = subprocess.Popen([*command, "--steps", "1000000"], stdout=subprocess.PIPE, text=True)
    while not (tmp_path / "episodes.csv").exists() or not read_episodes(tmp_path):
        assert process.poll() is None
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    assert "To go on, add --resume" in process.communicate()[0]
    assert process.returncode == 130
