"""The shipped policy on a UR5e from its maker's URDF, with a 42° lens, in the real-time graph."""

import math
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rclpy")

from peers.graph import Graph, run_graph
from peers.probe import Probe
from peers.props import table_picture
from peers.realsense_recording import write_recording
from peers.ur_controller import UrController

from maskgcrl.core.camera import Pinhole
from maskgcrl.core.framing import intrinsics_of
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.robots import load_robot
from maskgcrl.core.schema import write_yaml
from maskgcrl.ros import topics

URDF = Path(__file__).parents[3] / "shared" / "robots" / "ur_description" / "urdf" / "ur5e.urdf"
RIG = {
    "home_rad": [4.71, -1.92, 2.2, 3.8, -1.57, 0],
    "workspace": {"low_m": [-0.6, 0.15, 0], "high_m": [0.6, 0.9, 0.8]},
    "table_height_m": 0,
    "gripper": "robotiq-2f-85",
    "payload": {"mass_kg": 1.0, "centre_m": [0, 0, 0.06]},
    "camera": {"xyz_m": [0, -0.07, 0.04]},
}

pytestmark = [
    pytest.mark.realtime,
    pytest.mark.skipif(not URDF.exists(), reason="Needs Universal Robots' description."),
]


def test_simulated_arm_reaches_the_target(tmp_path):
    write_yaml(rig_file := tmp_path / "rig.yaml", RIG | {"fovy_deg": 42})
    arguments = {"robot": URDF, "rig": rig_file, "prompt": "red apple", "episodes": 1}
    assert "Reached 1 of 1" in run_graph("ur10e_deploy", realtime=True, **arguments)


def test_wound_arm_approaches_the_target_through_ur_rtde_and_a_realsense(tmp_path):
    pytest.importorskip("rtde_control")
    write_yaml(rig_file := tmp_path / "rig.yaml", RIG)
    lens = intrinsics_of(Pinhole(120, 212, 42))
    recording = write_recording(tmp_path / "table.db3", [table_picture()] * 10, lens, fps=60)
    start = RIG["home_rad"] - math.tau * np.eye(6)[3]
    arguments = {"robot": URDF, "rig": rig_file, "prompt": "red block", "camera": recording}
    with UrController(start, watchdog_slack_s=0.5, model="UR5") as ur, Probe() as probe:
        ur.set(tcp_offset=[0, 0, 0.156, 0, 0, 0], calibration_error=0.001)
        wrist_positions = probe.record(topics.JOINT_STATES, lambda message: message.position[3])
        arguments |= {"robot_ip": ur.address, "namespace": probe.namespace, "episode_steps": 25}
        with Graph("ur10e_deploy", **arguments) as graph:
            probe.attend(graph, lambda: "Reached" in graph.output)
            assert graph.wait() == 0
        state = ur.state()
    assert not any(state["target"])
    # The recording does not follow the arm, so no estimate of the target can be confirmed.
    assert "Reached 0 of 1" in graph.output
    assert "unwind wrist_1_joint" in graph.output
    assert np.abs(np.subtract(wrist_positions, start[3])).max() < 0.5

    # The block's centre is 15% of the image's width left of the optical axis.
    kinematics = Kinematics(load_robot(str(URDF), rig_file))
    camera_pose = kinematics.camera(start)
    ray = camera_pose[:3, :3] @ [-0.15 * 212 / lens.fx, 0, 1]
    block_m = camera_pose[:3, 3] - ray * camera_pose[2, 3] / ray[2]
    tool_positions_m = kinematics.tool(np.array([start, state["position"]]))
    initial_distance_m, final_distance_m = np.linalg.norm(tool_positions_m - block_m, axis=1)
    assert final_distance_m < initial_distance_m - 0.02
