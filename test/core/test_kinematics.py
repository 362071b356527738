"""The robots against their makers' tables, which are typed here a second time."""

import numpy as np
import pytest
from numpy import cos, pi, sin
from peers.bench import Bench, arm_task

from maskgcrl.core.kinematics import Kinematics

PANDA_A = [0, 0, 0, 0.0825, -0.0825, 0, 0.088, 0]
PANDA_D = [0.333, 0, 0.316, 0, 0.384, 0, 0, 0.107]
PANDA_ALPHA = [0, -pi / 2, pi / 2, pi / 2, -pi / 2, pi / 2, pi / 2, 0]
UR_A = [0, -0.6127, -0.57155, 0, 0, 0]
UR_D = [0.1807, 0, 0, 0.17415, 0.11985, 0.11655]
UR_ALPHA = [pi / 2, 0, 0, pi / 2, -pi / 2, 0]
RANGES = {
    "panda": [
        [-2.8973, -1.7628, -2.8973, -3.0718, -2.8973, -0.0175, -2.8973],
        [2.8973, 1.7628, 2.8973, -0.0698, 2.8973, 3.7525, 2.8973],
    ],
    "ur10e": np.radians([[-360, -360, -180, -360, -360, -360], [360, 360, 180, 360, 360, 360]]),
}
SPEEDS = {"panda": [2.175] * 4 + [2.61] * 3, "ur10e": np.radians([120] * 2 + [180] * 4)}


def franka_flange(joints):
    frame = np.eye(4)
    for q, a, d, alpha in zip([*joints, 0], PANDA_A, PANDA_D, PANDA_ALPHA, strict=True):
        frame = frame @ [
            [cos(q), -sin(q), 0, a],
            [sin(q) * cos(alpha), cos(q) * cos(alpha), -sin(alpha), -d * sin(alpha)],
            [sin(q) * sin(alpha), cos(q) * sin(alpha), cos(alpha), d * cos(alpha)],
            [0, 0, 0, 1],
        ]
    return frame


def ur_flange(joints):
    frame = np.eye(4)
    for q, a, d, alpha in zip(joints, UR_A, UR_D, UR_ALPHA, strict=True):
        frame = frame @ [
            [cos(q), -sin(q) * cos(alpha), sin(q) * sin(alpha), a * cos(q)],
            [sin(q), cos(q) * cos(alpha), -cos(q) * sin(alpha), a * sin(q)],
            [0, sin(alpha), cos(alpha), d],
            [0, 0, 0, 1],
        ]
    return frame


@pytest.mark.parametrize(
    ("robot", "flange_of", "tool_m"),
    [("panda", franka_flange, 0.1034), ("fr3", franka_flange, 0.1034), ("ur10e", ur_flange, 0.125)],
)
def test_kinematics_and_mujoco_follow_the_dh_table(robot, flange_of, tool_m):
    bench = Bench(arm_task(robot))
    kinematics, data = Kinematics(bench.arm), bench.scene.data
    poses = np.random.default_rng(0).uniform(-pi, pi, (30, bench.count))
    flanges = np.array([flange_of(joints) for joints in poses])
    np.testing.assert_allclose(kinematics.flange(poses), flanges, atol=1e-9)
    np.testing.assert_allclose(kinematics.tool(poses), flanges[:, :3] @ [0, 0, tool_m, 1])
    for joints, flange in zip(poses, flanges, strict=True):
        bench.place(joints)
        for part, frame in [
            (data.body("flange"), flange),
            (data.site("camera"), kinematics.camera(joints)),
        ]:
            np.testing.assert_allclose(part.xpos, frame[:3, 3], atol=1e-9)
            np.testing.assert_allclose(part.xmat, frame[:3, :3].ravel(), atol=1e-9)


@pytest.mark.parametrize("robot", ["panda", "ur10e"])
def test_ranges_and_speeds_are_the_published_ones(robot):
    bench = Bench(arm_task(robot))
    for ranges in [j.range_rad for j in bench.arm.joints], bench.scene.model.jnt_range:
        np.testing.assert_allclose(np.transpose(ranges[: bench.count]), RANGES[robot], atol=1e-4)
    np.testing.assert_allclose(bench.arm.action_scale(99), SPEEDS[robot], atol=1e-4)


def test_the_pandas_accelerations_are_the_published_ones():
    accelerations = [joint.acceleration_rad_s2 for joint in arm_task("panda").robot.joints]
    assert accelerations == [15, 7.5, 10, 12.5, 15, 20, 20]
