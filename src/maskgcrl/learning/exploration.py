"""How a robot acts while it learns."""

from collections.abc import Callable

import numpy as np

from maskgcrl.core.arrays import Floats, Observation
from maskgcrl.learning.plan import Plan

ActionSampler = Callable[[Observation, Floats], Floats]
"""A policy's actions for an observation and standard normal noise."""


class Explorer:
    """Samples the policy with noise that keeps its direction for a few steps.

    A robot with limited acceleration cannot follow white noise: it only trembles.
    """

    def __init__(self, plan: Plan, steps: int) -> None:
        self._rng = np.random.default_rng([plan.task.settings.seed, steps, 1])
        self._memory = plan.sac.noise_memory
        self._noise = self._rng.standard_normal((plan.sac.envs, len(plan.task.action_names)))
        # A policy that is being fine-tuned already does better than chance.
        self._random_steps = 0 if plan.start_from else plan.sac.warmup - plan.prefilled

    def act(self, sample_action: ActionSampler, observation: Observation, steps: int) -> Floats:
        fresh = self._rng.standard_normal(self._noise.shape)
        self._noise = self._memory * self._noise + (1 - self._memory**2) ** 0.5 * fresh
        if steps < self._random_steps:
            # This close fit to the normal distribution function makes the actions uniform.
            uniform: Floats = np.tanh(0.851 * self._noise).astype(np.float32)
            return uniform
        return sample_action(observation, self._noise)
