import pytest

from maskgcrl.core.stored import shipped_policies
from maskgcrl.core.task import shipped_policy
from maskgcrl.evaluation.trials import run_trials
from maskgcrl.hardware.defaults import ARM_DEFAULTS
from maskgcrl.learning.policy import Policy


def test_each_is_under_two_megabytes():
    assert max(path.stat().st_size for path in shipped_policies().values()) < 2e6


@pytest.mark.parametrize(
    ("task", "robot"),
    [
        ("franka-reach", "panda"),
        ("franka-reach", "fr3"),
        ("ur10e-reach", "ur10e"),
        ("ur10e-pick", "ur10e"),
        ("create3-navigate", "create3"),
    ],
)
def test_each_robot_has_one_that_succeeds_at_its_hardware_speed(task, robot):
    policy = Policy.load(shipped_policy({"task": task, "robot": robot}), {"robot": robot})
    assert policy.task.settings.speed == (1 if robot == "create3" else ARM_DEFAULTS["speed"])
    assert sum(trial.success for trial in run_trials(policy.task, policy.act, "train", 6)) >= 5
