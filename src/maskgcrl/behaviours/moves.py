"""Scripted motions of an arm and its gripper. Each yields one joint velocity an instant."""

from collections.abc import Generator, Iterator
from typing import TypeVar

import cv2
import numpy as np

from maskgcrl.behaviours.senses import Senses
from maskgcrl.core.arrays import Floats
from maskgcrl.core.homing import Blocked, Homing
from maskgcrl.core.robots import Arm

Result = TypeVar("Result")
Script = Generator[Floats, None, Result]
UP = np.array([0.0, 0.0, 1.0])
_GAIN = 2.5
"""Low enough not to overshoot behind the camera's and the driver's latency."""
_TURN_GAIN = 4.0
_FASTEST_M_S, _FASTEST_RAD_S = 0.3, 0.8
_DAMPING = 1e-3
_TURN_M = 0.1
"""A radian of error counts as this many metres."""
_STALL_S, _PROGRESS_M = 1.0, 0.001
_STROKE_S = 3.0
_GRASP_S = 0.15
_OPEN, _SHUT = 0.93, 0.03


def turn_between(start: Floats, end: Floats) -> Floats:
    """The rotation vector, in the base frame, from one frame's orientation to another's."""
    return np.asarray(cv2.Rodrigues(end[:3, :3] @ start[:3, :3].T)[0], float).ravel()


def moved(pose: Floats, offset: Floats) -> Floats:
    pose = pose.copy()
    pose[:3, 3] += offset
    return pose


def _capped(vector: Floats, most: float) -> Floats:
    capped: Floats = vector * (most / max(float(np.linalg.norm(vector)), most))
    return capped


def _inverse(jacobian: Floats) -> Floats:
    """Damped, so that speeds stay finite near a singular pose."""
    return np.linalg.solve(jacobian @ jacobian.T + _DAMPING * np.eye(6), jacobian).T


class Moves:
    """Poses are of `Kinematics.hand`. The driver's safety filter may bend or stop any motion."""

    def __init__(self, arm: Arm, speed: float, senses: Senses) -> None:
        self._arm, self._senses = arm, senses
        self._limit, self._speed = arm.action_scale(speed), speed
        self.rest = np.zeros(len(arm.joints))
        self.fingers = 0.0
        """What the gripper is asked: 1 to close, −1 to open and 0 to stay as it is."""

    def tool_speed(self, velocity: Floats) -> float:
        return float(np.linalg.norm(self._senses.jacobian[:3] @ velocity))

    def towards(self, place: Floats, turn: Floats, pivot: Floats | None = None) -> Floats:
        """The velocity that closes in on a place and through a turn, which is about `pivot`."""
        tool, inverse = self._senses.tool, _inverse(self._senses.jacobian)
        spin = _capped(_TURN_GAIN * turn, _FASTEST_RAD_S)
        swing = np.zeros(3) if pivot is None else np.cross(spin, tool - pivot)
        turning = self._within_limit(inverse @ np.append(swing, spin))
        closing = inverse[:, :3] @ _capped(_GAIN * (place - tool), _FASTEST_M_S)
        return self._within_limit(turning + closing)

    def _within_limit(self, velocity: Floats) -> Floats:
        """All joints slow in proportion, so that the path stays the same."""
        slowed: Floats = velocity / max(np.abs(velocity / self._limit).max(), 1)
        return slowed

    def go(self, pose: Floats, within_m: float) -> Script[bool]:
        """In a straight line. False if the arm stops getting nearer."""
        senses, progress = self._senses, Progress(self._senses)
        while True:
            turn = turn_between(senses.hand, pose)
            if (error := miss(pose[:3, 3] - senses.tool, turn)) < within_m:
                return True
            if progress.has_stalled(error):
                return False
            yield self.towards(pose[:3, 3], turn)

    def rise(self, height_m: float) -> Script[bool]:
        """Straight up to this height in the base frame, unless the tool is there already."""
        hand = self._senses.hand
        return (yield from self.go(moved(hand, UP * max(height_m - hand[2, 3], 0)), 0.03))

    def home(self) -> Script[bool]:
        way = Homing(self._arm, self._speed)
        try:
            while (velocity := way(self._senses.joints, self._senses.time_s)) is not None:
                yield velocity
        except Blocked:
            return False
        return True

    def settle(self) -> Script[None]:
        yield self.rest
        for _ in self.during(_STALL_S):
            if self._senses.still:
                return
            yield self.rest

    def wait_for_mask(self, timeout_s: float) -> Script[bool]:
        """Rest until there is a mask. False after `timeout_s`."""
        for _ in self.during(timeout_s):
            if self._senses.visible:
                break
            yield self.rest
        return self._senses.visible

    def during(self, seconds: float) -> Iterator[None]:
        until_s = self._senses.time_s + seconds
        while self._senses.time_s < until_s:
            yield

    def open(self) -> Script[bool]:
        self.fingers = -1.0
        for _ in self.during(_STROKE_S):
            if self._senses.opening > _OPEN and not self._senses.holding:
                return True
            yield self.rest
        return False

    def close(self, pose: Floats) -> Script[bool]:
        """Whether the fingers have closed on something, with the hand held at `pose`."""
        senses, self.fingers = self._senses, 1.0
        empty_at_s = senses.time_s
        for _ in self.during(_STROKE_S):
            empty_at_s = empty_at_s if senses.holding else senses.time_s
            if senses.time_s - empty_at_s >= _GRASP_S or senses.opening < _SHUT:
                break
            yield self.towards(pose[:3, 3], turn_between(senses.hand, pose))
        return senses.holding


def miss(offset: Floats, turn: Floats) -> float:
    """How far a pose is from another, in metres."""
    return float(np.linalg.norm(offset) + _TURN_M * np.linalg.norm(turn))


class Progress:
    """Tells when an error has stopped shrinking, as it does at a limit of the safety filter."""

    def __init__(self, senses: Senses) -> None:
        self._senses, self._least, self._at_s = senses, np.inf, senses.time_s

    def has_stalled(self, error_m: float) -> bool:
        if error_m < self._least - _PROGRESS_M:
            self._least, self._at_s = error_m, self._senses.time_s
        return self._senses.time_s - self._at_s > _STALL_S
