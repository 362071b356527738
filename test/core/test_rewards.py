import math

import numpy as np
import pytest

from maskgcrl.core.rewards import Judge, mask_reward
from maskgcrl.core.task import make_task

BASE = {"task": "create3-navigate", "epsilon": 0.1, "central": 0.6}
"""A base's tool point is its camera, which keeps the sums short."""
EDGE_Y = 0.6 * math.tan(math.radians(65 / 2))
EDGE_X = EDGE_Y * 160 / 90


def eq_4(area):
    return 2 / (1 + math.exp(-10 * area)) - 1


def test_the_mask_reward_is_eq_4():
    areas = np.linspace(0, 1, 21)
    np.testing.assert_allclose(mask_reward(areas), [eq_4(area) for area in areas])


@pytest.mark.parametrize(
    ("reward", "expected"),
    [
        ("mask", [eq_4(0.02) - 1, eq_4(0.3) - 1 + 5]),
        ("distance", [-0.5, -0.05 + 5]),
        ("sparse", [0, 5]),
    ],
)
def test_a_steps_reward_far_away_and_on_success(reward, expected):
    judge = Judge(make_task(BASE | {"reward": reward}))
    verdict = judge(np.array([0.02, 0.3]), np.array([[0.3, 0, 0.4], [0, 0, 0.05]]))
    np.testing.assert_allclose(verdict.reward, expected)


@pytest.mark.parametrize(
    ("area", "target", "success"),
    [
        (0.1, (0, 0, 0.0999), True),
        (0.1, (0, 0, 0.1001), False),
        (0.1, (-0.0499 * EDGE_X, 0.0499 * EDGE_Y, 0.05), True),
        (0.1, (-0.0501 * EDGE_X, 0, 0.05), False),
        (0.1, (0, 0.0501 * EDGE_Y, 0.05), False),
        (0.1, (0, 0, -0.05), False),
        (0.0, (0, 0, 0.05), False),
        (0.1, (np.nan,) * 3, False),
    ],
)
def test_success_needs_the_target_near_central_and_seen(area, target, success):
    verdict = Judge(make_task(BASE))(np.array([area]), np.array([target]))
    assert verdict.success[0] == success and np.isfinite(verdict.reward[0])


def test_an_arms_distance_is_from_its_tool_point():
    # The UR10e's camera is 6 cm out and 1 cm forward, and its tool point 12.5 cm forward.
    verdict = Judge(make_task({"task": "ur10e-reach"}))(np.ones(1), np.array([[0, 0.06, 0.2]]))
    assert verdict.distance_m[0] == pytest.approx(0.2 - 0.115)
