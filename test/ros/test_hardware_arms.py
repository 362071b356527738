"""Whole graphs on arms: real franky and ur_rtde against their peers, with recorded cameras."""

import csv
import json

import numpy as np
import pytest

pytest.importorskip("rclpy")

from peers.franky_sim import FrankySim
from peers.graph import Graph
from peers.namespace import isolated
from peers.probe import Probe, is_hiccup
from peers.props import table_picture, write_policy, write_rig, write_video
from peers.realsense_recording import write_recording
from peers.ur_controller import UrController

from maskgcrl.core import stored
from maskgcrl.core.camera import Pinhole
from maskgcrl.core.framing import intrinsics_of
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.robots import load_robot
from maskgcrl.core.schema import write_yaml
from maskgcrl.ros import messages, topics

pytestmark = pytest.mark.realtime

SPEED = 0.275


def events_of(probe):
    return probe.record(topics.EPISODE_EVENTS, lambda message: json.loads(message.data))


def of_kind(events, kind):
    return [event for event in events if event["event"] == kind]


def stored_replay(folder):
    files = sorted(folder.glob("checkpoint/replay-*"), key=lambda x: int(x.name.split("-")[1]))
    parts = [stored.read(path, "replay")[1] for path in files]
    return {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}


@isolated
def test_franka_fine_tunes_through_a_pause_and_reflexes(tmp_path):
    pytest.importorskip("franky")
    fr3, rig, out = load_robot("fr3"), write_rig(tmp_path, "fr3"), tmp_path / "run"
    lens = intrinsics_of(Pinhole(120, 212, 70))
    arguments = {
        "camera": write_recording(tmp_path / "table.db3", [table_picture()] * 90, lens, fps=60),
        "policy": write_policy(
            tmp_path / "policy.safetensors", rig=rig, action="joints", speed=SPEED
        ),
        "targets": "red block,green pear",
        "episode_steps": 25,
        "warmup": 10,
        "recoveries": 1,
    }
    with FrankySim(fr3.home, silence_s=5.0) as sim, Probe() as probe:
        events = events_of(probe)
        distances = probe.record(topics.REWARD, lambda message: message.vector.z)
        arguments |= {"robot_ip": sim.address, "rig": rig, "namespace": probe.namespace}

        def in_mid_episode():
            moving = np.abs(sim.state()["velocity"]).max() > 0.03
            return moving and events and events[-1]["event"] == "start"

        with Graph("franka_learn", out=out, **arguments) as graph:
            graph.says("Waiting for resume")
            assert sim.state()["mode"] == "Idle"
            probe.meet(graph)
            # The driver cannot put itself before the other nodes here, so they step back.
            for node in map(graph.node, ("camera", "detector", "reward", "policy")):
                node.nice(node.nice() + 10)
            probe.attend(graph, lambda: len(of_kind(events, "end")) >= 2)

            def void_an_episode_by_homing():
                probe.attend(graph, in_mid_episode)
                heard = len(events)
                probe.call("home")
                return probe.attend(graph, lambda: events[heard:])[0]["event"] == "abort"

            graph.until(void_an_episode_by_homing)
            probe.attend(graph, in_mid_episode)
            assert probe.call("stop").success
            graph.until(lambda: events[-1]["event"] != "start" and sim.state()["mode"] == "Idle")
            assert probe.resume().success

            def is_a_reflex_cleared():
                while True:
                    probe.attend(graph, in_mid_episode)
                    sim.reflex()
                    if not is_hiccup(graph.until(lambda: probe.state.reason)):
                        break
                until_s = sim.state()["time_s"] + 2
                graph.until(lambda: (x := sim.state())["mode"] != "Reflex" or x["time_s"] > until_s)
                return sim.state()["mode"] != "Reflex"

            assert is_a_reflex_cleared()
            assert not is_a_reflex_cleared()

            graph.ctrl_c()
            assert graph.wait() == 130
    assert "Saved at step" in graph.output
    assert "Traceback" not in graph.output
    # The recording stands still while the arm moves, so its masks can be of no object on the table.
    assert distances and np.isnan(distances).all()

    for event in of_kind(events, "start"):
        assert event["target"] == ("red block", "green pear")[event["episode"] % 2]
    with (out / "episodes.csv").open() as file:
        recorded = [int(row["episode"]) for row in csv.DictReader(file)]
    assert recorded == [event["episode"] for event in of_kind(events, "end")]

    # Each run of transitions starts afresh, and none spans the way home or a change of target.
    replay = stored_replay(out)
    follows = replay["age"][1:] > 0
    assert follows.sum() >= 10
    assert np.abs(np.diff(replay["state"][:, :7], axis=0))[follows].max() < SPEED * 0.2
    assert np.abs(np.diff(replay["geometry"], axis=0))[follows].max() < 0.05


