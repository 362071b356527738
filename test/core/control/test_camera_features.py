import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import maskgcrl
from maskgcrl.core.observations import get_state_slices, layouts
from maskgcrl.core.poses import Pose, rotation
from maskgcrl.core.task import make_task
from maskgcrl.evaluation.environments import vector_env

SETTINGS = {"task": "ur10e-reach", "targets": ["apple"], "image_height": 1080, "image_width": 1920}


def observe_after_steps(task):
    env = vector_env(task, 1)
    env.reset(options={"episode": 2})
    for _ in range(6):
        observation = env.step(np.array([[0.1, -0.1, 0.4, 0.05, 0.1]]))[0]
    assert observation["geometry"][0, 5] == 1
    return observation, env.scenes[0]


def copy_with_rig(task, **changes):
    rig = task.robot.rig.model_copy(update=changes)
    return task.copy_with(task.robot.model_copy(update={"rig": rig}))


@pytest.mark.parametrize("change", ["lens", "roll", "wound joints"])
def test_observation_is_invariant(change):
    task = make_task(SETTINGS)
    arm = task.robot
    changed = {
        "lens": task.copy_with(fovy=75.0, image_width=1440),
        "roll": copy_with_rig(task, camera=Pose.of(arm.rig.camera.matrix() @ rotation(2, np.pi))),
        "wound joints": copy_with_rig(task, home_rad=arm.home - [2 * np.pi, 0, 0, 2 * np.pi, 0, 0]),
    }[change]
    expected, actual = observe_after_steps(task)[0], observe_after_steps(changed)[0]
    for key in expected:
        np.testing.assert_allclose(actual[key], expected[key], atol=0.01)


def test_target_offset_points_at_true_target():
    task = make_task(SETTINGS)
    observation, scene = observe_after_steps(task)
    offset, up = (
        observation["state"][0, get_state_slices(task)[x]] for x in ("target_offset", "up")
    )
    true_offset_m = scene.target_position() - scene.data.site("tool").xpos
    length = np.linalg.norm(offset)
    offset_m = offset * 0.2 / (3 - length)
    assert np.linalg.norm(offset_m) == pytest.approx(np.linalg.norm(true_offset_m), rel=0.1)
    assert offset_m @ up == pytest.approx(true_offset_m[2], abs=0.01)


@pytest.mark.parametrize("task", ["ur10e-reach", "ur10e-pick"])
def test_layout_is_the_same_for_six_and_seven_joints(task):
    six, seven = (layouts(make_task({"task": task, "robot": name})) for name in ("ur5e", "fr3"))
    assert six == seven


@pytest.mark.parametrize(
    ("name", "joint_axis_count", "camera_axis_count"),
    [("FrankaReach", 7, 5), ("UR10eReach", 6, 5), ("UR10ePick", 7, 7), ("Create3Navigate", 2, 2)],
)
def test_gymnasium_ids_select_action_space(name, joint_axis_count, camera_axis_count):
    assert f"maskgcrl/{name}-v0" in maskgcrl.ENVIRONMENTS
    joint_env, camera_env = (gymnasium.make(f"maskgcrl/{name}{x}-v0") for x in ("", "Camera"))
    assert joint_env.unwrapped.batch.task.settings.action == "joints"
    assert joint_env.action_space.shape == (joint_axis_count,)
    assert camera_env.action_space.shape == (camera_axis_count,)
    check_env(camera_env.unwrapped, skip_render_check=True)


def test_pixel_agent_observes_camera_roll():
    env = gymnasium.make("maskgcrl/UR10eReachCamera-v0", agent="rgb-mask")
    roll = env.reset(seed=0)[0]["state"][get_state_slices(env.unwrapped.batch.task)["roll"]]
    assert np.linalg.norm(roll) == pytest.approx(1)
