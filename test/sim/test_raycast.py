import weakref
from dataclasses import replace

import mujoco
import numpy as np
import pytest

from maskgcrl.core.task import make_task
from maskgcrl.evaluation.environments import vector_env
from maskgcrl.sim.raycast import HIDDEN_GROUP, RayCamera


def geom_of_each_pixel(scene):
    """One plain ray through each pixel, from the camera's definition."""
    camera, view = scene.task.camera, scene.camera_view
    focal = camera.height / 2 / np.tan(np.radians(camera.fovy_deg) / 2)
    y, x = np.mgrid[: camera.height, : camera.width] + 0.5
    rays = np.stack([x - camera.width / 2, y - camera.height / 2, np.full(x.shape, focal)], -1)
    rays = (rays / np.linalg.norm(rays, axis=-1, keepdims=True)) @ view.rotation.T
    geom, distance = np.empty(x.size, np.int32), np.empty(x.size)
    groups = (np.arange(6) != HIDDEN_GROUP).astype(np.uint8)
    arguments = view.position, rays.ravel(), groups, True, -1, geom, distance, None, x.size, 5.0
    mujoco.mj_multiRay(scene.model, scene.data, *arguments)
    return geom.reshape(x.shape)


def wander(task, steps=240):
    env = vector_env(make_task({"task": task, "episode_steps": 60}), 1)
    env.reset(seed=3)
    rng = np.random.default_rng(0)
    for step in range(steps):
        if step % 10 == 0:
            action = rng.uniform(-1, 1, env.action_space.shape)
        env.step(action)
        if step % 3 == 0:
            yield env.scenes[0]


@pytest.mark.parametrize("task", ["franka-reach", "ur10e-reach"])
def test_masks_are_the_pixels_that_show_the_target(task):
    seen = set()
    for scene in wander(task):
        geom = geom_of_each_pixel(scene)
        body = scene.model.body(f"object/{scene.target}").id
        expected = 255 * ((geom >= 0) & (scene.model.geom_bodyid[geom] == body))
        np.testing.assert_array_equal(scene.view(with_image=True)[1], expected)
        np.testing.assert_array_equal(scene.view(with_image=False)[1], expected)
        seen.add(bool(expected.any()))
    assert seen == {True, False}


@pytest.mark.parametrize("task", ["franka-reach", "ur10e-reach", "create3-navigate"])
def test_pixels_have_the_hue_of_the_geom_that_they_show(task):
    for scene in wander(task):
        geom, image = geom_of_each_pixel(scene), scene.image().astype(float)
        paint = scene.model.geom_rgba[geom, :3]
        shade = image.sum(-1, keepdims=True) / paint.sum(-1, keepdims=True)
        wrong = (np.abs(image - shade * paint).max(-1) > 2) & (geom >= 0)
        assert not (wrong & (scene.model.geom_bodyid[geom] > 0)).any()
        # Only the tip of a backdrop's corner can slip between a tile's corners.
        assert wrong.sum() < 30


def test_a_hidden_target_and_one_behind_the_camera_give_no_mask():
    env = vector_env(make_task({"targets": "egg"}), 1)
    env.reset()
    scene = env.scenes[0]
    start = scene.model.jnt_qposadr[scene.model.body("object/egg").jntadr[0]]
    assert scene.view(False)[1].any()
    view = scene.camera_view
    under_the_table = scene.data.qpos[start : start + 3] - [0, 0, 0.2]
    for place in (under_the_table, view.position - 0.3 * view.rotation[:, 2]):
        scene.data.qpos[start : start + 3] = place
        mujoco.mj_kinematics(scene.model, scene.data)
        assert not scene.view(False)[1].any()
        assert not scene.view(True)[1].any()


def test_a_camera_gives_its_memory_back_without_the_collector():
    env = vector_env(make_task({}), 1)
    camera = RayCamera(env.scenes[0].model, env.task.camera)
    assert camera.with_fovy(env.scenes[0].model, env.task.camera.fovy_deg) is camera
    kept = weakref.ref(camera)
    del camera
    assert kept() is None


def test_with_fovy_renders_as_a_new_camera_and_leaves_the_original_unchanged():
    scene = next(wander("franka-reach"))
    original = scene.image()
    narrow = scene.camera.with_fovy(scene.model, 42.5).image(scene.camera_view)
    expected = RayCamera(scene.model, replace(scene.camera.pinhole, fovy_deg=42.5))
    np.testing.assert_array_equal(narrow, expected.image(scene.camera_view))
    np.testing.assert_array_equal(scene.image(), original)
    assert (narrow != original).any()
