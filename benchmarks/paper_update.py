"""Updates a second of the paper agent and of Stable-Baselines3's SAC, sampling included.

Both have the same network, batch and device: a GPU if there is one, and otherwise all cores.
"""

import argparse
import json
import statistics
import time
from collections.abc import Callable
from itertools import islice
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3 import SAC
from stable_baselines3.common.logger import configure
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

from maskgcrl.core.observations import Layout, layouts
from maskgcrl.evaluation.environments import make, vector_env
from maskgcrl.evaluation.rollouts import rollout
from maskgcrl.learning.compute import use_threads
from maskgcrl.learning.encoders import DESIGNS, Encoder
from maskgcrl.learning.plan import make_plan
from maskgcrl.learning.policy import Policy
from maskgcrl.learning.replay import Replay, replay_bytes
from maskgcrl.learning.sac import Sac

HAS_GPU = torch.cuda.is_available()
# On a GPU, replay must be several times larger than the cache.
REPLAY_STEPS = 3000 if HAS_GPU else 600
WARMUP_UPDATES = 5 if HAS_GPU else 1
WINDOW_COUNT, WINDOW_S = 5, 0.5
VARIANTS = {
    "maskgcrl": {},
    "maskgcrl_uncompiled": {"compilation": "never"},
    "maskgcrl_uncompiled_float32": {"compilation": "never", "precision": "float32"},
}


class PaperFeatures(BaseFeaturesExtractor):
    """The same convolutions and latent, fed as Stable-Baselines3 feeds its own."""

    def __init__(self, space: spaces.Dict) -> None:
        super().__init__(space, 128 + space["state"].shape[0])
        encoder = Encoder(DESIGNS["paper"], {"image": Layout(space["image"].shape, np.uint8)})
        latent = torch.nn.Linear(encoder.size, 128), torch.nn.LayerNorm(128), torch.nn.Tanh()
        self.layers = torch.nn.Sequential(encoder.layers, torch.nn.Flatten(), *latent)

    def forward(self, observation: dict[str, torch.Tensor]) -> torch.Tensor:
        image = observation["image"].contiguous(memory_format=torch.channels_last)
        return torch.cat([observation["state"], self.layers(image - 0.5)], dim=1)


def read_clock() -> float:
    """Seconds, once all queued work is done."""
    if HAS_GPU:
        torch.cuda.synchronize()
    return time.perf_counter()


def measure_rate(update: Callable[[], object]) -> dict[str, float]:
    """The median, lowest and highest rate over the windows, and the time of the warm-up."""
    start = read_clock()
    for _ in range(WARMUP_UPDATES):
        update()
    warmup_s, rates = read_clock() - start, []
    for _ in range(WINDOW_COUNT):
        start, update_count = read_clock(), 0
        while time.perf_counter() - start < WINDOW_S:
            update()
            update_count += 1
        rates.append(update_count / (read_clock() - start))
    metrics = {"updates_per_s": statistics.median(rates), "min": min(rates), "max": max(rates)}
    return {name: round(x, 2) for name, x in (metrics | {"warmup_s": warmup_s}).items()}


def measure_maskgcrl(overrides: dict[str, Any]) -> dict[str, float]:
    plan = make_plan({"agent": "paper", **overrides} | ({} if HAS_GPU else {"steps": REPLAY_STEPS}))
    policy, rng = Policy(plan.task, plan.network), np.random.default_rng(0)
    sac, replay = Sac(policy, plan.sac), Replay(policy.layouts, policy.actions, plan.sac)
    steps = rollout(vector_env(plan.task, 1), lambda _: rng.uniform(-1, 1, (1, policy.actions)))
    for step, _ in islice(steps, REPLAY_STEPS):
        replay.add(step)
    return measure_rate(lambda: sac.update(replay.sample(plan.sac.batch, rng)))


def measure_sb3() -> dict[str, float]:
    torch.backends.cudnn.benchmark = True
    network = {"features_extractor_class": PaperFeatures, "share_features_extractor": True}
    network |= {"net_arch": [1024, 1024], "n_critics": 5}
    options = {"buffer_size": REPLAY_STEPS, "learning_starts": REPLAY_STEPS}
    model = SAC("MultiInputPolicy", make(agent="paper"), policy_kwargs=network, **options)
    model.learn(REPLAY_STEPS).set_logger(configure(format_strings=[]))
    return measure_rate(lambda: model.train(1, batch_size=256))


def main() -> None:
    names = [*VARIANTS, "sb3_sac"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--learners", nargs="+", choices=names, default=names)
    learners = parser.parse_args().learners
    use_threads(0)
    replay_gb = replay_bytes(layouts(make_plan({"agent": "paper"}).task), 7, 300_000) / 1e9
    device_name = torch.cuda.get_device_name() if HAS_GPU else "cpu"
    print(json.dumps({"device": device_name, "replay_gb": round(replay_gb, 2)}))
    for name in learners:
        metrics = measure_maskgcrl(VARIANTS[name]) if name in VARIANTS else measure_sb3()
        print(json.dumps({"learner": name, **metrics}), flush=True)


if __name__ == "__main__":
    main()
