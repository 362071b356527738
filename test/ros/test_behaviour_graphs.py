"""Behaviours and pick-up through whole graphs: simulated, and on the UR and Robotiq peers."""

import json
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rclpy")

from peers.graph import Graph
from peers.probe import Probe
from peers.props import table_picture, write_policy, write_rig, write_video
from peers.ur_controller import UrController

from maskgcrl.core.boxes import filled
from maskgcrl.core.camera import Pinhole
from maskgcrl.core.errors import UserError
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.pairing import JOINT_TOLERANCE_NS, JointHistory
from maskgcrl.core.poses import into_frame
from maskgcrl.core.robots import load_robot
from maskgcrl.core.task import make_task
from maskgcrl.evaluation.training import train
from maskgcrl.learning.plan import make_plan
from maskgcrl.learning.policy import Policy
from maskgcrl.ros import messages, topics
from maskgcrl.ros.graphs import describe

UR10E = load_robot("ur10e")


def parsed(message):
    return json.loads(message.data)


def on_hardware(folder, ur, probe):
    camera = write_video(folder / "table.mp4", table_picture(90, 160), seconds=2)
    robot = {"robot_ip": ur.address, "rig": write_rig(folder, "ur10e")}
    return robot | {"camera": camera, "camera_fovy": 65, "namespace": probe.namespace}


def gripper_moves(ur):
    return ["close" if "POS 255" in text else "open" for *_, text in ur.log("gripper")]


def test_the_simulated_graph_reaches_a_green_apple_by_its_colour_and_says_so():
    arguments = {"prompt": "green apple", "detector": "color", "behaviour": "reach", "episodes": 1}
    with Probe(realtime=False) as probe:
        outcomes, scores = (probe.record(x, parsed) for x in (topics.OUTCOME, topics.TRUTH_SCORE))
        with Graph("ur10e_deploy", namespace=probe.namespace, **arguments) as graph:
            probe.meet_first(graph)
            assert graph.wait() == 0
    assert "Reached 1 of 1 targets" in graph.output
    assert [(x["target"], x["result"]) for x in outcomes] == [("green apple", "reached")]
    assert scores[-1]["distance_m"] < 0.15 and not scores[-1]["touched"]


def test_a_ppo_policy_is_deployed_like_any_other(tmp_path):
    pytest.importorskip("stable_baselines3")
    tiny = {"agent": "ppo", "rollout": 8, "envs": 1, "batch": 8, "steps": 8, "image_shrink": 3}
    train(make_plan(tiny | {"task": "ur10e-reach", "out": tmp_path, "threads": 1}))
    with Probe(realtime=False) as probe:
        commands = probe.record(messages.command_topic(UR10E), lambda sent: list(sent.velocity))
        arguments = {"policy": tmp_path, "episodes": 1, "episode_steps": 5}
        with Graph("ur10e_deploy", namespace=probe.namespace, **arguments) as graph:
            probe.meet_first(graph)
            assert graph.wait() == 0
    assert "missed after 5 steps" in graph.output and np.any(commands)


