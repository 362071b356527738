"""One robot's episodes, from instants to velocities and to what the learner is told."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from maskgcrl.core.arrays import Floats, Image, Mask
from maskgcrl.core.control.rest_rule import RestRule
from maskgcrl.core.episodes import EpisodeTimer, Outcome
from maskgcrl.core.observations import Observer
from maskgcrl.core.picking import Grasp
from maskgcrl.core.task import Task
from maskgcrl.learning.learner import Learner
from maskgcrl.learning.policy import Policy
from maskgcrl.learning.replay import Step

GAP_PERIODS = 2.25
"""Instants further apart than this are not one step."""


@dataclass(frozen=True)
class Instant:
    """Everything about one frame."""

    stamp_ns: int
    mask: Mask
    reward: float
    success: bool
    joints: Floats
    image: Image | None
    grasp: Grasp | None = None


class Pilot:
    """Acts with a learner, or with a fixed policy.

    A learner hears of a step only once `confirm` says that the robot ran undisturbed until then.
    """

    def __init__(self, task: Task, mind: Learner | Policy, lost_steps: int = 0) -> None:
        self.task, self.mind = task, mind
        self.grips = task.picks
        """Whether its instants need a grasp, and its commands end with one for the gripper."""
        self.sees = task.settings.image_shrink > 0
        """Whether its instants need an image."""
        self._observer = Observer(task)
        self._rest_rule, self._must_rest = RestRule(task), False
        self._timer = EpisodeTimer(task.settings.episode_steps, lost_steps)
        self._period_ns = round(task.settings.period * 1e9)
        self._unconfirmed: deque[tuple[int, Step | Outcome]] = deque()
        self._seen_ns = self._frame_ns = 0
        self.begin(0, "")

    def begin(self, episode: int, target: str) -> None:
        """Start an episode, dropping what is unconfirmed of the one before."""
        self._episode, self._target, self._steps, self._return = episode, target, 0, 0.0
        self._last_ns: int | None = None
        self._due_ns = 0
        self._action = np.zeros((1, len(self.task.action_names)), np.float32)
        self._command: Floats = np.zeros((1, len(self.task.command_names)))
        self._joints: Floats = self.task.robot.home[None]
        self._unconfirmed.clear()

    def retarget(self, target: str) -> None:
        """The masks are of another object from now on, and the outcome must say so."""
        self._target = target

    def interrupt(self) -> None:
        """The last action was cut short, so the next instant does not follow from it."""
        if self._last_ns is not None:
            self._last_ns = self._due_ns = -(10**12)

    def overrule(self, command: Floats) -> float:
        """The robot was given this velocity and not the pilot's, as by a script or in a recording.

        Returns its size as a fraction of the fastest that an action can ask for.
        """
        self._command, max_velocity = command[None], self.task.max_velocity
        action = self._observer.adapter.from_joint_velocity(self._command, self._joints)
        self._action = action.clip(-1, 1).astype(np.float32)
        joint_ratios = command[: len(max_velocity)] / max_velocity
        return float(max(np.abs(action).max(), np.abs(joint_ratios).max()))

    def is_due(self, stamp_ns: int) -> bool:
        """Whether this frame is the one nearest to the next period, from a faster camera."""
        self._frame_ns = min(stamp_ns - self._seen_ns, self._period_ns)
        self._seen_ns = stamp_ns
        return stamp_ns >= self._due_ns - self._frame_ns // 2

    def _observe(self, instant: Instant) -> bool:
        """Make this instant the `latest` step. Returns whether the episode is out of time."""
        starts = self._last_ns is None
        elapsed_ns = instant.stamp_ns - (self._last_ns or 0)
        first = starts or elapsed_ns > GAP_PERIODS * self._period_ns
        late_ns = 0 if first else min(instant.stamp_ns - self._due_ns, self._period_ns // 2)
        self._last_ns, self._due_ns = instant.stamp_ns, instant.stamp_ns - late_ns + self._period_ns
        grasp = instant.grasp if self.task.picks else None
        self._joints = instant.joints[None]
        observation = self._observer(
            *(np.array([first]), self._command, self._joints, [instant.mask]),
            images=[] if instant.image is None else [instant.image],
            periods=1.0 if first else elapsed_ns / self._period_ns,
            grasp=grasp,
        )
        reward, success = (0.0, False) if starts else (instant.reward, instant.success)
        self._steps, self._return = self._steps + (not starts), self._return + reward
        visible = bool(instant.mask.any() or (grasp and grasp.held[0]))
        is_start, has_target = np.array([starts]), np.array([visible])
        self._must_rest = bool(self._rest_rule.update(is_start, has_target)[0])
        over, lost = self._timer(is_start, has_target)
        facts = np.array([reward]), np.array([success]), np.array([first]), lost
        self.latest = Step(observation, self._action, *facts)
        return bool(over[0])

    def step(self, instant: Instant) -> Floats | Outcome:
        """The velocity to command, or how the episode ended."""
        over, success = self._observe(instant), bool(self.latest.success[0])
        self._unconfirmed.append((instant.stamp_ns, self.latest))
        if over or success:
            outcome = Outcome(self._episode, self._target, self._steps, self._return, success)
            self._unconfirmed.append((instant.stamp_ns, outcome))
            return outcome
        return self._act()

    def _act(self) -> Floats:
        if isinstance(self.mind, Policy) and self._must_rest:
            self._action = np.zeros_like(self._action)
        else:
            self._action = self.mind.act(self.latest.observation)
        self._command = self._observer.adapter.to_joint_velocity(self._action, self._joints)
        velocity: Floats = self._command[0]
        return velocity

    def confirm(self, stamp_ns: int) -> None:
        """Pass on the steps up to this stamp, and let the learner work."""
        while self._unconfirmed and self._unconfirmed[0][0] <= stamp_ns:
            _, news = self._unconfirmed.popleft()
            if not isinstance(self.mind, Policy):
                self.mind.add(news) if isinstance(news, Step) else self.mind.record(news)
        if not isinstance(self.mind, Policy):
            self.mind.learn()
