from unittest.mock import patch

import numpy as np
import pytest

from maskgcrl.behaviours.connection import EpisodeAborted, EpisodeRequest
from maskgcrl.behaviours.deployment import Deployment
from maskgcrl.behaviours.executor import BehaviourExecutor
from maskgcrl.core.task import make_task
from maskgcrl.evaluation.lock_step import LockStepSimulation
from maskgcrl.learning.pilot import Pilot
from maskgcrl.learning.policy import ServoPolicy
from maskgcrl.sim.scenes import make_scenes
from maskgcrl.sim.settings import WorldSettings

REQUEST = EpisodeRequest(0, "apple")


@pytest.fixture(scope="module")
def policy():
    return ServoPolicy(make_task({"task": "ur10e-reach", "episode_steps": 5}))


@pytest.fixture
def simulation(policy):
    return LockStepSimulation(make_scenes(policy.task)[0], WorldSettings())


@pytest.fixture
def executor(simulation, policy):
    return simulation.create_executor(Pilot(policy.task, policy))


def test_cancel_stops_the_robot_and_the_next_episode_runs(simulation, executor):
    executor.submit(REQUEST)
    assert executor.step() and executor.step()
    joints = simulation.scene.joints()
    with patch.object(simulation, "stop_motion", wraps=simulation.stop_motion) as stop_motion:
        executor.cancel()
    stop_motion.assert_called_once()
    assert not executor.step() and executor.outcome is None
    np.testing.assert_array_equal(simulation.scene.joints(), joints)
    assert executor.run_episode(REQUEST).steps == 5


def test_an_episode_that_is_cancelled_before_its_first_step_moves_nothing(simulation, executor):
    with patch.object(simulation, "move_to_start") as move_to_start:
        executor.submit(REQUEST)
        executor.cancel()
    move_to_start.assert_not_called()


def test_frames_before_the_first_mask_are_not_steps(simulation, executor):
    masks = []

    def hide_three_masks(mask):
        masks.append(mask)
        return mask * (len(masks) > 3)

    simulation.process_mask = hide_three_masks
    waiting = BehaviourExecutor(executor.controller, simulation, first_mask_timeout_s=1.0)
    assert waiting.run_episode(REQUEST).steps == 5
    assert len(masks) == 3 + 6


def test_an_aborted_episode_is_published_as_stopped_and_repeated(simulation, executor):
    published = []

    def abort_once(mask):
        if not published:
            raise EpisodeAborted
        return mask

    simulation.process_mask = abort_once
    results = list(Deployment(executor, published.append).run_episodes(1))
    assert [(x["episode"], x["result"]) for x in published] == [(0, "stopped"), (0, "missed")]
    assert results == published[1:]