@pytest.mark.realtime
def test_a_real_ur10e_closes_at_the_object_and_opens_at_the_place(tmp_path):
    pytest.importorskip("rtde_control")
    ball, place, kinematics = np.array([-0.2, 0.85, 0.03]), [-0.1, 0.75], Kinematics(UR10E)
    # The shipped weights at three times their speed, to keep the test short.
    shipped = Policy.load(Path("ur10e-reach"))
    fast = Policy(make_task({"task": "ur10e-reach", "speed": 0.8}), shipped.shape)
    fast.network.load_state_dict(shipped.network.state_dict())
    fast.save(tmp_path / "fast.safetensors", steps=0)
    arguments = {"policy": tmp_path / "fast.safetensors", "speed": 0.8, "prompt": "ball"}
    arguments |= {"behaviour": "pick-and-place", "place": "-0.1,0.75", "detector": "external"}
    with UrController(UR10E.home, watchdog_slack_s=0.5) as ur, Probe() as probe:
        ur.set(object_at=120)
        outcomes = probe.record(topics.OUTCOME, parsed)
        grips = probe.record(topics.GRIPPER_STATE, lambda x: (x.effort[0], messages.stamp_of(x)))
        history = JointHistory()

        def remember(message):
            stamp_ns, joints = messages.stamp_of(message), np.array(message.position)
            history.add(stamp_ns, joints, np.array(message.velocity))
            return stamp_ns, *joints

        path = probe.record(topics.JOINT_STATES, remember)

        def detect(image):
            if (joints := history.at(messages.stamp_of(image), JOINT_TOLERANCE_NS)) is None:
                return
            x, y, z = into_frame(kinematics.camera(joints), ball)
            box = np.add([x, y, x, y], [-0.03, -0.03, 0.03, 0.03]) / max(z, 0.01)
            mask = filled(box * Pinhole(90, 160, 65).focal_px + [80, 45] * 2, (90, 160))
            probe.publish(topics.MASK, messages.image_message(mask, messages.stamp_of(image)))

        probe.listen(topics.IMAGE, detect)
        with Graph("ur10e_deploy", **arguments, **on_hardware(tmp_path, ur, probe)) as graph:
            probe.meet(graph)
            probe.attend(graph, lambda: "Placed" in graph.output)
            assert graph.wait() == 0
        assert gripper_moves(ur)[-2:] == ["close", "open"]
    assert outcomes[-1]["result"] == "placed"
    stamps, *joints = np.transpose(path)
    held_at = [stamp_ns for holding, stamp_ns in grips if holding]
    held = kinematics.tool(np.transpose([np.interp(held_at, stamps, joint) for joint in joints]))
    np.testing.assert_allclose(held[0], ball, atol=0.02)
    np.testing.assert_allclose(held[-1], [*place, held[0, 2]], atol=0.02)
    assert held[:, 2].max() > 0.15


@pytest.mark.realtime
def test_real_pick_up_feels_through_the_gripper_and_lets_go_between_episodes(tmp_path):
    pytest.importorskip("rtde_control")
    path = write_policy(tmp_path / "pick.safetensors", task="ur10e-pick", speed=0.275)
    policy = Policy.load(path)
    policy.network.actor.heads.bias2.view(-1)[6] = 1.0
    policy.save(path, steps=0)
    arguments = {"policy": path, "prompt": "red block", "episodes": 2, "episode_steps": 20}
    with UrController(UR10E.home, watchdog_slack_s=0.5) as ur, Probe() as probe:
        ur.set(object_at=60)
        pairings = probe.record(topics.pairing_of("policy"), parsed)
        rewards = probe.record(topics.REWARD, lambda message: message.vector.x)
        arguments |= {"task": "ur10e-pick", **on_hardware(tmp_path, ur, probe)}
        with Graph("ur10e_deploy", **arguments) as graph:
            probe.meet(graph)
            probe.attend(graph, lambda: "Lifted 0 of 2" in graph.output)
        assert gripper_moves(ur)[-3:] == ["close", "open", "close"]
    assert {tuple(pairing["grasp"][:2]) for pairing in pairings} == {(0, 0), (1, 1)}
    assert max(rewards) > min(rewards) + 1


@pytest.mark.parametrize(
    ("graph", "arguments", "message"),
    [
        ("ur10e_learn", {"behaviour": "reach"}, "_deploy graph"),
        ("ur10e_learn", {"search": "true"}, "only a _deploy graph searches"),
        ("ur10e_deploy", {"behaviour": "dance"}, "'follow', 'pick-and-place'"),
        ("ur10e_deploy", {"behaviour": "reach", "success": "truth"}, "masks alone"),
        ("ur10e_deploy", {"place": "0,0.5"}, "only behaviour:=pick-and-place"),
        ("ur10e_deploy", {"behaviour": "pick-and-place", "place": "0.5"}, "x,y or x,y,z"),
        ("ur10e_deploy", {"behaviour": "pick-and-place", "place": "0,5;0,6"}, "valid number"),
        ("ur10e_deploy", {"behaviour": "pick-and-place", "place": "0,500"}, "workspace box"),
        ("ur10e_deploy", {"behaviour": "pick-and-place", "place": "0,0.5,-1"}, "table's height"),
        ("ur10e_deploy", {"behaviour": "pick-and-place", "robot_ip": "127.0.0.1"}, "Say where"),
        ("ur10e_deploy", {"world": "transfer", "robot_ip": "127.0.0.1"}, "only the simulator"),
    ],
)
def test_arguments_that_cannot_go_with_a_behaviour_are_refused(graph, arguments, message):
    with pytest.raises(UserError, match=message):
        describe(graph, {"prompt": "red apple", **arguments})
