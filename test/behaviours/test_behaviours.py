"""The shipped policies' behaviours under MuJoCo's contacts, mostly in the transfer world."""

from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest

from maskgcrl.behaviours.connection import EpisodeRequest
from maskgcrl.behaviours.follow import Follow
from maskgcrl.behaviours.pick_and_place import PickAndPlace
from maskgcrl.behaviours.put_back import PutBack
from maskgcrl.behaviours.reach import Reach
from maskgcrl.behaviours.settings import BehaviourSettings
from maskgcrl.core.errors import UserError
from maskgcrl.evaluation.lock_step import LockStepSimulation
from maskgcrl.learning.policy import Policy
from maskgcrl.sim.scenes import make_scenes
from maskgcrl.sim.settings import WorldSettings

ARMS = ["ur10e-reach", "franka-reach"]
PLACES = {"ur10e-reach": (0.1, 0.6), "franka-reach": (0.4, -0.15)}


@cache
def load_policy(name):
    return Policy.load(Path(name))


def create_behaviour(behaviour_class, name=ARMS[0], target_speed=0.0, **settings):
    policy = load_policy(name)
    scene = make_scenes(policy.task, graspable=behaviour_class is PickAndPlace)[0]
    world = WorldSettings(world="transfer", target_speed=target_speed)
    behaviour = behaviour_class(policy.task, policy, BehaviourSettings(**settings))
    return LockStepSimulation(scene, world), behaviour


def run_episode(
    simulation, behaviour, episode, target="apple", process_mask=None, same_scene=False
):
    """The behaviour's report and the simulator's score. Every command must respect `speed`."""
    simulation.process_mask = process_mask or (lambda mask: mask)
    executor, limit = simulation.create_executor(behaviour), simulation.task.max_velocity
    with patch.object(simulation, "answer_frame", wraps=simulation.answer_frame) as answer_frame:
        report = executor.run_episode(EpisodeRequest(episode, target, same_scene))
    for (_, command), _ in answer_frame.call_args_list[:-1]:
        assert (np.abs(command[: len(limit)]) <= limit + 1e-6).all()
    return report, simulation.stage.referee.score()


@pytest.mark.parametrize("name", ARMS)
def test_reach_comes_to_rest_near_the_target_and_touches_neither_it_nor_the_table(name):
    simulation, reach = create_behaviour(Reach, name)
    for episode, target in enumerate(["apple", "water bottle", "hammer"]):
        report, score = run_episode(simulation, reach, episode, target)
        assert report.result == "reached" and score["distance_m"] < 0.15
        assert not {target, "table"} & {*score["touched"]}
        assert np.abs(simulation.scene.velocity()).max() < 0.03


def test_with_search_off_the_arm_stays_home_without_a_mask_and_stops_when_it_is_lost():
    simulation, reach = create_behaviour(Reach, first_mask_wait=0.5, search=False)
    assert run_episode(simulation, reach, 0, process_mask=np.zeros_like)[0].result == "not found"
    np.testing.assert_allclose(simulation.scene.joints(), simulation.task.robot.home, atol=1e-3)
    frames = iter(range(1000))
    report, score = run_episode(
        simulation, reach, 0, process_mask=lambda mask: mask * (next(frames) < 20)
    )
    assert report.result == "lost" and score["distance_m"] > 0.3


def test_a_mask_that_is_fixed_in_the_image_is_never_reached():
    simulation, reach = create_behaviour(Reach)
    fixed = np.zeros((90, 160), np.uint8)
    fixed[50:65, 70:90] = 255
    report, score = run_episode(simulation, reach, 0, process_mask=lambda _: fixed)
    assert not report.success and "table" not in score["touched"]


@pytest.mark.parametrize("name", ARMS)
def test_follow_keeps_its_distance_from_a_sliding_target(name):
    simulation, follow = create_behaviour(Follow, name, target_speed=0.05, duration=6)
    scores = []

    def watch(mask):
        scores.append(simulation.stage.referee.score())
        return mask

    report, score = run_episode(simulation, follow, 1, "duck", watch)
    assert report.result == "followed" and not score["touched"]
    assert np.ptp([x["target_m"] for x in scores[-150:]], axis=0).max() > 0.1
    assert all(0.12 < x["distance_m"] < 0.35 for x in scores[-150:])


@pytest.mark.parametrize("name", ARMS)
def test_pick_and_place_sets_the_target_down_where_it_was_asked_to(name):
    simulation, job = create_behaviour(PickAndPlace, name, place=PLACES[name])
    report, score = run_episode(simulation, job, 3, "apple")
    assert (report.result, report.attempts) == ("placed", 1)
    assert np.linalg.norm(np.subtract(score["target_m"][:2], PLACES[name])) < 0.02
    assert score["target_m"][2] < 0.04 and "table" not in score["touched"]


