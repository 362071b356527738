"""The search, with the visual servo as the policy unless a test needs another."""

from functools import cache

import numpy as np
import pytest

from maskgcrl.behaviours.search import MAX_TOOL_SPEED_M_S
from maskgcrl.behaviours.search_views import ViewPlanner
from maskgcrl.behaviours.settings import BehaviourSettings
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.poses import Pose, into_frame
from maskgcrl.core.task import make_task
from maskgcrl.evaluation.behaviour_trials import TrialRunner
from maskgcrl.evaluation.trials import run_trials
from maskgcrl.learning.policy import ServoPolicy
from maskgcrl.sim.settings import WorldSettings


def create_task(name, fovy, **settings):
    """With a 42° lens the row is also rotated sideways, so that many targets start out of view."""
    task = make_task({"task": name, "fovy": fovy, "central": 1.0, "epsilon": 0.12, **settings})
    rig = task.robot.rig
    row = rig.row.model_copy(update={"heading_rad": rig.row.heading_rad - 0.6 * (fovy == 42)})
    return task.copy_with(
        task.robot.model_copy(update={"rig": rig.model_copy(update={"row": row})})
    )


@cache
def load_servo(name="ur10e-reach", fovy=42):
    return ServoPolicy(create_task(name, fovy))


def create_runner(policy, **settings):
    settings = BehaviourSettings(**{"first_mask_wait": 0.2, **settings})
    return TrialRunner(policy.task, policy.act, settings, WorldSettings(), "train")


def find_hidden_episode(runner, target=""):
    return next(episode for episode in range(200) if runner.needs_search(episode, target))


def record_joints(runner, process_mask):
    """The list to which each frame's joints are appended."""
    joints = []

    def record(mask):
        joints.append(runner.simulation.scene.joints())
        return process_mask(mask)

    runner.simulation.process_mask = record
    return joints


def test_trials_find_the_targets_that_start_outside_a_42_degree_view():
    policy = load_servo()
    runner = create_runner(policy)
    hidden = [episode for episode in range(8) if runner.needs_search(episode)]
    assert hidden
    for search, expected_failures in ((False, hidden), (True, [])):
        settings = BehaviourSettings(search=search, first_mask_wait=0.2)
        outcomes = run_trials(policy.task, policy.act, "train", hidden[-1] + 1, settings)
        assert [x for x in hidden if not outcomes[x].success] == expected_failures


@pytest.mark.parametrize(
    ("task", "behaviour"), [("franka-reach", "reach"), ("ur10e-reach", "pick-and-place")]
)
def test_a_behaviour_searches_and_then_succeeds(task, behaviour):
    runner = create_runner(load_servo(task), behaviour=behaviour)
    trial = runner.run_trial(find_hidden_episode(runner, "apple"), "apple")
    assert trial.success and not trial.collided_with


@pytest.mark.parametrize(
    ("task", "behaviour"), [("ur10e-reach", "task"), ("franka-reach", "reach")]
)
def test_search_for_an_absent_target_is_slow_and_high_and_ends_at_home(task, behaviour):
    policy = load_servo(task, fovy=65)
    runner, arm = create_runner(policy, behaviour=behaviour), policy.task.robot
    joints = record_joints(runner, np.zeros_like)
    outcome = runner.run_trial(0)
    assert outcome.result == "not found" and outcome.steps * policy.task.settings.period < 90
    assert np.ptp(joints, axis=0).max() > 0.5
    tool_m = Kinematics(arm).tool(np.array(joints))
    speeds = np.linalg.norm(np.diff(tool_m, axis=0), axis=1) / policy.task.settings.period
    assert speeds.max() < 1.2 * MAX_TOOL_SPEED_M_S
    assert tool_m[:, 2].min() > arm.rig.table_height_m + 0.27
    assert ((arm.rig.workspace.low_m < tool_m) & (tool_m < arm.rig.workspace.high_m)).all()
    np.testing.assert_allclose(joints[-1], arm.home, atol=0.02)


def test_search_waits_for_a_detector_that_needs_two_seconds_of_stationary_images():
    runner = create_runner(load_servo(), first_mask_wait=5.0)
    episode, detections = find_hidden_episode(runner), []

    def detect_slowly(mask):
        is_stationary = len(joints) > 50 and np.ptp(joints[-50:], axis=0).max() < 0.02
        if is_stationary and mask.any():
            detections.append(len(joints))
        return mask * bool(detections)

    joints = record_joints(runner, detect_slowly)
    assert runner.run_trial(episode).success


