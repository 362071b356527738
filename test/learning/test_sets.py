from pathlib import Path

import numpy as np
import pytest
import torch

from maskgcrl.core.sorting import RULES
from maskgcrl.core.tray import HALF_TRAY_M
from maskgcrl.core.trays import Trays, observe
from maskgcrl.learning.policy import AnyPolicy
from maskgcrl.learning.sets import SetNetwork
from maskgcrl.learning.settings import NetworkSettings

CORNERS = np.array([(r, g, b) for r in (0.1, 0.9) for g in (0.1, 0.9) for b in (0.1, 0.9)])


@pytest.fixture(scope="module")
def policy():
    return AnyPolicy.load(Path("tray-sort"))


def random_trays(count, rule, rng, slots=None):
    """Fifty trays with `count` objects and zones, the first object held on half of them."""
    trays = Trays.empty(50, slots or count)
    trays.rule[:] = RULES.index(rule)
    trays.present[:, :count] = trays.wanted[:, :count] = trays.zone_present[:, :count] = True
    trays.held[25:, 0] = True
    trays.xy_m[:, :count] = rng.uniform(-0.4, 0.4, (50, count, 2))
    trays.size_m[:, :count] = rng.uniform(0.03, 0.2, (50, count, 2))
    trays.zone_xy_m[:, :count] = np.linspace((-0.48, -0.3), (0.48, -0.3), count)
    trays.zone_rgb[:, :count] = [rng.permutation(CORNERS)[:count] for _ in range(50)]
    trays.rgb[:, :count] = trays.zone_rgb[:, :count][:, ::-1] + rng.uniform(-0.1, 0.1, (count, 3))
    return trays


def actions(policy, trays):
    return policy.act({"state": observe(trays, policy.task.settings)})


@pytest.mark.parametrize("rule", RULES)
def test_neither_order_nor_empty_slots_change_an_action(policy, rule):
    rng = np.random.default_rng(0)
    trays, padded = (random_trays(5, rule, np.random.default_rng(1), slots) for slots in (5, 9))
    orders = {False: rng.permutation(9), True: rng.permutation(9)}
    for name, array in vars(padded).items():
        if name != "rule":
            array[:] = array[:, orders[name.startswith("zone")]]
    assert actions(policy, padded) == pytest.approx(actions(policy, trays), abs=1e-5)


@pytest.mark.parametrize("count", [1, 2, 8])
@pytest.mark.parametrize("rule", ["color", "size"])
def test_other_counts_sizes_and_colours_than_it_trained_on(policy, count, rule):
    trays = random_trays(count, rule, np.random.default_rng(count))
    chosen = actions(policy, trays)
    points = chosen[:, :2] * HALF_TRAY_M
    assert (chosen[:25, 3] > 0).all() and (chosen[25:, 3] < 0).all()
    assert np.linalg.norm(trays.xy_m - points[:, None], axis=2).min(axis=1)[:25].max() < 0.01
    areas = trays.size_m.prod(axis=2)
    right = (areas < areas[:, :1]).sum(axis=1) if rule == "size" else count - 1
    assert np.abs(trays.zone_xy_m[np.arange(50), right] - points)[25:].max() < 0.01


def test_the_exact_expectation_is_the_mean_of_the_actors_own_draws(policy):
    torch.manual_seed(0)
    network = SetNetwork(NetworkSettings(width=8))
    network.actor.heads.weight2.data[..., 0].normal_()
    critics = network.critics(1)
    state = observe(random_trays(3, "size", np.random.default_rng(0), 5), policy.task.settings)
    them = network.vector({"state": torch.from_numpy(state[-1:])}).expand(20_000, -1, -1)

    def value_of(action):
        return critics.forward(them, None, action)[0]

    with torch.no_grad():
        exact = network.actor.assess(them, None, torch.randn(20_000, 4), value_of)
        action, log_prob = network.actor.sample(them, None, torch.randn(20_000, 4))
        drawn = value_of(action), log_prob
    assert [(x - y).mean().item() for x, y in zip(drawn, exact, strict=True)] == pytest.approx(
        [0, 0], abs=0.04
    )
    assert (action[:, 1] < -0.4).all()
