import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3 import PPO, SAC
from stable_baselines3.common.env_checker import check_env as check_for_baselines

import maskgcrl
from maskgcrl.core.errors import UserError

FRANKA = "maskgcrl/FrankaReach-v0"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("agent", ["mask", "rgb-mask", "paper"])
@pytest.mark.parametrize("name", maskgcrl.ENVIRONMENTS)
def test_gymnasiums_checker_passes(name, agent):
    check_env(gymnasium.make(name, agent=agent).unwrapped)


@pytest.mark.parametrize("name", maskgcrl.ENVIRONMENTS)
@pytest.mark.parametrize("agent", ["mask", "paper"])
def test_stock_stable_baselines_trains(name, agent):
    env = gymnasium.make(name, agent=agent, episode_steps=10)
    check_for_baselines(env)
    sac = SAC("MultiInputPolicy", env, buffer_size=50, learning_starts=20, batch_size=4)
    ppo = PPO("MultiInputPolicy", env, n_steps=24, batch_size=24, n_epochs=1)
    for model in (sac, ppo):
        before = model.policy.parameters_to_vector()
        model.learn(24)
        assert (model.policy.parameters_to_vector() != before).any()
        assert len(model.ep_info_buffer) == 2


@pytest.mark.parametrize(
    ("goal", "shapes"),
    [
        ("mask", {"state": (14,), "image": (12, 90, 160)}),
        ("position", {"state": (17,), "image": (9, 90, 160)}),
        ("one-hot", {"state": (34,), "image": (9, 90, 160)}),
        ("target-image", {"state": (14,), "image": (9, 90, 160), "target_image": (3, 90, 160)}),
    ],
)
def test_each_goal_gives_the_papers_observation_and_tells_targets_apart(goal, shapes):
    env = gymnasium.make(FRANKA, agent="paper", goal=goal, targets="apple,duck")
    apple, duck = env.reset(seed=0)[0], env.reset()[0]
    assert {key: value.shape for key, value in apple.items()} == shapes
    key = {"mask": "image", "target-image": "target_image"}.get(goal, "state")
    assert (apple[key] != duck[key]).any()
    if goal == "position":
        place = env.unwrapped.batch.scenes[0].target_position()
        np.testing.assert_allclose(duck["state"][-3:], place, atol=1e-6)


def test_create3_observes_its_last_fifteen_actions():
    env = gymnasium.make("maskgcrl/Create3Navigate-v0")
    env.reset(seed=0)
    actions = np.random.default_rng(0).uniform(-1, 1, (17, 2)).astype(np.float32)
    states = [env.step(action)[0]["state"] for action in actions]
    np.testing.assert_array_equal(states[-1], actions[:1:-1].ravel())


def test_a_batch_is_its_robots_one_by_one_across_resets():
    batch, single = gymnasium.make_vec(FRANKA, 3, episode_steps=4), gymnasium.make(FRANKA)
    actions = np.random.default_rng(0).uniform(-1, 1, (9, 3, 7))
    batch.reset(seed=5)
    steps = [batch.step(action) for action in actions]
    assert [bool(step[3].all()) for step in steps] == [0, 0, 0, 1, 0, 0, 0, 0, 1]
    for robot in range(3):
        single.reset(seed=5, options={"episode": 3 + robot})
        for action, (observation, reward, *_) in zip(actions[5:], steps[5:], strict=True):
            alone, alone_reward, *_ = single.step(action[robot])
            assert alone_reward == reward[robot]
            for key in alone:
                np.testing.assert_allclose(alone[key], observation[key][robot], atol=1e-6)


def test_a_reset_mask_leaves_the_other_robots_alone():
    envs = [gymnasium.make_vec(FRANKA, 2, agent="rgb-mask") for _ in range(2)]
    action = np.full((2, 7), 0.3)
    for env in envs:
        env.reset(seed=0)
        env.step(action)
    envs[0].reset(options={"reset_mask": np.array([False, False])})
    fresh, info = envs[0].reset(options={"reset_mask": np.array([True, False])})
    assert info["episode_index"].tolist() == [2, 1]
    assert not fresh["state"][0].any()
    first, second = (env.step(action)[0] for env in envs)
    for key in first:
        np.testing.assert_array_equal(first[key][1], second[key][1])


def test_unseen_objects_are_the_held_out_ones():
    env = gymnasium.make(FRANKA, objects="unseen", seed=4)
    assert {env.reset()[1]["target"] for _ in range(60)} == set(env.unwrapped.batch.task.held_out)


@pytest.mark.parametrize("action", [np.full(7, np.nan), np.zeros(6)])
def test_a_bad_action_is_refused(action):
    env = gymnasium.make(FRANKA).unwrapped
    env.reset()
    with pytest.raises(UserError, match="7 finite numbers"):
        env.step(action)


def test_unknown_settings_and_objects_are_named():
    with pytest.raises(UserError, match="Did you mean 'reward'"):
        gymnasium.make(FRANKA, rewrad="mask")
    with pytest.raises(UserError, match=r"'aple'.*teapot"):
        gymnasium.make(FRANKA, targets="aple")


def test_environments_that_nobody_seeds_differ():
    first, second = (gymnasium.make(FRANKA).reset()[1]["distance_m"] for _ in range(2))
    assert first != second
