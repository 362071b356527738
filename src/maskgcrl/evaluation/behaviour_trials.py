"""Trials of a deployed behaviour, one robot at a time."""

from dataclasses import asdict, replace

from maskgcrl.behaviours.checks import GRASPING_BEHAVIOURS
from maskgcrl.behaviours.choice import create_controller
from maskgcrl.behaviours.connection import EpisodeRequest
from maskgcrl.behaviours.settings import BehaviourSettings
from maskgcrl.core.arrays import Floats, Observation
from maskgcrl.core.episodes import Episodes, Outcome
from maskgcrl.core.robots import Arm
from maskgcrl.core.task import Split, Task
from maskgcrl.evaluation.lock_step import LockStepSimulation
from maskgcrl.evaluation.rollouts import Act
from maskgcrl.evaluation.trial_scoring import score_trial
from maskgcrl.learning.policy import Policy
from maskgcrl.sim.scenes import make_scenes
from maskgcrl.sim.settings import WorldSettings


def can_search(task: Task) -> bool:
    """Whether a graph could deploy `task` on an arm: with the mask goal, and not randomised."""
    settings = task.settings
    is_randomised = bool(settings.randomise or settings.photos)
    return isinstance(task.robot, Arm) and settings.goal == "mask" and not is_randomised


class _FunctionPolicy(Policy):
    """An `Act` as a controller's fixed policy."""

    def __init__(self, task: Task, act: Act) -> None:
        self.task, self._act = task, act

    def act(self, observation: Observation, noise: Floats | None = None) -> Floats:
        return self._act(observation)


class TrialRunner:
    """Runs the episodes of a `_deploy` graph with true masks, in lock-step and without ROS."""

    def __init__(
        self, task: Task, act: Act, settings: BehaviourSettings, world: WorldSettings, split: Split
    ) -> None:
        scene = make_scenes(task, graspable=settings.behaviour in GRASPING_BEHAVIOURS)[0]
        controller = create_controller(task, _FunctionPolicy(task, act), settings)
        self.simulation = LockStepSimulation(scene, world, split)
        self.executor = self.simulation.create_executor(controller)
        self._settings = settings
        self._episodes = Episodes(task, task.settings.seed, split, evaluation=True)

    def create_request(self, episode: int, target: str = "") -> EpisodeRequest:
        return EpisodeRequest(episode, target or self._episodes.target(episode))

    def needs_search(self, episode: int, target: str = "") -> bool:
        """Whether the episode's first mask is empty."""
        self.simulation.move_to_start(self.create_request(episode, target))
        return not self.simulation.receive_frame().mask.any()

    def run_trial(self, episode: int, target: str = "") -> Outcome:
        """A `ScoredTrial`, except for `task`, whose success the simulator has already decided."""
        outcome = self.executor.run_episode(self.create_request(episode, target))
        assert outcome
        task, referee = self.simulation.task, self.simulation.stage.referee
        outcome = replace(outcome, target=task.object_named(outcome.target))
        if self._settings.behaviour == "task":
            return outcome
        assert referee
        return score_trial(task, self._settings, asdict(outcome), referee.score())
