"""What a hardware graph starts, and what it refuses before it starts anything."""

import pytest
from peers.props import write_policy, write_rig

from maskgcrl.core.errors import UserError
from maskgcrl.learning.learner import LocalLearner
from maskgcrl.learning.plan import make_plan
from maskgcrl.ros.graphs import describe
from maskgcrl.ros.transport import image_transport

ARM = {"robot_ip": "127.0.0.1", "prompt": "red block"}


def test_an_address_brings_the_hardware_defaults():
    graph = describe("franka_learn", ARM)
    assert list(graph.nodes) == ["driver", "camera", "detector", "reward", "policy"]
    assert {"speed:=0.275", "epsilon:=0.13", "recoveries:=3"} <= set(graph.nodes["driver"])
    assert "episode_steps:=300" in graph.nodes["policy"]
    assert graph.greeting.endswith("maskgcrl call resume")


def test_each_side_starts_its_own_nodes(tmp_path):
    robot = describe("ur10e_deploy", {"robot_ip": "127.0.0.1", "side": "robot"})
    assert list(robot.nodes) == ["driver", "camera"]
    arguments = {"hardware": "true", "side": "policy", "prompt": "red block"}
    with pytest.raises(UserError, match="same rig file"):
        describe("ur10e_learn", arguments)
    policy = describe("ur10e_learn", arguments | {"rig": str(write_rig(tmp_path, "ur10e"))})
    assert list(policy.nodes) == ["detector", "reward", "policy"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"robot_ip": "127.0.0.1"}, "Say what the real robot is to reach"),
        ({"hardware": "true", "prompt": "red block"}, "needs its address"),
        (ARM | {"prompt": "widget"}, "needs a colour"),
        (ARM | {"realtime": "false"}, "real time"),
        (ARM | {"success": "truth"}, "Only the simulator"),
        (ARM | {"success": "listed"}, "positions"),
        (ARM | {"camera_topic": "a b"}, "camera_topic"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(UserError, match=message):
        describe("franka_learn", arguments)


def test_a_policy_brings_neither_its_targets_nor_its_speed_unasked(tmp_path):
    policy = str(write_policy(tmp_path / "fast.safetensors", targets="apple", action="joints"))
    with pytest.raises(UserError, match="give speed:=1 to run that fast"):
        describe("franka_deploy", ARM | {"policy": policy})
    with pytest.raises(UserError, match="Say what"):
        describe("franka_deploy", {"robot_ip": "127.0.0.1", "policy": policy, "speed": "1"})
    slow = str(write_policy(tmp_path / "slow.safetensors", speed=0.1))
    assert "speed:=0.1" in describe("franka_deploy", ARM | {"policy": slow}).nodes["driver"]


def test_a_resumed_run_does_not_bring_its_speed_unasked(tmp_path):
    source = {"hardware": True, "detector": "color", "success": "estimated"}
    plan = make_plan({"out": tmp_path / "run", "targets": "apple", **source}, one_robot=True)
    LocalLearner(plan).close()
    resumed = {"robot_ip": "127.0.0.1", "resume": "true", "out": str(plan.folder)}
    with pytest.raises(UserError, match="give speed:=1 to run that fast"):
        describe("franka_learn", resumed)
    assert "speed:=1.0" in describe("franka_learn", resumed | {"speed": "1"}).nodes["driver"]
    assert "speed:=0.275" in describe("franka_learn", resumed | {"side": "robot"}).nodes["driver"]


def test_no_targets_reach_a_node_as_a_value_that_ros_takes():
    assert 'targets:=""' in describe("franka_learn", {"targets": ""}).nodes["policy"]


def test_the_image_transport_gives_way_to_the_user(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert len(image_transport({})) == 1
    for name in ("FASTDDS", "FASTRTPS"):
        assert not image_transport({f"{name}_DEFAULT_PROFILES_FILE": "mine.xml"})
    assert not image_transport({"FASTDDS_BUILTIN_TRANSPORTS": "UDPv4"})
    (tmp_path / "DEFAULT_FASTDDS_PROFILES.xml").touch()
    assert not image_transport({})


def test_a_settings_file_does_not_bring_its_speed_unasked(tmp_path):
    (path := tmp_path / "settings.yaml").write_text("speed: 1.0")
    given = ARM | {"params_file": str(path)}
    with pytest.raises(UserError, match="give speed:=1 to run that fast"):
        describe("franka_learn", given)
    assert "speed:=1.0" in describe("franka_learn", given | {"speed": "1"}).nodes["driver"]


@pytest.mark.parametrize("name", ["trials", "learning_rate", "recoveries"])
def test_a_simulated_deployment_refuses_what_it_would_ignore(name):
    with pytest.raises(UserError, match=f"{name}: only a"):
        describe("franka_deploy", {name: "1"})
