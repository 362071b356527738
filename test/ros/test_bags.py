"""Recording a graph, and playing a bag into one."""

import re

import pytest

pytest.importorskip("rclpy")

import numpy as np
from peers.bags import BAG, POLICY, load, save, sensors_only
from peers.graph import Graph, run_graph
from peers.process import wait_for

from maskgcrl.bags.reader import Bag
from maskgcrl.cli.main import main
from maskgcrl.core import runs, stored
from maskgcrl.evaluation.offline.run import replay_bag
from maskgcrl.ros.graphs import describe


def assert_replayed_exactly(bag, policy, least):
    report = replay_bag(bag, {}, [str(policy)])[0]
    assert report["policies"][0]["compared_steps"] >= least
    assert max(report["policies"][0]["action_error_max"], report["reward_error_max"]) < 1e-5
    return report


@pytest.mark.realtime
def test_a_real_time_behaviour_replays_exactly_though_its_recorder_is_killed(tmp_path):
    settings = {"realtime": True, "behaviour": "reach", "detector": "color", "prompt": "red apple"}
    bag = tmp_path / "bag"
    with Graph(
        "franka_deploy", policy=POLICY, episodes=0, record=True, bag=bag, **settings
    ) as graph:
        graph.until(lambda: list(bag.glob("*.mcap")))

        def steps():
            return sum(
                n for topic, n in Bag(bag).counts.items() if topic.endswith("policy/pairing")
            )

        wait_for(lambda: steps() > 60, 120, period_s=0.5)
        graph.node("recorder").kill()
        assert graph.wait() == 1
    assert "The recorder node was killed" in graph.output
    assert "cut off" in assert_replayed_exactly(bag, POLICY, 30)["notes"][0]


def test_a_learning_graph_starts_from_a_bag_and_records_what_its_replay_holds(tmp_path):
    settings = {"episode_steps": 20, "warmup": 40, "batch": 16, "trials": 0, "prefill": BAG}
    run_graph(
        "franka_learn",
        out=tmp_path / "run",
        episodes=2,
        record=True,
        bag=tmp_path / "bag",
        **settings,
    )
    header = stored.read_header(tmp_path / "run" / runs.CHECKPOINT_FILE, "checkpoint")
    assert header["updates"] > header["plan"]["prefilled"] - 40 > 0
    report = replay_bag(tmp_path / "bag", {})[0]
    assert (report["notes"], report["reward_error_max"]) == ([], 0)
    assert report["steps"] == header["counters"]["steps"] + 2


def test_the_live_nodes_answer_a_bag_as_they_answered_the_robot(tmp_path):
    settings = {"bag": BAG, "policy": POLICY, "detector": "color", "record": True}
    with Graph("bag_replay", cwd=tmp_path, **settings) as graph:
        assert graph.wait() == 0
    assert re.findall("(.*): success", graph.output) == ["red apple", "green block"]
    (again,) = tmp_path.glob("bags/bag_replay-*")
    before, after = (
        {row.stamp_ns: row.message for row in load(bag) if row.topic.endswith("_command")}
        for bag in (BAG, again)
    )
    assert before.keys() == after.keys()
    for stamp_ns, command in after.items():
        assert command.header.frame_id == "simulated"
        np.testing.assert_allclose(command.velocity, before[stamp_ns].velocity, atol=1e-5)
    assert (
        main(["train", "franka-reach", "--prefill", str(again), "--out", str(tmp_path / "run")])
        == 1
    )


def test_someone_elses_bag_plays_without_a_policy_and_no_command_is_sent(tmp_path):
    rows = sensors_only()
    settings = {"bag": save(tmp_path / "bag", rows), "prompt": "red apple", "record": True}
    with Graph("bag_replay", cwd=tmp_path, **settings) as graph:
        assert graph.wait() == 0
    again = load(*tmp_path.glob("bags/*"))
    assert not any(row.topic.endswith("_command") for row in again)
    rewarded = {row.stamp_ns for row in again if row.topic.endswith("goal/reward")}
    assert rewarded == {row.stamp_ns for row in rows}


def test_the_replayed_graph_has_no_driver_and_stays_on_this_computer():
    graph = describe("bag_replay", {"bag": str(BAG), "policy": str(POLICY)})
    assert set(graph.nodes) == {"bag_player", "reward", "bag_policy"}
    assert graph.namespace.startswith("/replay_")
    assert graph.environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["bag_replay"], "bag:=FOLDER"),
        (["bag_replay", "bag:=none"], "There is no bag"),
        (["bag_replay", f"bag:={BAG}", "robot_ip:=127.0.0.1"], "It moves no robot"),
        (["bag_replay", f"bag:={BAG}", "hardware:=true"], "It moves no robot"),
        (["bag_replay", f"bag:={BAG}", "policy:=ur10e-pick"], "axes"),
        (["franka_deploy", f"bag:={BAG}"], "play it with bag_replay"),
        (["franka_deploy", f"bag:={BAG}", "record:=true"], "never overwritten"),
        (["franka_deploy", f"prefill:={BAG}"], "only a _learn graph"),
        (["franka_learn", "record:=true", "out:=run", "bag:=run/bag"], "outside it"),
    ],
)
def test_mistakes_are_named_before_anything_starts(tmp_path, monkeypatch, capsys, words, message):
    monkeypatch.chdir(tmp_path)
    assert main(["up", *words]) == 1
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
