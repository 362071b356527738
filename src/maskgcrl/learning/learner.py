"""A learning run: SAC, its replay, its schedule and its folder."""

import time
from dataclasses import asdict, dataclass
from functools import partial
from typing import Protocol

import numpy as np
import torch

from maskgcrl.core.arrays import Floats, Observation
from maskgcrl.core.episodes import Outcome
from maskgcrl.core.errors import UserError
from maskgcrl.core.stored import POLICY_FILE
from maskgcrl.learning.checkpoints import Checkpoints
from maskgcrl.learning.compute import use_threads
from maskgcrl.learning.cuda_actor import CudaActor
from maskgcrl.learning.exploration import ActionSampler, Explorer
from maskgcrl.learning.networks import PolicyNetwork
from maskgcrl.learning.plan import Plan
from maskgcrl.learning.policy import AnyPolicy, act, weights_of
from maskgcrl.learning.replay import Replay, Step
from maskgcrl.learning.run_folder import RunFolder
from maskgcrl.learning.sac import Sac

# Without pixels, drawing one batch costs as much as drawing several.
_VECTOR_UPDATES_A_DRAW = 8
_LOG_EVERY_UPDATES = 200


@dataclass
class Counters:
    steps: int = 0
    episodes: int = 0
    next_episode: int = 0
    seconds: float = 0.0

    def count(self, step: Step) -> None:
        self.steps += int((~step.first).sum())

    def record(self, outcome: Outcome) -> None:
        self.episodes += 1
        self.next_episode = max(self.next_episode, outcome.episode + 1)


def starting_policy(plan: Plan) -> AnyPolicy:
    policy = AnyPolicy(plan.task, plan.network)
    if plan.start_from and not plan.resume:
        policy.set_weights(weights_of(AnyPolicy.load(plan.start_from).network))
    return policy


def diverged(plan: Plan, steps: int) -> UserError:
    return UserError(
        f"Learning gave a NaN at step {steps}. The last good checkpoint in {plan.folder} is "
        "intact: resume it with a smaller learning_rate."
    )


class Learner(Protocol):
    """What the loop that drives the robots sees of learning."""

    counters: Counters

    def act(self, observation: Observation) -> Floats:
        """Exploring actions."""
        ...

    def add(self, step: Step) -> None: ...

    def record(self, outcome: Outcome) -> None: ...

    def learn(self) -> None:
        """Do, or collect, the updates that are due. Call it once the action is on its way."""
        ...

    def close(self) -> None:
        """Save the run."""
        ...


class LocalLearner:
    """Learns in the caller's thread, so that a seed fixes the whole run."""

    def __init__(self, plan: Plan) -> None:
        self.plan, settings = plan, plan.sac
        use_threads(settings.threads)
        self.policy = starting_policy(plan)
        self.replay = Replay(self.policy.layouts, self.policy.actions, settings, plan.prefilled)
        self.sac = Sac(self.policy, settings, trained_actor=plan.start_from is not None)
        self.counters = Counters()
        self._folder = RunFolder(plan)
        self._checkpoints = Checkpoints(plan.folder)
        if plan.resume:
            header, arrays = self._checkpoints.load(self.replay)
            self.sac.restore({k: torch.from_numpy(x) for k, x in arrays.items()}, header["updates"])
            self.counters = Counters(**header["counters"])
        self._folder.open(self.counters.steps, self.counters.episodes)
        self._rng = np.random.default_rng([plan.task.settings.seed, self.counters.steps])
        self._explorer = Explorer(plan, self.counters.steps)
        self._draw = 1 if "image" in self.policy.layouts else _VECTOR_UPDATES_A_DRAW
        self._sample_action: ActionSampler = partial(act, self.sac.network)
        if self.sac.device.type == "cuda" and isinstance(self.sac.network, PolicyNetwork):
            self._sample_action = CudaActor(self.sac.network, self.sac.device).sample_action
        self._started = time.monotonic() - self.counters.seconds
        self._diverged = False
        self.save()

    def act(self, observation: Observation) -> Floats:
        action = self._explorer.act(self._sample_action, observation, self.counters.steps)
        self.require_finite(bool(np.isfinite(action).all()))
        return action

    def add(self, step: Step) -> None:
        self.replay.add(step)
        self.counters.count(step)

    def record(self, outcome: Outcome) -> None:
        self.counters.record(outcome)
        self._folder.add_episode(outcome, self.counters.steps, time.monotonic() - self._started)

    def updates_due(self) -> int:
        """In whole draws."""
        earned = self.plan.updates_earned(self.counters.steps)
        return max(earned - self.sac.updates, 0) // self._draw * self._draw

    def learn(self, draws: int | None = None) -> None:
        """`draws` limits how many of the updates that are due are done now."""
        for _ in range(self.updates_due() // self._draw)[:draws]:
            self.sac.update(self.replay.sample(self._draw * self.plan.sac.batch, self._rng))
            if self.sac.updates % _LOG_EVERY_UPDATES < self._draw:
                self._log_metrics()
        due = time.monotonic() - self._saved > self.plan.sac.checkpoint_seconds
        if not self._checkpoints.busy() and due:
            self.save()

    def _log_metrics(self) -> None:
        """Reading a loss waits for the GPU, so the losses are checked for NaN only here."""
        tensors = self.sac.losses | {"temperature": self.sac.temperature}
        metrics = {f"sac/{name}": tensor.item() for name, tensor in tensors.items()}
        self.require_finite(bool(np.isfinite(sum(metrics.values()))))
        self._folder.log(self.counters.steps, metrics)
        self._folder.flush()

    def require_finite(self, finite: bool) -> None:
        if not finite:
            self._diverged = True
            raise diverged(self.plan, self.counters.steps)

    def save(self) -> None:
        self.require_finite(self.sac.is_finite())
        self._saved = time.monotonic()
        self.counters.seconds = self._saved - self._started
        self._folder.flush()
        header = {"plan": self.plan.portable(), "counters": asdict(self.counters)}
        arrays = {name: tensor.cpu().numpy().copy() for name, tensor in self.sac.state().items()}
        weights, steps = weights_of(self.sac.average), self.counters.steps
        self._checkpoints.save(
            *(header | {"updates": self.sac.updates}, arrays, self.replay),
            first=lambda: self.policy.save(self.plan.folder / POLICY_FILE, steps, weights),
        )

    def close(self) -> None:
        try:
            if not self._diverged:
                self.save()
            self._checkpoints.wait()
        finally:
            self._folder.close()
