import json
import os
import sys
import threading
from contextlib import contextmanager

import numpy as np
import pytest
from peers.franky_sim import FrankySim
from peers.guided_scene import ARM, show, tool_at
from peers.namespace import isolated
from peers.process import wait_for
from peers.ur_controller import UrController
from peers.ur_model import PLAYING

from maskgcrl.cli.main import main
from maskgcrl.core.robots import load_robot
from maskgcrl.core.schema import write_yaml
from maskgcrl.core.task import make_task
from maskgcrl.doctor import create3, middleware, runner
from maskgcrl.doctor.findings import DoctorSettings
from maskgcrl.hardware.defaults import ARM_DEFAULTS
from maskgcrl.learning.policy import Policy
from maskgcrl.learning.settings import NetworkSettings
from maskgcrl.ros.graphs import describe


def found(subject, **given):
    findings = runner.check(subject, DoctorSettings.parse(given))
    return "\n".join(f"{status} {message}" for status, message in findings)


def write_rig(folder, arm=ARM, **changes):
    values = arm.rig.model_dump(mode="json") | {"robot": arm.name, "fovy_deg": 65} | changes
    write_yaml(folder / "rig.yaml", values)
    return folder / "rig.yaml"


@pytest.fixture
def policy(tmp_path):
    path = tmp_path / "policy.safetensors"
    Policy(make_task({"task": "ur10e-reach", "action": "joints"}), NetworkSettings()).save(path, 0)
    return path


