"""The safety filter, between any source of velocity commands and any robot, real or simulated."""

import math
from typing import Protocol

import numpy as np

from maskgcrl.core.arrays import Bools, Floats
from maskgcrl.core.clearance import Clearance
from maskgcrl.core.robots import Arm, Base

SIM_LATENCY_S = 0.02
_SPACING_RAD = 0.085
"""The mean turn of the fastest joint between two of the poses that are checked."""
_SERVO_LAG_S = 0.02
"""How far a joint's motion trails the command that its controller already has."""
_MARGIN_PER_RAD_S = 0.01
"""Heavy joints trail more than light ones, which takes the arm off its path as speed grows."""
_DELAY_STEP_S = 0.03
_NUDGE_RAD = 1e-4
_FLAT = 1e-3
_RETREAT = 0.2
"""Past a limit, a move must win back this share of what the best joint would in its place."""
_SLIDE_ROUNDS = 6
_SLIDE_SPARE = 0.02
"""Clearance a second that sliding aims to keep in hand, for the path's curvature."""


class SafetyFilter(Protocol):
    def __call__(self, wanted: Floats, previous: Floats, joints: Floats) -> Floats:
        """The safe velocity nearest to `wanted`, for the next period.

        `previous` is the filter's last output and `joints` the measured positions; each has one
        row a robot. A row of `wanted` that holds a NaN or an infinity asks for a stop.
        Call it once a period.
        """
        ...


def _within_speed(wanted: Floats, limit: Floats) -> Floats:
    finite = np.isfinite(wanted).all(axis=1, keepdims=True)
    return np.where(finite, np.minimum(np.maximum(wanted, -limit), limit), 0.0)


