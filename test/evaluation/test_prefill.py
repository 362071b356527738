import json

import numpy as np
import pytest
from peers.bags import BAG, POLICY, load, save, sensors_only

from maskgcrl.cli.main import main
from maskgcrl.core import stored
from maskgcrl.core.errors import UserError
from maskgcrl.core.runs import CHECKPOINT_FILE
from maskgcrl.evaluation.offline.prefill import prefill
from maskgcrl.evaluation.offline.run import replay_bag
from maskgcrl.learning.learner import LocalLearner
from maskgcrl.learning.plan import make_plan
from maskgcrl.learning.policy import Policy

ROWS = load(BAG)
COMMANDS = {row.stamp_ns: row.message.velocity for row in ROWS if row.topic.endswith("_command")}


def prefilled(folder, *bags, **given):
    """The plan, and replay's rows that a transition leads to, as a resumed run has them."""
    given = {"out": folder / "run", "prefill": list(map(str, bags)), "envs": 1} | given
    plan = prefill(make_plan(given), given)
    learner = LocalLearner(plan)
    learner.close()
    rows = learner.replay.export(0)
    return plan, {key: column[rows["age"] > 0] for key, column in rows.items()}


def test_replay_gets_the_recorded_actions_with_rewards_made_anew(tmp_path):
    plan, rows = prefilled(tmp_path, BAG, reward="sparse", speed=2.0, action="joints")
    assert plan.prefilled == len(COMMANDS)
    np.testing.assert_allclose(rows["action"], np.array([*COMMANDS.values()]) / 2, atol=1e-7)
    np.testing.assert_array_equal(rows["reward"], 5 * rows["success"])
    assert rows["success"].sum() == 2


def test_several_robots_get_the_same_steps_as_one(tmp_path):
    one, three = (
        prefilled(tmp_path / f"{n}", BAG, BAG, envs=n, agent="rgb-mask")[1] for n in (1, 3)
    )
    orders = [np.argsort(rows["state"][:, 0], kind="stable") for rows in (one, three)]
    for key in one:
        np.testing.assert_array_equal(one[key][orders[0]], three[key][orders[1]])
    rewards = replay_bag(BAG, {})[1]["reward"]
    assert set(one["reward"]) < set(rewards.astype(np.float32))


def test_steps_after_the_driver_last_vouched_for_the_robot_are_left_out(tmp_path):
    start, end = [row for row in ROWS if row.topic.endswith("events")][:2]
    state = next(row for row in ROWS if row.topic.endswith("driver/state"))
    before = [row for row in ROWS if row.log_ns < end.log_ns and row.topic != state.topic]
    abort = end.changed(data=json.dumps({"event": "abort", "stamp_ns": end.stamp_ns}))
    rows = [*before, state.restamped(start.stamp_ns + 10 * 40_000_000), abort]
    assert prefilled(tmp_path, save(tmp_path / "bag", rows, "SQLITE3"))[0].prefilled == 10


def test_the_motion_of_a_guided_arm_stands_in_for_its_commands(tmp_path):
    rows = [row for row in sensors_only() if not row.topic.endswith("_command")]
    bag = save(tmp_path / "bag", rows)
    steps = prefilled(tmp_path, bag, targets="red apple", action="joints")[1]
    joints = np.array([row.message.position for row in rows if row.topic == "/joint_states"])
    assert len(steps["action"]) > 20
    speeds = np.diff(joints, axis=0)[: len(steps["action"])] / 0.04
    np.testing.assert_allclose(steps["action"], speeds.clip(-1, 1), atol=1e-5)


def test_train_learns_before_it_moves_and_a_resumed_run_does_not_take_the_bags_again(tmp_path):
    words = ["train", "franka-reach", "--out", tmp_path, "--prefill", BAG, BAG, "--trials", 0]
    words += ["--warmup", 20, "--batch", 16, "--envs", 2, "--updates-per-step", 0.5]
    for more in (["--steps", 16], ["--steps", 48, "--resume"]):
        assert main(list(map(str, words + more))) == 0
        header = stored.read_header(tmp_path / CHECKPOINT_FILE, "checkpoint")
        steps = header["counters"]["steps"]
        assert header["plan"]["prefilled"] == 2 * len(COMMANDS)
        assert more[1] <= steps < more[1] + 2
        assert header["updates"] == (2 * len(COMMANDS) + steps - 20) // 16 * 8


@pytest.mark.parametrize(
    ("given", "text"),
    [
        ({"task": "ur10e-reach", "action": "joints"}, "robot panda"),
        ({"task": "ur10e-pick"}, "axes"),
        ({"period": 0.08}, "period 0.04"),
        ({"speed": 0.01}, "faster than this run's speed"),
        ({"goal": "position"}, "goal mask"),
        ({"agent": "ppo"}, "not ppo"),
        ({"prefill": [str(BAG), str(POLICY)]}, "is no bag"),
    ],
)
def test_a_bag_that_does_not_fit_is_refused_before_the_run_has_a_folder(tmp_path, given, text):
    with pytest.raises(UserError, match=text):
        prefilled(tmp_path, BAG, **given)
    assert not list(tmp_path.iterdir())


def test_what_the_bags_went_for_is_not_called_unseen(tmp_path):
    seed = next(n for n in range(99) if "apple" in make_plan({"seed": n}).task.held_out)
    held_out = prefilled(tmp_path, BAG, seed=seed)[0].task.held_out
    assert held_out and "apple" not in held_out
    assert Policy.load(tmp_path / "run").task.held_out == held_out
