import numpy as np
import pytest

from maskgcrl.core.episodes import Episodes, EpisodeTimer
from maskgcrl.core.errors import UserError
from maskgcrl.core.task import make_task


def test_targets_cover_their_split_and_depend_only_on_seed_and_number():
    task = make_task({})
    for split, count in ("train", 15), ("unseen", 5):
        targets = [Episodes(task, 3, split).target(n) for n in range(200)]
        assert set(targets) == set(task.split(split)) and len(set(targets)) == count
        episodes = Episodes(task, 3, split)
        assert [episodes.target(n) for n in reversed(range(200))] == targets[::-1]


def test_no_two_seeds_splits_or_purposes_share_a_scene():
    task = make_task({})
    draws = {
        Episodes(task, seed, split, evaluation).scene_rng(episode).random()
        for seed in range(3)
        for split in ("train", "unseen")
        for evaluation in (False, True)
        for episode in range(3)
    }
    assert len(draws) == 36


def test_listed_targets_are_taken_in_turn():
    episodes = Episodes(make_task({"targets": "apple, cup"}), 0)
    assert [episodes.target(n) for n in range(3)] == ["apple", "cup", "apple"]


def test_hard_targets_get_more_turns_late_in_learning_and_never_in_trials():
    given = {"targets": "apple,egg", "practice": "egg,egg", "practice_from": 4}
    learning, trials = (Episodes(make_task(given), 0, evaluation=x) for x in (False, True))
    assert [learning.target(n) for n in range(8)] == ["apple", "egg"] * 3 + ["egg"] * 2
    assert [trials.target(n) for n in range(8)] == ["apple", "egg"] * 4
    with pytest.raises(UserError, match="'banana', which is not one of targets: apple, egg"):
        make_task(given | {"practice": "banana"})
    assert make_task({"task": "ur10e-pick", "targets": "egg,donut"}).settings.practice == ("donut",)


def test_an_episode_ends_on_its_last_step_or_with_its_target_lost():
    timer = EpisodeTimer(episode_steps=5, lost_steps=2, count=3)
    for _ in range(2):
        ends = [timer(np.full(3, n == 0), np.array([1, 0, n % 2], bool)) for n in range(6)]
        over, lost = np.swapaxes(ends, 0, 1)
        assert over.argmax(axis=0).tolist() == [5, 2, 5]
        assert lost.any(axis=0).tolist() == [False, True, False]