def test_ur10e_deploys_on_listed_targets_and_homes_between_them(tmp_path):
    pytest.importorskip("rtde_control")
    ur10e, rig = load_robot("ur10e"), write_rig(tmp_path, "ur10e")
    # The policy turns the base. The pear is out of reach, and the block 12 cm from the tool.
    near = Kinematics(ur10e).camera(ur10e.home) @ [*np.add(ur10e.tool_in_camera(), [0, 0, 0.12]), 1]
    write_yaml(tmp_path / "places.yaml", {"green pear": [0, 3, 0], "red block": near[:3].tolist()})
    arguments = {
        # 4:3, which is cropped to the policy's 16:9.
        "camera": write_video(tmp_path / "table.mp4", table_picture(240, 320)),
        "camera_fovy": 85,
        "policy": write_policy(
            tmp_path / "policy.safetensors", task="ur10e-reach", action="joints", speed=SPEED
        ),
        "success": "listed",
        "positions": tmp_path / "places.yaml",
        "targets": "green pear,red block",
        "episodes": 2,
        "episode_steps": 20,
    }
    with UrController(ur10e.home, watchdog_slack_s=0.5) as ur, Probe() as probe:
        events = events_of(probe)
        joints = probe.record(topics.JOINT_STATES, lambda x: (messages.stamp_of(x), x.position[0]))
        arguments |= {"robot_ip": ur.address, "rig": rig, "namespace": probe.namespace}
        with Graph("ur10e_deploy", **arguments) as graph:
            probe.meet(graph)
            probe.attend(graph, lambda: "Reached" in graph.output)
            assert graph.wait() == 0
        assert not any(ur.state()["target"])
    assert "green pear: missed after 20 steps" in graph.output
    assert "red block: reached" in graph.output
    stamps, base = np.transpose(joints)
    assert np.abs(base - ur10e.home[0]).max() > 0.01
    assert len(of_kind(events, "start")) >= 2
    for event in of_kind(events, "start"):
        assert np.interp(event["stamp_ns"], stamps, base) == pytest.approx(ur10e.home[0], abs=0.006)


def test_joint_space_policy_is_refused_on_a_wound_arm_which_does_not_move(tmp_path):
    pytest.importorskip("rtde_control")
    start = load_robot("ur10e").home - 2 * np.pi * np.eye(6)[3]
    settings = {"task": "ur10e-reach", "action": "joints", "speed": SPEED}
    arguments = {
        "camera": write_video(tmp_path / "table.mp4", table_picture(), seconds=2),
        "camera_fovy": 70,
        "policy": write_policy(tmp_path / "policy.safetensors", **settings),
        "rig": write_rig(tmp_path, "ur10e"),
        "prompt": "red block",
    }
    with UrController(start, watchdog_slack_s=0.5) as ur, Probe() as probe:
        arguments |= {"robot_ip": ur.address, "namespace": probe.namespace}
        with Graph("ur10e_deploy", **arguments) as graph:
            probe.attend(graph, lambda: "The policy observes joint positions" in graph.output)
            assert graph.wait() == 1
        np.testing.assert_array_equal(ur.state()["position"], start)
    assert "unwind wrist_1_joint from -185° to 175°" in graph.output
    assert "Traceback" not in graph.output
