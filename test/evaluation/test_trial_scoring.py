import pytest

from maskgcrl.behaviours.settings import BehaviourSettings
from maskgcrl.core.task import make_task
from maskgcrl.evaluation.trial_scoring import count_faults, score_trial

TASK = make_task({"task": "ur10e-reach"})


def score(behaviour, reported=True, distance_m=0.1, offset_m=0.0, touched=(), extent_m=0.04):
    place = {"place": (0.1, 0.6)} if behaviour == "pick-and-place" else {}
    report = {"episode": 0, "target": "red apple", "steps": 9, "total_reward": 0.0}
    report |= {"success": reported, "result": "done" if reported else "lost"}
    truth = {"distance_m": distance_m, "target_m": [0.1 + offset_m, 0.6, 0.03], "touched": touched}
    truth["surface_distance_m"] = distance_m - extent_m
    return score_trial(TASK, BehaviourSettings(behaviour=behaviour, **place), report, truth)


@pytest.mark.parametrize(
    ("behaviour", "name", "threshold_m"),
    [
        ("reach", "distance_m", 0.15),
        ("follow", "distance_m", 0.35),
        ("pick-and-place", "offset_m", 0.05),
    ],
)
def test_success_needs_the_report_and_the_simulator(behaviour, name, threshold_m):
    inside, outside = {name: threshold_m - 0.001}, {name: threshold_m + 0.001}
    trials = [
        score(behaviour, **inside),
        score(behaviour, **outside),
        score(behaviour, False, **inside),
    ]
    assert [(x.success, x.false_success) for x in trials] == [
        (True, False),
        (False, True),
        (False, False),
    ]
    expected = {"false_successes": 1, "collisions": 0, "failures": {"done": 1, "lost": 1}}
    assert count_faults(trials) == expected


def test_only_a_target_that_is_to_be_grasped_may_be_touched():
    assert score("reach", touched=["apple"]).collided_with == ("apple",)
    assert score("pick-and-place", touched=["apple", "table"]).collided_with == ("table",)


def test_reach_of_large_target_is_scored_from_its_surface():
    assert score("reach", distance_m=0.27, extent_m=0.2).success
    assert score("reach", distance_m=0.29, extent_m=0.2).false_success
    assert score("reach", distance_m=0.16, extent_m=0.09).false_success
