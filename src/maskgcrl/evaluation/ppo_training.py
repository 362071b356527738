"""A PPO run in the simulator, with the run folder and the policy file of any other."""

import math
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict
from typing import Any

import numpy as np
import psutil
import torch
from gymnasium import spaces

from maskgcrl.core import runs, stored
from maskgcrl.core.arrays import Array
from maskgcrl.core.errors import UserError
from maskgcrl.core.progress import Progress
from maskgcrl.evaluation.environments import vector_env
from maskgcrl.evaluation.sb3_env import Sb3Env
from maskgcrl.learning.compute import use_threads
from maskgcrl.learning.learner import Counters, diverged, starting_policy
from maskgcrl.learning.plan import Plan
from maskgcrl.learning.ppo import make_ppo, restore, state_of
from maskgcrl.learning.run_folder import RunFolder

_SATURATED = 5.0


class _Squashing(Sb3Env):
    """A policy's action is the tanh of its network's output."""

    def step_async(self, actions: Array) -> None:
        super().step_async(np.tanh(actions))


class PpoRun:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._checkpoint = plan, plan.folder / runs.CHECKPOINT_FILE
        use_threads(plan.sac.threads)
        self._policy, self._counters = starting_policy(plan), Counters()
        self._check_memory()
        batch = vector_env(plan.robot_task, plan.sac.envs, lost_steps=plan.sac.lost_steps)
        env = _Squashing(batch)
        env.action_space = spaces.Box(-_SATURATED, _SATURATED, env.action_space.shape)
        self._model = make_ppo(plan, self._policy, env)
        self._folder = RunFolder(plan)
        if plan.resume:
            header, arrays = stored.read(self._checkpoint, "checkpoint")
            restore(self._model, {name: torch.from_numpy(x) for name, x in arrays.items()})
            self._counters = Counters(**header["counters"])
        self._model.num_timesteps = self._counters.steps
        batch.next_episode = self._counters.next_episode
        self._folder.open(self._counters.steps, self._counters.episodes)
        self._started = time.monotonic() - self._counters.seconds

    def _check_memory(self) -> None:
        assert self._plan.ppo
        parts = self._policy.layouts.values()
        step = sum(math.prod(part.shape) * np.dtype(part.dtype).itemsize for part in parts)
        # Stable-Baselines3 copies a rollout when it learns from it.
        needed = 2 * step * self._plan.ppo.rollout * self._plan.sac.envs
        if needed > (free := psutil.virtual_memory().available):
            raise UserError(
                f"A rollout needs {needed / 1e9:.1f} GB and {free / 1e9:.1f} GB of memory is "
                "free. Set a smaller `rollout`."
            )

    def learn(self, should_stop: Callable[[], bool]) -> int:
        """Learn to the end of the rollout that holds the last step, and return the steps done."""
        counters, settings = self._counters, self._plan.sac

        def on_step(variables: dict[str, Any], _: object) -> bool:
            counters.steps = self._model.num_timesteps
            for outcome in (info["outcome"] for info in variables["infos"] if info):
                counters.record(outcome)
                self._folder.add_episode(outcome, counters.steps, time.monotonic() - self._started)
                progress.episode(outcome.success)
            progress.show(counters.steps)
            if time.monotonic() - self._saved > settings.checkpoint_seconds:
                self._save()
            return not should_stop()

        with (
            closing(self._folder),
            Progress("Learning", "steps", settings.steps, counters.steps) as progress,
        ):
            self._save()
            try:
                left = settings.steps - counters.steps
                self._model.learn(left, callback=on_step, reset_num_timesteps=False)
            finally:
                self._save()
        return counters.steps

    def _save(self) -> None:
        arrays = {name: x.cpu().numpy().copy() for name, x in state_of(self._model).items()}
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise diverged(self._plan, self._counters.steps)
        self._saved = time.monotonic()
        self._counters.seconds = self._saved - self._started
        self._folder.flush()
        self._policy.save(self._plan.folder / stored.POLICY_FILE, self._counters.steps)
        self._checkpoint.parent.mkdir(exist_ok=True)
        header = {"plan": self._plan.portable(), "counters": asdict(self._counters)}
        stored.write(self._checkpoint, "checkpoint", header, arrays)
