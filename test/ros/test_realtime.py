"""The simulated graphs on the wall clock."""

import pytest

pytest.importorskip("rclpy")

from peers.graph import run_graph
from peers.props import write_policy

from maskgcrl.core import runs, stored

pytestmark = pytest.mark.realtime


def test_franka_learns_in_a_process_of_its_own_from_what_a_real_robot_knows(tmp_path):
    settings = {"realtime": True, "detector": "color", "success": "estimated", "targets": "apple"}
    run_graph("franka_learn", out=tmp_path, steps=60, warmup=20, trials=0, **settings)
    header = stored.read_header(tmp_path / runs.CHECKPOINT_FILE, "checkpoint")
    assert header["counters"]["steps"] >= 60


@pytest.mark.parametrize(
    ("robot", "task"), [("ur10e", "ur10e-reach"), ("create3", "create3-navigate")]
)
def test_a_policy_is_deployed(tmp_path, robot, task):
    policy = write_policy(tmp_path / "policy.safetensors", task=task)
    output = run_graph(
        f"{robot}_deploy", policy=policy, realtime=True, episodes=2, episode_steps=10
    )
    assert output.count("missed after 10 steps") == 2
