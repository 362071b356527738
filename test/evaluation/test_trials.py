import numpy as np
import pytest

from maskgcrl.behaviours.settings import BehaviourSettings
from maskgcrl.core.task import make_task
from maskgcrl.evaluation.behaviour_trials import TrialRunner
from maskgcrl.evaluation.environments import vector_env
from maskgcrl.evaluation.trials import run_trials, summarise, trial_outcomes, wilson_interval
from maskgcrl.sim.settings import WorldSettings


@pytest.mark.parametrize(
    ("successes", "trials", "interval"), [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611))]
)
def test_intervals_match_newcombes_examples(successes, trials, interval):
    assert wilson_interval(successes, trials) == pytest.approx(interval, abs=1e-4)


def test_every_trial_is_run_to_its_end_and_an_idle_robot_fails_them_all():
    task = make_task({"episode_steps": 12})
    outcomes = run_trials(
        task, lambda x: np.zeros((len(x["state"]), len(task.action_names))), "unseen", 21
    )
    assert [outcome.episode for outcome in outcomes] == list(range(21))
    summary = summarise(outcomes)
    assert (summary["success_rate"], summary["mean_steps"]) == (0, 12)
    assert set(summary["by_object"]) <= set(task.held_out)


@pytest.mark.parametrize("name", ["ur10e-reach", "ur10e-pick"])
def test_batched_trials_rest_without_a_mask_as_a_deployed_arm_does(name):
    task = make_task({"task": name, "action": "joints", "episode_steps": 60})
    masks_seen = []

    def turn_away(observation):
        masks_seen.extend(observation["geometry"][:, 5] > 0)
        actions = np.zeros((len(observation["state"]), len(task.action_names)), np.float32)
        actions[:, 3], actions[:, 6:] = 1.0, 1.0
        return actions

    env = vector_env(task, 1, evaluation=True)
    (batched,) = trial_outcomes(env, turn_away, 0, 1)
    assert masks_seen[0] and not any(masks_seen[-15:])
    runner = TrialRunner(task, turn_away, BehaviourSettings(), WorldSettings(), "train")
    deployed = runner.run_trial(0)
    assert (batched.steps, batched.success) == (deployed.steps, deployed.success)
    scenes = env.scenes[0], runner.simulation.scene
    np.testing.assert_allclose(*(scene.data.qpos[:8] for scene in scenes), atol=1e-6)
    assert np.abs(env.scenes[0].velocity()).max() < 0.01