class ArmFilter:
    """Passes a velocity only if the arm could run at it for a period and then still brake clear.

    The latency may be spent on earlier commands that are still on their way, on holding this
    one, or on some of each, and the arm must stop clear whichever it is. A velocity that fails is
    bent to slide along what it would hit; if that fails too, the arm brakes on the path that was
    checked a period earlier. An arm that is already past a limit may only move back towards it.
    """

    def __init__(
        self, arm: Arm, speed: float, period_s: float, latency_s: float, braking_share: float
    ) -> None:
        self.clearance = Clearance(arm)
        self._speed = arm.action_scale(speed)
        self._acceleration = braking_share * np.array(
            [joint.acceleration_rad_s2 for joint in arm.joints]
        )
        self._change, self._period_s = self._acceleration * period_s, period_s
        self._nudges = _NUDGE_RAD * np.eye(len(arm.joints))

        # The poses to check: for each delay, some along the way to the stop.
        late_s, top = latency_s + _SERVO_LAG_S, self._speed[None]
        longest_rad = top.max() * (late_s + period_s + self._braking_s(top).item() / 2)
        # They crowd the start, where a curved path could otherwise dip past a limit every period.
        along = np.linspace(0, 1, math.ceil(longest_rad / _SPACING_RAD) + 1)[1:] ** 1.5
        tried = np.linspace(0, late_s, math.ceil(late_s / _DELAY_STEP_S) + 1)
        if latency_s <= period_s:
            tried = np.array([latency_s])
        shares, delays = (x.reshape(-1, 1) for x in np.meshgrid(along, tried))
        self._running_s, self._braking_share = shares * (late_s - delays + period_s), shares / 2
        ages = period_s * np.arange(max(math.ceil(latency_s / period_s), 1))
        self._in_flight_s = np.clip(delays - ages, 0, np.where(ages < ages[-1], period_s, np.inf))
        self._recent = np.zeros((0, len(ages), len(arm.joints)))

    def __call__(self, wanted: Floats, previous: Floats, joints: Floats) -> Floats:
        wanted = _within_speed(wanted, self._speed)
        low, high = previous - self._change, previous + self._change
        velocity: Floats = np.minimum(np.maximum(wanted, low), high)
        recent = self._remember(previous)
        starts = joints[:, None] + self._in_flight_s @ recent
        poses = starts + velocity[:, None] * self._horizons_s(velocity)
        clearance = self.clearance(poses)
        fastest = np.maximum(np.abs(recent), np.abs(velocity)[:, None])
        margin = _MARGIN_PER_RAD_S * fastest.max(axis=(1, 2), keepdims=True)
        if not (clear := clearance >= margin).all():
            rows = np.flatnonzero(~clear.all(axis=(1, 2)))
            bent, safe = self._bend(
                *(x[rows] for x in (velocity, low, high, joints, starts, poses, clearance, margin))
            )
            # Sliding may add motion of its own, which a stop must not have.
            safe &= wanted[rows].any(axis=1)
            velocity[rows] = np.where(safe[:, None], bent, self._brake(previous[rows]))
        return velocity

    def _remember(self, previous: Floats) -> Floats:
        """The commands that may still be on their way, (robots, ages, joints), newest first."""
        if len(self._recent) != len(previous):
            self._recent = np.repeat(previous[:, None], self._recent.shape[1], axis=1)
        self._recent = np.concatenate([previous[:, None], self._recent[:, :-1]], axis=1)
        return self._recent

    def _braking_s(self, velocity: Floats) -> Floats:
        seconds: Floats = (np.abs(velocity) / self._acceleration).max(axis=1, keepdims=True)
        return seconds

    def _horizons_s(self, velocity: Floats) -> Floats:
        """Running and then braking go as far as this long at `velocity`: (robots, poses, 1)."""
        return self._running_s + self._braking_share * self._braking_s(velocity)[:, None]

    def _brake(self, previous: Floats) -> Floats:
        """All joints slow in proportion, so that the path stays a straight line."""
        return previous * (
            1 - self._period_s / np.maximum(self._braking_s(previous), self._period_s)
        )

    def _bend(
        self,
        velocity: Floats,
        low: Floats,
        high: Floats,
        joints: Floats,
        starts: Floats,
        poses: Floats,
        clearance: Floats,
        margin: Floats,
    ) -> tuple[Floats, Bools]:
        """Take out, one limit at a time, the part of `velocity` that would cross it.

        Also tells for which robots the result is safe.
        """
        low, high = np.maximum(low, -self._speed), np.minimum(high, self._speed)
        here = joints[:, None]
        probes = self.clearance(np.concatenate([here, poses[:, -1:] + self._nudges], axis=1))
        now, slope = probes[:, :1], (probes[:, 1:] - clearance[:, -1:]) / _NUDGE_RAD
        steepest = np.abs(slope).max(axis=1, keepdims=True)

        def least(poses: Floats) -> Floats:
            """Were it enough to go no deeper past a limit, tracking errors would add up."""
            travel = np.abs(poses - here).max(axis=2, keepdims=True)
            needed: Floats = np.minimum(now + _RETREAT * steepest * travel - 1e-12, margin)
            return needed

        room = np.where(steepest < _FLAT, np.inf, clearance - least(poses)) - poses @ slope
        rows = np.arange(len(joints))
        for _ in range(_SLIDE_ROUNDS):
            horizons = self._horizons_s(velocity)
            ahead = room + (starts + velocity[:, None] * horizons) @ slope
            spare = (ahead / horizons).min(axis=1)
            worst = spare.argmin(axis=1)
            lacking = spare[rows, worst, None] - _SLIDE_SPARE
            short = lacking < -_SLIDE_SPARE / 2
            if not short.any():
                break
            normal = slope[rows, :, worst]
            normal *= short & np.where(normal > 0, velocity < high, velocity > low)
            velocity = velocity - normal * lacking.clip(max=0) / (
                (normal**2).sum(axis=1, keepdims=True) + 1e-9
            )
            velocity = np.minimum(np.maximum(velocity, low), high)
        poses = starts + velocity[:, None] * self._horizons_s(velocity)
        safe = (self.clearance(poses) >= least(poses)).all(axis=(1, 2))
        return velocity, np.asarray(safe)


class BaseFilter:
    """Keeps each wheel within its speed and acceleration, on the arc that was asked for."""

    def __init__(self, base: Base, speed: float, period_s: float) -> None:
        self._speed, self._wheels = base.action_scale(speed), base.wheel_matrix()
        self._wheel_speed, self._wheel_change = base.speed_m_s, base.acceleration_m_s2 * period_s

    def __call__(self, wanted: Floats, previous: Floats, joints: Floats) -> Floats:
        velocity = self._shrink(_within_speed(wanted, self._speed), self._wheel_speed)
        return previous + self._shrink(velocity - previous, self._wheel_change)

    def _shrink(self, velocity: Floats, limit: float) -> Floats:
        fastest = np.abs(velocity @ self._wheels).max(axis=1, keepdims=True)
        shrunk: Floats = velocity * (limit / np.maximum(fastest, limit))
        return shrunk


def safety_filter(
    robot: Arm | Base,
    speed: float,
    period_s: float,
    latency_s: float = SIM_LATENCY_S,
    braking_share: float = 1.0,
) -> SafetyFilter:
    """`latency_s` is how long the robot may go on with one command after the next is due, and
    `braking_share` the share of an arm's accelerations that its driver delivers."""
    if isinstance(robot, Arm):
        return ArmFilter(robot, speed, period_s, latency_s, braking_share)
    return BaseFilter(robot, speed, period_s)