def test_a_target_that_is_recognised_only_from_nearer_than_home_is_reached():
    runner = create_runner(load_servo(fovy=65), behaviour="reach")
    scene = runner.simulation.scene
    assert not runner.needs_search(0)
    max_range_m = 0.8 * np.linalg.norm(scene.target_in_camera())
    record_joints(runner, lambda x: x * (np.linalg.norm(scene.target_in_camera()) < max_range_m))
    assert runner.run_trial(0).success


@pytest.mark.parametrize(("search", "expected"), [(True, "reached"), (False, "lost")])
def test_a_lost_target_is_recovered_by_backing_away(search, expected):
    runner = create_runner(load_servo(fovy=65), behaviour="reach", search=search)
    scene, crossings = runner.simulation.scene, []

    def lose_until_far_again(mask):
        distance_m = np.linalg.norm(scene.target_in_camera())
        if (not crossings and distance_m < 0.35) or (len(crossings) == 1 and distance_m > 0.4):
            crossings.append(distance_m)
        return mask * (len(crossings) != 1)

    record_joints(runner, lose_until_far_again)
    trial = runner.run_trial(0)
    assert (trial.result, trial.success, trial.collided_with) == (expected, search, ())


@pytest.mark.parametrize("roll_rad", [0.0, 1.0, np.pi / 2, np.pi])
def test_views_cover_the_table_around_the_home_view_for_any_bracket(roll_rad):
    task = make_task({"task": "ur10e-reach", "fovy": 42})
    offset_m = 0.06 * np.sin(roll_rad), -0.06 * np.cos(roll_rad), 0.01
    camera = Pose(xyz_m=offset_m, rpy_rad=(0, 0, roll_rad))
    arm = task.robot.model_copy(
        update={"rig": task.robot.rig.model_copy(update={"camera": camera})}
    )
    kinematics = Kinematics(arm)
    camera_in_hand = np.linalg.solve(kinematics.hand(arm.home), kinematics.camera(arm.home))
    hands = [kinematics.hand(arm.home), *ViewPlanner(arm, task.camera).plan_views(near_home=False)]
    for x in np.linspace(-0.6, 0.4, 6):
        for y in np.linspace(0.5, 1.1, 4):
            points = [into_frame(hand @ camera_in_hand, np.array([x, y, 0.04])) for hand in hands]
            assert any((np.abs(p[:2]) < p[2] * task.camera.half_extent).all() for p in points)


def test_a_joint_space_policy_starts_near_home_with_all_its_steps_after_a_search():
    task = create_task("ur10e-reach", 42, action="joints", episode_steps=2)
    observations = []

    def act(observation):
        observations.append(observation)
        return np.zeros((1, 6), np.float32)

    settings = BehaviourSettings(first_mask_wait=0.2)
    runner = TrialRunner(task, act, settings, WorldSettings(), "train")
    runner.run_trial(find_hidden_episode(runner))
    assert len(observations) == 2
    # The arm has turned back towards home, until the mask neared the image's border or the hand.
    x, y, *_, is_visible = observations[0]["geometry"][0, :6]
    assert is_visible and max(abs(x), abs(y)) > 0.5


@pytest.mark.parametrize(
    ("fovy", "seed", "episode", "target"),
    [(65, 6, 14, "camera"), (30, 1, 4, "teapot"), (30, 1, 1, "flask")],
    ids=["behind the palm", "a sliver at the border", "only the neck in view"],
)
def test_a_partly_visible_target_is_reached_without_a_false_success(fovy, seed, episode, target):
    policy = ServoPolicy(
        make_task({"task": "ur10e-reach", "fovy": fovy, "seed": seed, "speed": 0.4})
    )
    settings, world = BehaviourSettings(behaviour="reach"), WorldSettings(world="transfer")
    trial = TrialRunner(policy.task, policy.act, settings, world, "train").run_trial(
        episode, target
    )
    assert trial.success and trial.error_m > 0.06 and not trial.collided_with


def test_an_arrival_that_is_not_confirmed_is_followed_by_backing_off():
    runner = create_runner(load_servo(fovy=65), behaviour="reach")
    senses, heights_m = runner.executor.controller.senses, []
    update = senses.update

    def withhold_confirmation(frame):
        update(frame)
        heights_m.append(senses.tool[2])
        lowest = int(np.argmin(heights_m))
        if max(heights_m[lowest:]) < heights_m[lowest] + 0.05 and not has_risen:
            senses.target = None
        else:
            has_risen.append(True)

    has_risen = []
    senses.update = withhold_confirmation
    assert runner.run_trial(0).success and has_risen
