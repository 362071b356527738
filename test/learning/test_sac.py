import numpy as np
import pytest
import torch
from peers.gpu import DEVICES, requires_gpu
from torch.distributions import Normal, TanhTransform, TransformedDistribution

from maskgcrl.learning import compute
from maskgcrl.learning.plan import make_plan
from maskgcrl.learning.policy import Policy, act
from maskgcrl.learning.replay import Replay, Step
from maskgcrl.learning.sac import Sac


def test_the_paper_agent_has_the_papers_network_and_figures():
    plan = make_plan({"agent": "paper", "device": "cpu"})
    sac = Sac(Policy(plan.task, plan.network), plan.sac)
    convolutions = [m for m in sac.network.modules() if isinstance(m, torch.nn.Conv2d)]
    assert [(*m.weight.shape[:3], m.stride[0], m.padding[0]) for m in convolutions] == [
        (32, 12, 5, 2, 0),
        (32, 32, 5, 2, 0),
        (64, 32, 3, 2, 0),
        (64, 64, 3, 2, 0),
    ]
    assert sac.critics.heads.weight0.shape == (5, 128 + 14 + 7, 1024)
    assert sac.critics.heads.weight1.shape == (5, 1024, 1024)
    assert sac.network.actor.heads.weight0.shape == (1, 128 + 14, 1024)
    expected = {"learning_rate": 1e-4, "batch": 256, "gradient_norm": 1, "discount": 0.99}
    expected |= {"target_rate": 0.005, "updates_per_step": 1, "temperature": 0.1, "entropy": -0.5}
    expected |= {"weight_limit": 2 * 2**0.5, "shift": 4, "replay": 300_000, "warmup": 5000}
    assert {key: getattr(plan.sac, key) for key in expected} == pytest.approx(expected)


def test_log_probabilities_are_those_of_a_squashed_normal():
    plan = make_plan({"action": "joints"})
    actor, vector = Policy(plan.task, plan.network).network.actor, torch.randn(64, 39)
    action, log_prob = actor.sample(vector, None, torch.randn(64, 7).clamp(-2, 2))
    mean, log_std = actor.forward(vector, None)
    squashed = TransformedDistribution(Normal(mean, log_std.exp()), TanhTransform())
    torch.testing.assert_close(log_prob, squashed.log_prob(action).sum(1), atol=1e-3, rtol=0)


def make_learner_with_random_replay(**settings):
    """A narrow paper agent, and a function that samples batches of noise for it."""
    small = {"image_height": 40, "image_width": 48, "width": 32, "batch": 16, "replay": 1000}
    plan = make_plan({"agent": "paper", "compilation": "never", **small, **settings})
    policy, rng = Policy(plan.task, plan.network), np.random.default_rng(0)
    replay, no = Replay(policy.layouts, policy.actions, plan.sac), np.array([False])
    for index in range(50):
        observation = {
            key: rng.integers(256 if key == "image" else 2, size=(1, *x.shape)).astype(x.dtype)
            for key, x in policy.layouts.items()
        }
        action = rng.uniform(-1, 1, (1, policy.actions))
        replay.add(Step(observation, action, rng.random(1), no, np.array([index == 0]), no))
    return Sac(policy, plan.sac), lambda: replay.sample(plan.sac.batch, rng)


@pytest.mark.parametrize("device", DEVICES)
def test_outputs_and_targets_keep_float32_resolution_under_mixed_precision(device):
    """bfloat16 would round -100.1 to -100, in the critics' output or in the target."""
    settings = {"precision": "bfloat16", "entropy_in_value": False, "learning_rate": 1e-9}
    sac, sample_batch = make_learner_with_random_replay(device=device, **settings)
    sac.critics.heads.weight2.data.zero_()
    sac.critics.heads.bias2.data.fill_(-100.1)
    state = sac.state()
    state["targets"].copy_(state["critics"])
    batch = sample_batch()
    sac.update(batch)
    expected = np.mean((batch.reward + (batch.discount - 1.0) * -100.1) ** 2)
    assert sac.losses["critic_loss"].item() == pytest.approx(expected, rel=1e-4)

    heads = sac.network.actor.heads
    heads.weight2.data.zero_()
    heads.bias2.data.fill_(1.001)
    with torch.autocast(device, torch.bfloat16):
        outputs = heads.forward(torch.ones(1, heads.weight0.shape[1], device=device))
    assert outputs.flatten().tolist() == pytest.approx([1.001] * 14, abs=1e-6)


