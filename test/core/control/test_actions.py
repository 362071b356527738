import cv2
import numpy as np
import pytest

from maskgcrl.core.control.camera_frame import CameraKinematics
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.poses import Pose, rotation
from maskgcrl.core.task import make_task

ARMS = ["panda", "ur10e", "ur5e"]


@pytest.mark.parametrize("robot", ARMS)
@pytest.mark.parametrize("task_name", ["ur10e-reach", "ur10e-pick"])
def test_camera_action_moves_tool_with_requested_twist(robot, task_name):
    task, rng, step_s = (
        make_task({"task": task_name, "robot": robot}),
        np.random.default_rng(0),
        1e-5,
    )
    arm, axis_count = task.robot, len(task.action_scale)
    joints = arm.home + rng.uniform(-0.1, 0.1, (8, len(arm.joints)))
    actions = rng.uniform(-0.1, 0.1, (8, len(task.action_names)))
    command = task.create_action_adapter().to_joint_velocity(actions, joints)
    moved_joints, kinematics = joints + step_s * command[:, : len(arm.joints)], Kinematics(arm)
    frames = CameraKinematics(arm).compute_state(joints).rotation
    for start, end, frame, action in zip(joints, moved_joints, frames, actions, strict=True):
        linear = kinematics.tool(end) - kinematics.tool(start)
        relative = kinematics.camera(end)[:3, :3] @ kinematics.camera(start)[:3, :3].T
        angular = (relative - relative.T)[[2, 0, 1], [1, 2, 0]] / 2
        twist = np.append(linear @ frame, angular @ frame)[:axis_count] / step_s
        # The damping gives up a little accuracy for bounded speeds.
        np.testing.assert_allclose(twist / task.action_scale, action[:axis_count], atol=0.015)
    np.testing.assert_array_equal(command[:, len(arm.joints) :], actions[:, axis_count:])


@pytest.mark.parametrize("robot", ARMS)
def test_joint_speeds_stay_within_limit_in_any_pose(robot):
    task, rng = make_task({"robot": robot, "speed": 0.275}), np.random.default_rng(1)
    lower, upper = np.array([joint.range_rad for joint in task.robot.joints]).T
    joints = rng.uniform(lower, upper, (2000, len(lower)))
    joints[:100] *= rng.integers(2, size=(100, len(lower)))  # Zero angles are singular.
    adapter = task.create_action_adapter()
    velocity = adapter.to_joint_velocity(rng.uniform(-1, 1, (2000, 5)), joints)
    assert np.abs(velocity).max() == pytest.approx(0.275)
    assert not adapter.to_joint_velocity(np.zeros((2000, 5)), joints).any()


def test_null_space_term_moves_joint_away_from_limit_without_moving_tool():
    task = make_task({"robot": "panda"})
    adapter, joints = task.create_action_adapter(), task.robot.home[None]
    joints[0, 6] = task.robot.joints[6].range_rad[1] - 0.1
    action = np.array([[0, 0, 0.2, 0, 0]])
    velocity = adapter.to_joint_velocity(action, joints)
    assert velocity[0, 6] < -0.05
    np.testing.assert_allclose(adapter.from_joint_velocity(velocity, joints), action, atol=0.01)


@pytest.mark.parametrize("roll_rad", [1.0, np.pi / 2, np.pi])
def test_levelled_frame_is_orthonormal_and_independent_of_bracket_roll(roll_rad):
    arm = make_task({"robot": "panda"}).robot
    camera = Pose.of(arm.rig.camera.matrix() @ rotation(2, roll_rad))
    rolled = arm.model_copy(update={"rig": arm.rig.model_copy(update={"camera": camera})})
    joints = arm.home + np.random.default_rng(2).uniform(-0.6, 0.6, (20, 7))
    expected, state = (CameraKinematics(x).compute_state(joints) for x in (arm, rolled))
    np.testing.assert_allclose(state.rotation, expected.rotation, atol=1e-12)
    np.testing.assert_allclose(state.rotation[..., 2], state.pose[:, :3, 2])
    for frame in state.rotation:
        np.testing.assert_allclose(cv2.Rodrigues(cv2.Rodrigues(frame)[0])[0], frame, atol=1e-9)
