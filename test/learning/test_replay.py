from dataclasses import replace

import numpy as np
import pytest
import torch
from peers.gpu import DEVICES, requires_gpu

from maskgcrl.core.errors import UserError
from maskgcrl.core.observations import layouts
from maskgcrl.core.task import make_task
from maskgcrl.evaluation.environments import vector_env
from maskgcrl.evaluation.rollouts import rollout
from maskgcrl.learning.replay import Replay, replay_bytes
from maskgcrl.learning.settings import SacSettings
from maskgcrl.learning.stacking import load_observation


def fill(goal="mask", rows=60, **settings):
    """Replay, and every step that it was given, whole."""
    task = make_task({"agent": "rgb-mask", "goal": goal, "episode_steps": 7})
    settings = SacSettings(envs=3, return_steps=3, discount=0.9, **settings)
    replay, rng, steps = Replay(layouts(task), 7, settings), np.random.default_rng(0), []
    source = rollout(vector_env(task, 3), lambda _: rng.uniform(-1, 1, (3, 7)).astype("f"))
    for _, (step, outcomes) in zip(range(rows), source, strict=False):
        step.success[0] = bool(outcomes)
        step.lost[1] = bool(outcomes)
        replay.add(step)
        steps.append(step)
    return replay, steps


def sample_with_images(replay, count):
    batch = replay.sample(count, np.random.default_rng(1))

    def load_images(sampled):
        device = batch.storage["rgb"].device
        tensors = {key: torch.from_numpy(array).to(device) for key, array in sampled.items()}
        return {key: x.cpu().numpy() for key, x in load_observation(tensors, batch.storage).items()}

    observation, successor = load_images(batch.observation), load_images(batch.next_observation)
    return replace(batch, observation=observation, next_observation=successor, storage={})


def origin(steps, action):
    actions = np.array([step.action for step in steps])
    ((row, robot),) = np.argwhere((actions == action).all(axis=2))
    return row, robot


@pytest.mark.parametrize(
    ("goal", "rows", "capacity"),
    [("mask", 60, 9999), ("mask", 400, 1000), ("target-image", 60, 9999)],
)
@pytest.mark.parametrize("device", DEVICES)
def test_samples_are_the_observations_and_returns_that_happened(goal, rows, capacity, device):
    replay, steps = fill(goal, rows, replay=capacity, device=device)
    batch = sample_with_images(replay, 400)
    assert replay.sample(1, np.random.default_rng(0)).storage["rgb"].device.type == device
    for i, action in enumerate(batch.action):
        row, robot = origin(steps, action)
        assert not steps[row].first[robot]
        assert row > rows - capacity // 3
        end = row
        while end < min(row + 2, rows - 1) and not steps[end + 1].first[robot]:
            end += 1
        rewards = [0.9**k * steps[row + k].reward[robot] for k in range(end - row + 1)]
        lost = steps[end].lost[robot]
        for_ever = sum(0.9**k * rewards[-1] for k in range(1, 300)) if lost else 0
        assert batch.reward[i] == pytest.approx(sum(rewards) + for_ever, abs=1e-4)
        weight = 0 if steps[end].success[robot] or lost else 0.9 ** len(rewards)
        assert batch.discount[i] == pytest.approx(weight)
        for key, values in steps[row - 1].observation.items():
            np.testing.assert_array_equal(batch.observation[key][i], values[robot])
            later = steps[end].observation[key][robot]
            np.testing.assert_array_equal(batch.next_observation[key][i], later)
    assert (batch.discount == 0).any()


def test_a_state_and_its_successor_share_one_shift_with_the_edge_repeated():
    replay, steps = fill(shift=2)
    batch, used = sample_with_images(replay, 150), set()

    def shifts(stored, sampled):
        padded = np.pad(stored, ((0, 0), (2, 2), (2, 2)), "edge")
        places = np.ndindex(5, 5)
        return {(y, x) for y, x in places if (padded[:, y : y + 18, x : x + 32] == sampled).all()}

    for i, action in enumerate(batch.action):
        row, robot = origin(steps, action)
        (end,) = (
            step
            for step in steps[row : row + 3]
            if (step.observation["state"][robot] == batch.next_observation["state"][i]).all()
        )
        now = shifts(steps[row - 1].observation["image"][robot], batch.observation["image"][i])
        shared = now & shifts(end.observation["image"][robot], batch.next_observation["image"][i])
        assert shared
        used |= shared if len(shared) == 1 else set()
    assert len(used) > 20


@pytest.mark.parametrize("device", DEVICES)
def test_export_and_restore_keep_the_images_of_a_wrapped_ring_buffer(device):
    original, _ = fill(rows=400, replay=1000, device=device)
    restored, _ = fill(rows=0, replay=1000, device=device)
    restored.restore(original.oldest, original.export(original.oldest))
    assert restored.oldest == original.oldest > 0
    np.testing.assert_equal(*(vars(sample_with_images(x, 500)) for x in (restored, original)))


def test_target_images_keep_their_indices_when_the_table_grows():
    replay, _ = fill("target-image", rows=2)
    images = np.random.default_rng(0).integers(256, size=(70, 3, 18, 32), dtype=np.uint8)
    indices = [replay.register_target_image(image) for image in images]
    table = replay.sample(1, np.random.default_rng(0)).storage["target_images"]
    np.testing.assert_array_equal(table[indices].cpu(), images)


def test_the_papers_replay_fits_in_fourteen_gigabytes():
    assert replay_bytes(layouts(make_task({"agent": "paper"})), 7, 300_000) < 13.6e9


def test_replay_that_memory_cannot_hold_is_refused_at_once():
    with pytest.raises(UserError, match="GB of memory is free"):
        Replay(layouts(make_task({"agent": "paper"})), 7, SacSettings(replay=10**9, steps=10**9))


@requires_gpu
def test_replay_that_exceeds_gpu_memory_is_refused():
    steps = torch.cuda.mem_get_info()[1] // 40_000
    with pytest.raises(UserError, match="GB of GPU memory is free"):
        Replay(layouts(make_task({"agent": "paper"})), 7, SacSettings(replay=steps, steps=steps))