@requires_gpu
@pytest.mark.parametrize(
    "settings",
    [{}, {"actor_every": 3, "entropy_drop": 2, "cooling_updates": 9}, {"compilation": "always"}],
)
def test_captured_updates_match_the_cpu(settings):
    """Each graph is replayed several times, with other batches and scalars."""
    changes, losses = [], []
    for overrides in ({"device": "cpu", "compilation": "never"}, {"device": "cuda"}):
        options = settings | overrides | {"precision": "float32", "averaging": 0.9}
        sac, sample_batch = make_learner_with_random_replay(**options)
        initial = {name: tensor.clone() for name, tensor in sac.state().items()}
        with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            for _ in range(18):
                sac.update(sample_batch())
        changes.append({name: (x - initial[name]).cpu() for name, x in sac.state().items()})
        losses.append({name: loss.item() for name, loss in sac.losses.items()})
    assert losses[1] == pytest.approx(losses[0], rel=0.01)
    for name, expected in changes[0].items():
        assert (changes[1][name] - expected).norm() < 0.05 * expected.norm(), name


@pytest.mark.parametrize(
    ("device", "precision"),
    [("cpu", "float32"), ("cpu", "auto"), pytest.param("cuda", "auto", marks=requires_gpu)],
)
def test_the_paper_agent_learns_from_its_mask_channel_alone(device, precision):
    """One-step episodes that pay for turning towards the side of the image that the mask is on."""
    small = {"image_height": 40, "image_width": 40, "width": 64, "batch": 32, "learning_rate": 1e-3}
    small |= {"compilation": "never"}
    plan = make_plan({"agent": "paper", "device": device, "precision": precision, **small})
    compute.use_threads(1)
    policy, rng = Policy(plan.task, plan.network), np.random.default_rng(0)
    sac, replay = (
        Sac(policy, plan.sac),
        Replay(policy.layouts, 7, plan.sac.model_copy(update={"replay": 2000})),
    )

    def seeing(side):
        image = np.zeros((1, 12, 40, 40), np.uint8)
        image[:, 3::4, 14:26, 14 + 10 * side : 26 + 10 * side] = 255
        return {"state": np.zeros((1, 14), np.float32), "image": image}

    yes, no = np.array([True]), np.array([False])
    for side in rng.choice([-1, 1], 300):
        action = rng.uniform(-1, 1, (1, 7))
        replay.add(Step(seeing(side), action, np.zeros(1), no, yes, no))
        replay.add(Step(seeing(side), action, side * action[:, 0], yes, no, no))
    for _ in range(200):
        sac.update(replay.sample(32, rng))
    assert act(sac.average, seeing(1), None)[0, 0] > 0.5
    assert act(sac.average, seeing(-1), None)[0, 0] < -0.5


def test_a_processor_without_bfloat16_computes_in_float32(monkeypatch):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    settings = make_plan({"agent": "paper"}).sac
    assert compute.choose_dtype(settings, torch.device("cpu"), 1024, True) == torch.float32


def test_a_motion_cost_stills_the_joints_and_leaves_the_gripper_to_the_critics():
    """Every axis pays for a positive action alike."""
    given = {"task": "ur10e-pick", "envs": 1, "width": 32, "batch": 64, "learning_rate": 0.01}
    plan = make_plan(given | {"motion_cost": 5, "replay": 1000, "return_steps": 1})
    policy, rng = Policy(plan.task, plan.network), np.random.default_rng(0)
    sac, replay = Sac(policy, plan.sac), Replay(policy.layouts, 7, plan.sac)
    seen = {key: np.zeros((1, *layout.shape), np.float32) for key, layout in policy.layouts.items()}
    yes, no = np.array([True]), np.array([False])
    for action in rng.uniform(-1, 1, (300, 1, 7)).astype(np.float32):
        replay.add(Step(seen, action, np.zeros(1), no, yes, no))
        replay.add(Step(seen, action, action.sum(axis=1), yes, no, no))
    for _ in range(300):
        sac.update(replay.sample(64, rng))
    *joints, gripper = act(sac.network, seen, None)[0]
    assert np.abs(joints).max() < 0.25 and gripper > 0.8
