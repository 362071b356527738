"""What each episode holds: a function of the seed and the episode's number, and nothing else."""

from dataclasses import dataclass

import numpy as np

from maskgcrl.core.arrays import Bools
from maskgcrl.core.task import Split, Task


@dataclass(frozen=True)
class Episodes:
    task: Task
    seed: int
    split: Split = "train"
    evaluation: bool = False
    """Evaluation draws from a stream of its own, so that no seed repeats a training scene."""

    def target(self, episode: int) -> str:
        settings = self.task.settings
        practises = not self.evaluation and episode >= settings.practice_from
        listed = settings.targets + settings.practice * practises
        if listed and self.split == "train":
            return listed[episode % len(listed)]
        names = self.task.split(self.split)
        return names[self._rng(0, episode).integers(len(names))]

    def scene_rng(self, episode: int) -> np.random.Generator:
        return self._rng(1, episode)

    def variation_rng(self, episode: int) -> np.random.Generator:
        return self._rng(2, episode)

    def create_cell_rng(self, episode: int) -> np.random.Generator:
        return self._rng(3, episode)

    def _rng(self, purpose: int, episode: int) -> np.random.Generator:
        stream = (purpose, self.evaluation, self.split == "unseen", episode)
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=stream))


class EpisodeTimer:
    """Tells when episodes are out of time.

    With `lost_steps`, so is one whose target has been out of view for that many steps in a row.
    Learning uses it to spend no steps on a bare table.
    """

    def __init__(self, episode_steps: int, lost_steps: int, count: int = 1) -> None:
        self._episode_steps, self._lost_steps = episode_steps, lost_steps or np.inf
        self._steps, self._lost = np.zeros((2, count), int)

    def restart(self, robot: int) -> None:
        self._steps[robot] = self._lost[robot] = 0

    def __call__(self, first: Bools, visible: Bools) -> tuple[Bools, Bools]:
        """Count one instant of each robot; `first` marks the episodes that start with it.

        Returns which episodes are over, and which of those lost their target.
        """
        self._steps = (self._steps + 1) * ~first
        self._lost = (self._lost + 1) * ~(first | visible)
        lost = self._lost >= self._lost_steps
        return (self._steps >= self._episode_steps) | lost, lost


@dataclass(frozen=True)
class Outcome:
    """How one episode went."""

    episode: int
    target: str
    steps: int
    total_reward: float
    success: bool
