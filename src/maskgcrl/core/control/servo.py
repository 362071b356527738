"""The visual servo: a controller that has learned nothing, with a camera policy's inputs."""

import numpy as np

from maskgcrl.core.arrays import Floats, Observation
from maskgcrl.core.control.actions import TWIST_SCALE
from maskgcrl.core.control.camera_features import OFFSET_GAIN, OFFSET_SCALE_M
from maskgcrl.core.observations import get_state_slices
from maskgcrl.core.robots import Arm
from maskgcrl.core.schema import Record
from maskgcrl.core.task import Task


class ServoGains(Record):
    """An arm's defaults are the result of `benchmarks/tune_servo.py`."""

    linear: float = 7.33
    """An arm's speed, in m/s at a `speed` of 1, for each metre from the tool to its goal."""
    angular: float = 1.26
    """An arm's rotation, in rad/s at a `speed` of 1, for each radian of the mask's bearing."""
    standoff_m: float = 0.018
    """At the goal, the target is this much deeper in the camera's frame than the tool point."""
    lateral: float = 0.253
    """At the goal, the target is this fraction as far off the optical axis as the tool point."""
    arc: float = 0.362
    """The goal is raised by this fraction of its horizontal distance, to approach from above."""
    look_ahead_s: float = 0.066
    """The errors are those predicted for this much later, at a `speed` of 1, to offset delay."""
    turn: float = 2.0
    """A base's turn action for each radian of the mask's bearing."""
    slowdown: float = 1.0
    """How much of a base's forward action is taken away for each radian of that bearing."""
    search_turn: float = 1.0
    """A base's turn action while it has no mask."""


class Servo:
    """An arm moves its tool to where the mask's ray meets the table, and centres the mask.

    A base drives at the mask, and turns on the spot while it has none.
    """

    def __init__(self, task: Task, gains: ServoGains | None = None) -> None:
        self._gains, self._slices = gains or ServoGains(), get_state_slices(task)
        self._is_arm = isinstance(task.robot, Arm)

    def act(self, observation: Observation) -> Floats:
        geometry = observation["geometry"]
        bearing_rad, is_visible = np.arctan(geometry[:, :2]), geometry[:, 5:6] > 0
        if self._is_arm:
            actions = self._steer_arm(observation["state"], bearing_rad) * is_visible
        else:
            search = np.array([0.0, self._gains.search_turn])
            actions = np.where(is_visible, self._steer_base(bearing_rad[:, :1]), search)
        return actions.astype(np.float32)

    def _steer_arm(self, state: Floats, bearing_rad: Floats) -> Floats:
        gains, squashed = self._gains, state[:, self._slices["target_offset"]]
        length = np.linalg.norm(squashed, axis=1, keepdims=True)
        error_m = squashed * OFFSET_SCALE_M / (OFFSET_GAIN - length)
        up, tool_m = state[:, self._slices["up"]], state[:, self._slices["tool"]] / OFFSET_GAIN
        goal_m = tool_m * [gains.lateral, gains.lateral, 1] + [0, 0, gains.standoff_m]
        error_m += tool_m - goal_m
        vertical_m = (error_m * up).sum(axis=1, keepdims=True)
        error_m += gains.arc * np.linalg.norm(error_m - vertical_m * up, axis=1, keepdims=True) * up
        damping = gains.look_ahead_s * state[:, self._slices["twist"]]
        linear = gains.linear * (error_m / TWIST_SCALE[:3] - damping[:, :3])
        error_rad = (bearing_rad - np.arctan2(goal_m[:, :2], goal_m[:, 2:]))[:, ::-1] * [-1, 1]
        angular = gains.angular * (error_rad / TWIST_SCALE[3:5] - damping[:, 3:])
        return np.concatenate([_limit_to_unit(linear), _limit_to_unit(angular)], axis=1)

    def _steer_base(self, bearing_rad: Floats) -> Floats:
        forward = np.maximum(1 - self._gains.slowdown * np.abs(bearing_rad), 0)
        return np.concatenate([forward, _limit_to_unit(-self._gains.turn * bearing_rad)], axis=1)


def _limit_to_unit(vectors: Floats) -> Floats:
    """Scale each row into ±1, keeping its direction."""
    limited: Floats = vectors / np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1)
    return limited
