import signal
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from peers.graph import Graph, Running, run_graph
from peers.process import wait_for

import maskgcrl
from maskgcrl.cli.main import main
from maskgcrl.core import stored
from maskgcrl.core.runs import CHECKPOINT_FILE
from maskgcrl.evaluation.training import train
from maskgcrl.evaluation.trials import run_trials
from maskgcrl.learning.plan import make_plan
from maskgcrl.learning.policy import Policy
from maskgcrl.learning.run_folder import read_episodes
from maskgcrl.ros.graphs import describe
from maskgcrl.ros.launcher import node_command

NAMES = {task: name for name, task in maskgcrl.ENVIRONMENTS.items()}


def recorded(folder):
    """Every row of a run's replay."""
    spans = stored.read_header(folder / CHECKPOINT_FILE, "checkpoint")["replay_rows"]
    files = (folder / "checkpoint" / f"replay-{start}-{end}.safetensors" for start, end in spans)
    parts = [stored.read(path, "replay")[1] for path in files]
    return {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}


def has_episodes(folder):
    return (folder / "episodes.csv").exists() and read_episodes(folder)


@pytest.mark.parametrize(
    ("graph", "task", "agent", "detector"),
    [
        ("franka_learn", "franka-reach", "mask", "truth"),
        ("ur10e_learn", "ur10e-reach", "rgb-mask", "truth"),
        ("ur10e_learn", "ur10e-pick", "mask", "truth"),
        ("create3_learn", "create3-navigate", "mask", "color"),
    ],
)
def test_the_graph_and_gymnasium_give_the_same_run(tmp_path, graph, task, agent, detector):
    shared = {"agent": agent, "seed": 7, "episode_steps": 40, "lost_steps": 20}
    learning = {"steps": 300, "warmup": 150, "batch": 16, **shared}
    run_graph(graph, task=task, out=tmp_path / "graph", detector=detector, trials=0, **learning)
    rows = recorded(tmp_path / "graph")

    name = NAMES[task].replace("-v0", "Camera-v0") if agent == "mask" else NAMES[task]
    env = gymnasium.make(name, **shared)
    for row, action in enumerate(rows["action"]):
        if rows["age"][row] == 0:
            observation, _ = env.reset()
        else:
            observation, reward, success, *_ = env.step(action)
            assert (np.float32(reward), success) == (rows["reward"][row], rows["success"][row])
        np.testing.assert_array_equal(observation["state"], rows["state"][row])
        np.testing.assert_array_equal(observation["geometry"][:6], rows["geometry"][row])
        if agent == "rgb-mask":
            np.testing.assert_array_equal(
                observation["image"][:3].transpose(1, 2, 0), rows["rgb"][row]
            )

    train(make_plan({"task": task, "out": tmp_path / "alone", "envs": 1, **learning}))
    moved = rows["age"] > 0
    np.testing.assert_array_equal(
        recorded(tmp_path / "alone")["action"][moved], rows["action"][moved]
    )
    np.testing.assert_equal(
        *(
            stored.read(tmp_path / run / "policy.safetensors", "policy")[1]
            for run in ("graph", "alone")
        )
    )


@pytest.mark.long
def test_the_graph_learns_and_then_deploys_as_its_trials_ran(tmp_path):
    output = run_graph("franka_learn", out=tmp_path, steps=8000, trials=40)
    assert "Unseen objects: " in output
    assert {"animation.gif", "curve.png"} <= {path.name for path in tmp_path.iterdir()}
    policy = Policy.load(tmp_path)
    trials = run_trials(policy.task, policy.act, "train", 6)
    assert sum(trial.success for trial in trials) >= 5
    output = run_graph("franka_deploy", policy=tmp_path, episodes=6)
    for trial in trials:
        assert not trial.success or f"{trial.target}: reached after {trial.steps} steps" in output
    arguments = {"prompt": "Red Apple", "detector": "color", "success": "estimated", "episodes": 3}
    assert "Red Apple: reached" in run_graph("franka_deploy", policy=tmp_path, **arguments)


def test_ctrl_c_saves_and_leaves_no_process_and_the_run_resumes(tmp_path):
    with Graph("ur10e_learn", out=tmp_path, episode_steps=20, warmup=20, speed=0.5) as graph:
        graph.until(lambda: has_episodes(tmp_path))
        graph.ctrl_c()
        assert graph.wait() == 130
        assert not graph.processes()
    assert "To go on, add resume:=true" in graph.output
    assert "Traceback" not in graph.output
    before = recorded(tmp_path)
    steps = int((before["age"] > 0).sum())
    run_graph("ur10e_learn", out=tmp_path, resume=True, steps=steps + 50, trials=0)
    after = recorded(tmp_path)
    assert (after["age"] > 0).sum() == steps + 50
    np.testing.assert_array_equal(after["state"][: len(before["state"])], before["state"])


def test_ctrl_c_while_a_node_imports_prints_no_traceback(tmp_path):
    graph = describe("franka_learn", {"out": str(tmp_path)})
    with Running(node_command(graph, "policy"), graph.environment) as node:
        node.until(lambda: "libtorch" in Path(f"/proc/{node.process.pid}/maps").read_text())
        node.ctrl_c()
        node.wait()
    assert "Traceback" not in node.output


def test_a_node_that_dies_stops_the_graph_and_is_named(tmp_path):
    with Graph("franka_learn", out=tmp_path, episode_steps=20, warmup=20) as graph:
        graph.until(lambda: has_episodes(tmp_path))
        graph.node("reward").kill()
        assert graph.wait() == 1
        assert not graph.processes()
    assert "The reward node was killed by SIGKILL" in graph.output
    assert len(recorded(tmp_path)["age"]) > 5


def test_nodes_end_when_their_launcher_is_killed(tmp_path):
    with Graph("franka_learn", out=tmp_path, episode_steps=20, warmup=20) as graph:
        graph.until(lambda: has_episodes(tmp_path))
        graph.process.send_signal(signal.SIGKILL)
        assert wait_for(lambda: not graph.processes(), 60)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["franka_lern"], "Did you mean 'franka_learn'"),
        (["franka_learn", "stpes:=5"], "Did you mean 'steps'"),
        (["franka_learn", "steps=5"], "name:=value"),
        (["franka_learn", "steps:=many"], "steps: Input should be a valid integer"),
        (["franka_learn", "task:=fly"], "franka-reach, not 'fly'"),
        (["franka_learn", "targets:=apple,unicorn"], "'unicorn'. Valid: apple, green block"),
        (["franka_learn", "detector:=magic"], "'truth', 'color', 'open-vocab' or 'external'"),
        (["franka_learn", "out:=taken"], "never overwritten"),
        (["franka_deploy", "policy:=missing"], "There is no policy at"),
    ],
)
def test_mistakes_are_named_before_anything_starts(tmp_path, monkeypatch, capsys, words, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "taken" / "results").mkdir(parents=True)
    assert main(["up", *words]) == 1
    assert message in capsys.readouterr().err
    assert len(list(tmp_path.rglob("*"))) == 2
