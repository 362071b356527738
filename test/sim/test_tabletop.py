from collections import Counter

import numpy as np
import pytest

from maskgcrl.core.colors import color_mask
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.task import make_task
from maskgcrl.sim.scenes import make_scenes


@pytest.fixture(scope="module")
def scene():
    return make_scenes(make_task({}))[0]


def on_table(scene):
    places = {name: scene.data.body(f"object/{name}").xpos for name in scene.task.objects}
    return {name: place.copy() for name, place in places.items() if place[0] < 5}


def test_rows_hold_three_to_five_objects_of_the_split_with_the_target_anywhere(scene):
    counts, ranks, names = Counter(), Counter(), scene.task.split("train")
    for seed in range(200):
        scene.reset(names[0], names, np.random.default_rng(seed))
        places = on_table(scene)
        counts[len(places)] += 1
        ranks[sorted(places, key=lambda name: places[name][1]).index(names[0])] += 1
        assert set(places) <= set(names)
        assert all(0.59 - 0.075 <= place[0] <= 0.71 + 0.075 for place in places.values())
    assert set(counts) == {3, 4, 5}
    assert set(ranks) == {0, 1, 2, 3, 4}
    assert (len(names), len(scene.task.held_out)) == (15, 5)


def test_objects_stand_still_when_awake(scene):
    for name in scene.task.objects:
        scene.reset(name, [], np.random.default_rng(0))
        before = scene.target_position()
        scene.data.qvel[scene.model.body(f"object/{name}").dofadr[0] + 2] = -1e-3
        scene.step(np.zeros(7), 1.0)
        assert np.linalg.norm(scene.target_position() - before) < 0.003, name


def test_joints_follow_their_velocity_with_a_short_lag_and_hold_against_gravity(scene):
    scene.reset("apple", [], np.random.default_rng(0))
    scene.step(np.zeros(7), 2.0)
    np.testing.assert_allclose(scene.joints(), scene.task.robot.home, atol=1e-4)
    scene.step(np.full(7, 0.3), 0.4)
    lag_s = 0.4 - (scene.joints() - scene.task.robot.home) / 0.3
    assert lag_s.max() < 0.025
    assert lag_s.max() > 0.001


def drive_tool(scene, goal, steps):
    kinematics = Kinematics(scene.task.robot)
    for _ in range(steps):
        joints = scene.joints()
        tool = kinematics.tool(joints)
        jacobian = (kinematics.tool(joints + 1e-5 * np.eye(7)) - tool).T / 1e-5
        scene.step(np.clip(np.linalg.pinv(jacobian) @ (3 * (goal - tool)), -0.5, 0.5), 0.04)
    return kinematics.tool(scene.joints())


def test_the_table_stops_an_unfiltered_arm(scene):
    scene.reset("apple", [], np.random.default_rng(0))
    assert drive_tool(scene, np.array([0.4, 0.0, -0.05]), 150)[2] > -0.01
    assert scene.data.ncon > 0


def test_the_arm_pushes_an_object_that_it_runs_into(scene):
    scene.reset("green block", [], np.random.default_rng(0))
    before = scene.target_position()
    drive_tool(scene, before + np.array([0, -0.15, 0]), 120)
    drive_tool(scene, before + np.array([0, 0.05, 0]), 60)
    assert scene.target_position()[1] - before[1] > 0.03


def test_the_gripper_opens_and_closes(scene):
    scene.reset("apple", [], np.random.default_rng(0))
    for close, width in ((True, 0.0), (False, 0.08)):
        scene.grip(close)
        scene.step(np.zeros(7), 1.0)
        assert scene.grip_state().width_m == pytest.approx(width, abs=0.002)
        assert not scene.grip_state().holding


def test_the_colour_filter_finds_each_object_by_its_listed_colour(scene):
    for name, color in scene.task.objects.items():
        scene.reset(name, [], np.random.default_rng(1))
        image, silhouette = scene.view(with_image=True)
        found = color_mask(image, color)
        assert found.any(), name
        assert not (found & ~silhouette).any(), name
