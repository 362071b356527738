"""A pilot that rides along with a recording: it sees what the robot saw, and moves nothing."""

import numpy as np

from maskgcrl.bags.frames import Episode, Frame
from maskgcrl.behaviours.choice import BEHAVIOURS, create_controller
from maskgcrl.behaviours.settings import BehaviourSettings
from maskgcrl.core.arrays import Floats, Mask, Observation
from maskgcrl.core.episodes import Outcome
from maskgcrl.core.task import Task
from maskgcrl.evaluation.offline.scoring import framing
from maskgcrl.learning.learner import Counters
from maskgcrl.learning.pilot import Instant, Pilot
from maskgcrl.learning.policy import Policy
from maskgcrl.learning.replay import Step


class _Passenger:
    """The mind of a pilot that has no policy."""

    def __init__(self, task: Task) -> None:
        self.counters, self._rest = Counters(), np.zeros((1, len(task.action_names)), np.float32)

    def act(self, observation: Observation) -> Floats:
        return self._rest

    def _ignore(self, news: Step | Outcome | None = None) -> None:
        """Steps are read off the pilot."""

    add = record = learn = close = _ignore


class Shadow:
    """The recorded action, and not the pilot's own, is what it observes as its last."""

    def __init__(
        self,
        task: Task,
        paired: bool,
        policy: Policy | None = None,
        behaviour: BehaviourSettings | None = None,
    ) -> None:
        """`paired` says that the recording tells which frames were steps."""
        self._task, self._paired = task, paired
        self.speed_ratio = 0.0
        """The last step's recorded command as a fraction of the fastest that an action gives."""
        if not (policy and behaviour and behaviour.behaviour in BEHAVIOURS):
            # The recording says where episodes end.
            task = task.copy_with(episode_steps=2**62)
        if policy and behaviour:
            self._pilot = create_controller(task, policy, behaviour)
        else:
            self._pilot = Pilot(task, policy or _Passenger(task))
        self._episode: Episode | None = None

    def interrupt(self) -> None:
        """The next step does not follow from the last."""
        self._pilot.interrupt()

    def step(self, frame: Frame, mask: Mask, reward: float) -> tuple[Step, Floats | None] | None:
        """If the frame is a step: what the pilot made of it, and the velocity that it asks for,
        unless its script has ended. `mask` shows the camera's whole view."""
        pilot = self._pilot
        if frame.episode is not self._episode:
            self._episode = frame.episode
            pilot.begin(0, frame.prompt)
        if pairing := frame.pieces.get("policy_pairing"):
            if pairing["first"]:
                pilot.interrupt()
        elif self._paired or not pilot.is_due(frame.stamp_ns):
            return None
        lacking = (pilot.sees and "image" not in frame.pieces) or (pilot.grips and not frame.grasp)
        if lacking or frame.joints is None:
            return None
        assert frame.camera
        view = framing(self._task.camera, frame.camera)
        image = view.image(frame.image) if pilot.sees else None
        answer = pilot.step(
            Instant(
                frame.stamp_ns, view.mask(mask), reward, False, frame.joints, image, frame.grasp
            )
        )
        pilot.confirm(frame.stamp_ns)
        self.speed_ratio = 0.0 if frame.velocity is None else pilot.overrule(frame.velocity)
        if isinstance(answer, Outcome):
            return pilot.latest, None
        return pilot.latest, answer[: len(self._task.command_names)]
