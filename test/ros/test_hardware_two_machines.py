"""The robot's side and the policy's side, in two network namespaces joined by a cable."""

import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

pytest.importorskip("rclpy")
pytest.importorskip("rtde_control")

from peers.graph import Graph
from peers.namespace import isolated
from peers.probe import Probe
from peers.process import wait_for
from peers.props import table_picture, write_policy, write_rig, write_video
from peers.ur_controller import UrController

from maskgcrl.core.interlocks import IDLE_S
from maskgcrl.core.robots import load_robot

pytestmark = pytest.mark.realtime

# The two namespaces share their memory, as two computers do not.
NETWORK = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", "FASTDDS_BUILTIN_TRANSPORTS": "UDPv4"}


def ip(words, prefix=()):
    subprocess.run([*prefix, "ip", *words.split()], check=True)


@contextmanager
def second_machine():
    """The prefix of commands that run on it. The cable's end here is `robot`."""
    with subprocess.Popen(["unshare", "--net", "cat"], stdin=subprocess.PIPE) as holder:
        here, there = Path("/proc/self/ns/net"), Path(f"/proc/{holder.pid}/ns/net")
        wait_for(lambda: here.readlink() != there.readlink())
        prefix = ["nsenter", f"--net={there}"]
        try:
            ip(f"link add robot type veth peer name policy netns {holder.pid}")
        except subprocess.CalledProcessError:
            pytest.skip("Needs a kernel with veth.")
        for end, host, on in (("robot", 1, ()), ("policy", 2, prefix)):
            ip(f"address add 192.0.2.{host}/24 dev {end}", on)
            ip(f"link set {end} up", on)
            ip("link set lo up", on)
        yield prefix


@isolated
def test_a_cut_link_stops_the_robot_until_resume(tmp_path):
    rig = write_rig(tmp_path, "ur10e")
    video = write_video(tmp_path / "table.mp4", table_picture())
    policy = write_policy(
        tmp_path / "policy.safetensors", task="ur10e-reach", action="joints", speed=0.275
    )
    with (
        second_machine() as there,
        UrController(load_robot("ur10e").home, watchdog_slack_s=0.5) as ur,
        Probe() as probe,
    ):
        both = {"rig": rig, "compressed": True, "namespace": probe.namespace}
        robot_side = {"side": "robot", "robot_ip": ur.address, "camera": video, "camera_fovy": 70}
        policy_side = {"side": "policy", "hardware": True, "policy": policy, "prompt": "red block"}
        with (
            Graph("ur10e_deploy", environment=NETWORK, **both, **robot_side) as robot,
            Graph("ur10e_deploy", environment=NETWORK, prefix=there, **both, **policy_side) as mind,
        ):

            def turning():
                return ur.state()["target"][0] > 0.04

            mind.says("Waiting for resume")
            probe.attend(robot, turning)
            ip("link set robot down")
            robot.until(lambda: probe.state.mode == "stopped", 20 + IDLE_S)
            wait_for(lambda: not any(ur.state()["target"]))

            ip("link set robot up")
            mind.says("Waiting for resume", times=2)
            time.sleep(0.3)
            assert not any(ur.state()["target"])
            probe.attend(robot, turning)
