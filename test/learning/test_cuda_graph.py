import numpy as np
import pytest
import torch
from peers.gpu import requires_gpu

from maskgcrl.learning.cuda_actor import CudaActor
from maskgcrl.learning.cuda_graph import GraphRunner
from maskgcrl.learning.plan import make_plan
from maskgcrl.learning.policy import Policy

pytestmark = requires_gpu


def test_graph_replays_each_call_once_with_its_own_inputs_and_variant():
    python_calls = []

    def accumulate(inputs, sign):
        python_calls.append(sign)
        inputs["total"].add_(sign * inputs["weights"] * inputs["counts"])
        return {"total": inputs["total"].clone()}

    runner = GraphRunner(accumulate, torch.device("cuda"))
    total, expected, rng = torch.zeros(3, device="cuda"), np.zeros(3), np.random.default_rng(0)
    for sign in [1, -1] * 20:
        arrays = {"weights": rng.random(3, np.float32), "counts": rng.integers(9, size=3)}
        outputs = runner.run(arrays, {"total": total}, sign)
        expected += sign * arrays["weights"] * arrays["counts"]
    assert outputs["total"].tolist() == pytest.approx(expected, abs=1e-4)
    assert len(python_calls) == 6

    replacement = torch.zeros(3, device="cuda")
    runner.run(arrays, {"total": replacement}, 1)
    assert replacement.tolist() == pytest.approx(arrays["weights"] * arrays["counts"])


def test_cuda_actor_matches_the_policy_as_its_weights_change():
    plan = make_plan({"agent": "rgb-mask"})
    policy, rng = Policy(plan.task, plan.network), np.random.default_rng(0)
    actor = CudaActor(policy.network.cuda(), torch.device("cuda"))
    for _ in range(6):
        policy.network.actor.heads.weight2.normal_(std=0.05)
        torch.cuda.synchronize()
        observation = {
            key: rng.integers(255 if key == "image" else 2, size=(2, *x.shape)).astype(x.dtype)
            for key, x in policy.layouts.items()
        }
        noise = rng.standard_normal((2, policy.actions))
        expected = policy.act(observation, noise)
        np.testing.assert_allclose(actor.sample_action(observation, noise), expected, atol=2e-3)
