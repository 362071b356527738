"""The episode sequence that the graphs, `eval` and sorting share. It has no ROS dependency."""

from collections.abc import Callable, Generator, Iterator

from maskgcrl.behaviours.connection import EpisodeAborted, EpisodeRequest, RobotConnection
from maskgcrl.behaviours.put_back import PutBack
from maskgcrl.core.episodes import Outcome
from maskgcrl.learning.pilot import Instant, Pilot


class BehaviourExecutor:
    """Runs one episode at a time: set the prompt, empty the gripper, go to the start, then act."""

    def __init__(
        self, controller: Pilot, robot: RobotConnection, first_mask_timeout_s: float = 0.0
    ) -> None:
        """For up to `first_mask_timeout_s`, leading frames with an empty mask are not steps."""
        self.controller = controller
        """The controller that receives the frames; `PutBack` while the gripper is emptied."""
        self.outcome: Outcome | None = None
        """The last episode's; None while it runs, and if it was aborted or cancelled."""
        self._robot = robot
        self._first_mask_timeout_ns = round(first_mask_timeout_s * 1e9)
        self._sequence: Iterator[bool] = iter(())
        self._is_cancelled = False

    def submit(self, request: EpisodeRequest) -> None:
        """Cancel any running episode, and select the one that `step` advances."""
        self.cancel()
        self.outcome = None
        self._sequence = self._run_sequence(request)

    def step(self) -> bool:
        """Process at most one frame. Returns False once the episode has ended."""
        return next(self._sequence, False)

    def cancel(self) -> None:
        """End the running episode with the robot at rest, after completing any `PutBack`."""
        self._is_cancelled = True
        while self.step():
            pass
        self._is_cancelled = False

    def run_episode(
        self, request: EpisodeRequest, should_cancel: Callable[[], bool] = lambda: False
    ) -> Outcome | None:
        """Submit `request` and step to its end, polling `should_cancel` between frames."""
        self.submit(request)
        while self.step():
            if should_cancel():
                self.cancel()
        return self.outcome

    def _run_sequence(self, request: EpisodeRequest) -> Iterator[bool]:
        if self._is_cancelled:
            return
        robot = self._robot
        robot.open_episode(request)
        try:
            self.controller.begin(request.episode, request.target)
            yield from self._empty_gripper()
            if not self._is_cancelled:
                self.outcome = yield from self._run_from_start(request)
        except EpisodeAborted:
            self.outcome = None
        finally:
            robot.close_episode()
        robot.report_end(request, self.outcome)

    def _empty_gripper(self) -> Iterator[bool]:
        """Return the object that the previous episode left in the gripper to its grasp pose."""
        if not (grasp := self._robot.get_persistent_grasp()):
            return
        controller = self.controller
        self.controller = PutBack(controller, grasp.taken_at)
        try:
            self._robot.start_in_place()
            while not self._answer_frame(self._robot.receive_frame()):
                yield True
            self._robot.stop_motion()
        finally:
            self.controller = controller

    def _run_from_start(self, request: EpisodeRequest) -> Generator[bool, None, Outcome | None]:
        robot = self._robot
        start_ns = robot.start_in_place() if request.same_scene else robot.move_to_start(request)
        robot.report_start(request, start_ns)
        mask_deadline_ns = start_ns + self._first_mask_timeout_ns
        outcome = None
        while not (outcome or self._is_cancelled):
            frame = robot.receive_frame()
            if frame.stamp_ns < mask_deadline_ns and not frame.mask.any():
                robot.skip_frame(frame)
            else:
                mask_deadline_ns = 0
                outcome = self._answer_frame(frame)
            if not outcome:
                yield True
        self.controller.confirm(robot.stop_motion())
        return outcome

    def _answer_frame(self, frame: Instant) -> Outcome | None:
        response = self.controller.step(frame)
        if isinstance(response, Outcome):
            self.controller.confirm(self._robot.answer_frame(frame, None))
            return response
        self.controller.confirm(self._robot.answer_frame(frame, response))
        return None