def test_broken_imports_hide_nothing_else(tmp_path, monkeypatch, capsys):
    (tmp_path / "torch.py").write_text("raise OSError('libtorch.so is cut short')")
    (tmp_path / "franky.py").write_text("import os; os.kill(os.getpid(), 9)")
    (tmp_path / "transformers.py").write_text("print('noise', end=''); raise ImportError('gone')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    assert main(["doctor", "--json"]) == 1
    report = json.loads(capsys.readouterr().out)
    last = {x["subject"]: f"{x['status']} {x['message']}" for x in report["findings"]}
    assert not report["ok"]
    assert [x["subject"] for x in report["findings"] if x["status"] == "fail"] == ["torch"]
    assert "cut short" in last["torch"] and "note The check crashed" in last["franka"]
    assert ".[models]" in last["models"] and last["mujoco"].startswith("ok")
    assert "received on localhost" in last["ros"] or "ros-wheels" in last["ros"]
    assert not {"camera", "robot", "rig", "policy"} & last.keys()


def test_a_check_that_hangs_is_ended(tmp_path, monkeypatch):
    (tmp_path / "torch.py").write_text("import time; time.sleep(60)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    ((status, message),) = runner.check_apart("torch", DoctorSettings(), patience_s=0.5)
    assert status == "fail" and "did not end" in message


def test_notes_alone_are_no_failure(monkeypatch, capsys):
    monkeypatch.setattr(runner, "_MODULES", {"models": "extras", "torch": "software"})
    monkeypatch.setattr(runner, "check_apart", runner.check)
    monkeypatch.setitem(sys.modules, "transformers", None)
    assert main(["doctor"]) == 0
    assert "bfloat16" in capsys.readouterr().out
    assert main(["doctor", "--clip-model", "folder"]) == 1


def test_an_absent_rmw_is_named(monkeypatch):
    pytest.importorskip("rclpy")
    monkeypatch.setenv("RMW_IMPLEMENTATION", "rmw_absent_cpp")
    *_, (status, message) = runner.check_apart("ros", DoctorSettings())
    assert status == "fail" and "unset that variable" in message


def test_wheels_over_a_sourced_installation(tmp_path, monkeypatch):
    monkeypatch.setattr(middleware, "_version", lambda _: "9.1.2")
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    assert [x.status for x in middleware._installation(tmp_path)] == ["ok"]
    (tmp_path / "lib/python3.12/site-packages/rclpy").mkdir(parents=True)
    assert "shadow" in list(middleware._installation(tmp_path))[-1].message


def test_a_rig_is_held_to_the_epsilon_of_the_graphs(tmp_path):
    graph = describe(
        "ur10e_learn",
        {
            "robot_ip": "127.0.0.1",
            "side": "robot",
            "prompt": "red ball",
            "rig": write_rig(tmp_path),
        },
    )
    assert f"epsilon:={ARM_DEFAULTS['epsilon']}" in graph.nodes["driver"]
    for floor_m, expected in (
        (0.15, "ok"),
        (0.17, "fail The workspace box"),
        (0.8, "fail The home"),
    ):
        box = {"low_m": [-0.7, 0.25, floor_m], "high_m": [0.7, 1.2, 0.9]}
        assert found("rig", rig=write_rig(tmp_path, workspace=box)).startswith(expected)
    short = {"low_m": [-0.7, 0.25, 0.02], "high_m": [0.7, 0.6, 0.9]}
    assert "note The simulator cannot" in found("rig", rig=write_rig(tmp_path, workspace=short))
    assert "note" not in found("rig", rig=write_rig(tmp_path))
    assert found("rig", rig=tmp_path / "none.yaml").startswith("fail Cannot read")


def test_a_policy_against_a_rig(tmp_path, policy):
    assert "close to" in found(
        "policy", policy=policy, rig=write_rig(tmp_path, load_robot("ur10e"))
    )
    narrow_rig = write_rig(tmp_path, load_robot("ur10e"), fovy_deg=42)
    assert "fail The policy needs" in found("policy", policy=policy, rig=narrow_rig)
    text = found("policy", policy=policy, rig=write_rig(tmp_path))
    assert text.startswith("fail The policy acts in joint space") and "camera" in text
    text = found("policy", policy="ur10e-reach", rig=write_rig(tmp_path, fovy_deg=42))
    assert "takes any rig and lens" in text and "fail" not in text
    text = found("policy", policy=policy, rig=write_rig(tmp_path, load_robot("panda")))
    assert "fail" in text and "panda" in text


def test_a_camera_against_the_default_and_a_policy(tmp_path, policy):
    video = str(show(tmp_path / "camera.avi", np.zeros((90, 160, 3), np.uint8)))
    text = found("camera", camera=video, camera_fovy=70)
    assert "160×90" in text and "ok It covers 70°" in text
    assert "fail The policy needs" in found("camera", camera=video, camera_fovy=42, policy=policy)
    text = found("camera", camera=video, camera_fovy=42, policy="ur10e-reach")
    assert "ok It covers 42°" in text and "fail" not in text
    assert found("camera", camera=video).startswith("fail")


def test_a_ur_is_read_and_its_program_runs_on(tmp_path):
    pytest.importorskip("rtde_receive")
    with UrController(ARM.home) as robot:
        given = {"robot_ip": robot.address, "rig": write_rig(tmp_path)}
        text = found("robot", **given)
        assert "inside the rig's limits" in text and "fail" not in text
        robot.set(position=(ARM.home - 2 * np.pi * np.eye(6)[3]).tolist())
        assert "unwind wrist_1_joint" in found("robot", **given)
        robot.set(runtime_state=PLAYING, remote=False, position=tool_at(0.8, 0.7, 0.3).tolist())
        text = found("robot", **given)
        assert all(x in text for x in ("fail The UR is in local", "A program is", "box's high x"))
        assert "--robot" in found("robot", robot_ip=robot.address)
        assert {kind for _, kind, _ in robot.log()} == {"dashboard"}
        assert robot.state()["runtime_state"] == PLAYING
    assert found("robot", **given).startswith("fail Cannot connect")


def test_a_renamed_description_fails_against_the_controllers_pose(tmp_path):
    pytest.importorskip("rtde_receive")
    (renamed := tmp_path / "renamed.yaml").write_text("{like: ur10e, name: ur5e}")
    with UrController(load_robot("ur5e").home, model="UR5") as robot:
        robot.set(tcp_offset=[0.01, -0.02, 0.17, 0.3, -0.2, 1.0])
        text = found("robot", robot=str(renamed), robot_ip=robot.address)
        assert text.startswith("fail The controller's flange pose differs")
        text = found("robot", robot="ur5e", robot_ip=robot.address)
        assert "flange pose is 0.0 mm and 0.0° from" in text and "fail" not in text


@isolated
def test_a_franka_is_read_and_its_reflex_is_left(tmp_path):
    pytest.importorskip("franky")
    fr3 = load_robot("fr3")
    with FrankySim(fr3.home) as robot:
        robot.reflex()
        text = found("robot", robot_ip=robot.address, rig=write_rig(tmp_path, fr3))
        assert "fail The Franka stopped in a reflex" in text and "inside the rig's" in text
        assert robot.state()["mode"] == "Reflex"
        np.testing.assert_allclose(robot.state()["position"], fr3.home, atol=0.01)


@contextmanager
def base_in(namespace):
    """Yields the commands that the base hears, and the publishers of them that it sees."""
    from geometry_msgs.msg import Twist
    from nav_msgs.msg import Odometry
    from rclpy.qos import qos_profile_sensor_data as qos

    heard, ended = [], threading.Event()
    with middleware.lone_node("motion_control", namespace) as (node, executor):
        node.create_subscription(Twist, "cmd_vel", heard.append, qos)
        odometry = node.create_publisher(Odometry, "odom", qos)

        def run():
            while not ended.is_set():
                odometry.publish(Odometry())
                heard.extend(node.get_publishers_info_by_topic(f"{namespace}/cmd_vel"))
                executor.spin_once(0.02)

        thread = threading.Thread(target=run)
        thread.start()
        try:
            yield heard
        finally:
            ended.set()
            thread.join()


def test_a_create3_is_listened_to(monkeypatch):
    pytest.importorskip("rclpy")
    namespace = f"/base_{os.getpid()}"
    with base_in(namespace) as heard:
        text = found("robot", robot="create3", namespace=namespace)
        assert "fail" not in text and f"takes Twist on {namespace}/cmd_vel" in text
        monkeypatch.setattr(create3, "PATIENCE_S", 1.0)

        def misplaced():
            text = found("robot", robot="create3", namespace="elsewhere")
            assert "fail Nothing came" in text and "fail Nothing subscribes" in text
            return f"{namespace}/odom" in text

        # On a busy machine discovery can take longer than this patience.
        wait_for(misplaced, timeout_s=40)
        assert "must be" in found("robot", robot="create3", namespace="my robot")
    assert not heard
