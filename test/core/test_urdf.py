import mujoco
import numpy as np
import pytest

from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.robots import load_robot
from maskgcrl.core.urdf import CAMERA_FRAME, get_base_frame, urdf


def camera_by_mujoco(robot, joints, frame=CAMERA_FRAME, parent=None):
    spec = mujoco.MjSpec.from_string(urdf(robot))
    spec.compiler.fusestatic, spec.compiler.boundmass, spec.compiler.boundinertia = False, 1, 1
    model = spec.compile()
    data = mujoco.MjData(model)
    for name, angle in joints.items():
        data.joint(name).qpos = angle
    mujoco.mj_kinematics(model, data)
    body, base = data.body(frame), data.body(parent or get_base_frame(robot))
    pose = np.column_stack([body.xmat.reshape(3, 3), body.xpos - base.xpos])
    return base.xmat.reshape(3, 3).T @ pose


@pytest.mark.parametrize("name", ["panda", "fr3", "ur10e"])
def test_another_reader_puts_an_arm_s_camera_where_the_kinematics_do(name):
    arm = load_robot(name)
    joints = arm.home + np.random.default_rng(0).uniform(-0.5, 0.5, len(arm.home))
    pose = camera_by_mujoco(arm, dict(zip(arm.action_names, joints, strict=True)))
    np.testing.assert_allclose(pose, Kinematics(arm).camera(joints)[:3], atol=1e-6)


def test_ur_frames_have_manufacturers_names():
    arm = load_robot("ur10e")
    joints = dict(zip(arm.action_names, arm.home, strict=True))
    tool0 = camera_by_mujoco(arm, joints, "tool0", "base")
    np.testing.assert_allclose(tool0, Kinematics(arm).flange(arm.home)[:3], atol=1e-6)
    flange = camera_by_mujoco(arm, joints, "flange", "base_link")
    np.testing.assert_allclose(flange[:, [0, 3]], tool0[:, 2:] * [[-1], [-1], [1]], atol=1e-6)


def test_a_base_carries_its_camera():
    base = load_robot("create3")
    np.testing.assert_allclose(camera_by_mujoco(base, {}), base.camera.matrix()[:3], atol=1e-6)