@pytest.mark.parametrize(("attempts", "result"), [(1, "not held"), (2, "placed")])
def test_a_grasp_that_closes_on_nothing_is_noticed_and_tried_again(attempts, result):
    simulation, job = create_behaviour(PickAndPlace, attempts=attempts)
    scene, pushed = simulation.scene, []

    def push_it_away_once(mask):
        if not pushed and simulation.stage.referee.score()["distance_m"] < 0.09:
            pushed.append(True)
            scene.data.joint(scene.model.body("object/egg").jntadr[0]).qpos[1] -= 0.12
        return mask

    report, _ = run_episode(simulation, job, 0, "egg", push_it_away_once)
    assert (report.result, report.attempts) == (result, attempts)
    assert scene.grip_state().width_m > 0.07


@pytest.mark.parametrize(("height_m", "result"), [(0.045, "placed"), (0.08, "dropped")])
def test_an_object_that_comes_loose_is_placed_only_if_it_is_all_but_down(height_m, result):
    place = PLACES["ur10e-reach"]
    simulation, job = create_behaviour(PickAndPlace, place=place, attempts=1)

    def loosen(mask):
        x, y, z = simulation.scene.target_position()
        if np.hypot(x - place[0], y - place[1]) < 0.03 and z < height_m:
            job.moves.fingers = -1.0
        return mask

    assert run_episode(simulation, job, 3, "apple", loosen)[0].result == result


def test_what_an_episode_left_in_the_gripper_is_put_back_and_nothing_else_is_dropped():
    class PickOnly(PickAndPlace):
        def carry_off(self, point, yaw_rad):
            yield from self.grab.take(point, yaw_rad)
            return "placed"

    simulation, job = create_behaviour(PickAndPlace)
    job = PickOnly(job.task, job.mind, job.settings)
    simulation.stage.reset(0, "apple", evaluation=True)
    stood = simulation.scene.target_position()
    assert run_episode(simulation, job, 0, "apple")[1]["target_m"][2] > 0.15
    assert run_episode(simulation, job, 1, "apple", same_scene=True)[0].result == "hand full"
    with pytest.raises(UserError, match="did not pick up"):
        run_episode(simulation, PutBack(job, None), 0, "apple", same_scene=True)
    _, score = run_episode(
        simulation, PutBack(job, simulation.grasp_estimator.taken_at), 0, "apple", same_scene=True
    )
    np.testing.assert_allclose(score["target_m"], stood, atol=0.02)
    assert not simulation.scene.grip_state().holding


def test_the_hand_holds_still_if_the_target_vanishes_on_its_way_to_the_grasp():
    simulation, job = create_behaviour(PickAndPlace, attempts=1)
    poses = []

    def hide_when_near(mask):
        if poses or simulation.stage.referee.score()["distance_m"] < 0.18:
            poses.append(simulation.scene.joints())
        return mask * (not poses)

    assert run_episode(simulation, job, 3, "apple", hide_when_near)[0].result == "lost"
    assert np.ptp(poses[10:], axis=0).max() < 1e-3


def test_an_object_whose_place_is_out_of_reach_is_put_back():
    simulation, job = create_behaviour(PickAndPlace, place=(0.0, 1.6))
    simulation.stage.reset(3, "apple", evaluation=True)
    stood = simulation.scene.target_position()
    report, score = run_episode(simulation, job, 3, "apple")
    assert report.result == "blocked" and not simulation.scene.grip_state().holding
    np.testing.assert_allclose(score["target_m"], stood, atol=0.03)


def test_follow_gives_up_a_target_that_vanishes():
    simulation, follow = create_behaviour(Follow, target_speed=0.05, duration=20, search=False)
    frames = iter(range(1000))
    report, _ = run_episode(simulation, follow, 1, "duck", lambda mask: mask * (next(frames) < 170))
    assert report.result == "lost" and np.abs(simulation.scene.velocity()).max() < 0.03


def test_follow_does_not_report_success_for_target_lost_just_before_the_end():
    simulation, follow = create_behaviour(Follow, target_speed=0.05, duration=3, search=False)
    step_count = run_episode(simulation, follow, 1, "duck")[0].steps
    frames = iter(range(1000))
    report, _ = run_episode(
        simulation, follow, 1, "duck", lambda mask: mask * (next(frames) < step_count - 40)
    )
    assert report.result == "lost"
