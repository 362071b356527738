"""The interface between the episode sequence and a robot: a ROS graph, or the simulator alone."""

from dataclasses import dataclass
from typing import Protocol

from maskgcrl.core.arrays import Floats
from maskgcrl.core.episodes import Outcome
from maskgcrl.core.feeling import Feeler
from maskgcrl.learning.pilot import Instant


@dataclass(frozen=True)
class EpisodeRequest:
    episode: int
    target: str
    same_scene: bool = False
    """Start from the current pose and scene. The controller is then responsible for homing."""


class EpisodeAborted(Exception):
    """The driver stopped, or another client started homing, so the episode has no outcome."""


class RobotConnection(Protocol):
    """Between `open_episode` and `close_episode`, a blocking method may raise `EpisodeAborted`."""

    def open_episode(self, request: EpisodeRequest) -> None:
        """Set the prompt, and block until the detector, the camera and the driver are ready."""

    def get_persistent_grasp(self) -> Feeler | None:
        """The gripper's grasp estimator, if `move_to_start` would not empty the gripper."""

    def start_in_place(self) -> int:
        """Accept frames from now on, without moving. Returns the earliest accepted stamp in ns."""

    def move_to_start(self, request: EpisodeRequest) -> int:
        """Home the robot or reset the scene. Returns the earliest accepted stamp in ns."""

    def report_start(self, request: EpisodeRequest, start_ns: int) -> None:
        """Mark the start of the episode, after any homing."""

    def receive_frame(self) -> Instant:
        """Block until a frame is due, and return the newest."""

    def skip_frame(self, frame: Instant) -> None:
        """Answer a frame that is not a step of the episode with zero velocity."""

    def answer_frame(self, frame: Instant, command: Floats | None) -> int:
        """Send a step's `command`, which is None on the last step.

        Returns the stamp in ns up to which the robot is known to have run undisturbed.
        """

    def stop_motion(self) -> int:
        """Command zero velocity, and wait for the driver to confirm every frame received.

        Returns the last frame's stamp in ns.
        """

    def close_episode(self) -> None:
        """Leave the robot at rest. Called however the episode ends, after an error too."""

    def report_end(self, request: EpisodeRequest, outcome: Outcome | None) -> None:
        """Mark the end of the episode. `outcome` is None if it was aborted or cancelled."""
