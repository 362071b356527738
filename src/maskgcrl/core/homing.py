"""The way home for an arm: straight if that is clear, and otherwise round what is in the way."""

import math
from collections import deque
from collections.abc import Generator, Iterator

import numpy as np

from maskgcrl.core.arrays import Floats
from maskgcrl.core.clearance import Clearance
from maskgcrl.core.robot.winding import (
    compute_wrapped_distance,
    describe_winding,
    find_nearest_home,
)
from maskgcrl.core.robots import Arm

HOME_TOLERANCE_RAD = 0.003
_STUCK_TOLERANCE_RAD = 0.009
"""Friction can hold a joint against the slow last part of the way, so this near will do."""
_STUCK_S = 0.3
_CORNER_TOLERANCE_RAD = 0.02
_GAIN = 2.5
"""Low enough not to overshoot behind a real driver's latency."""
_CHECK_RAD = 0.03
_CRUMB_RAD = 0.05
_CRUMBS = 5000
_BRANCH_RAD = 0.6
_WIDENING_RAD = 0.02
_TRIES = 2000
_STALL_S = 1.5
_PLANS = 5

_Tree = list[list[Floats]]
"""For each pose reached, the route to it from the root."""


class Blocked(Exception):
    """No path to home may be taken. The message says what the user can do."""


class Homing:
    """Goes back the way that the arm came, or a way found by RRT-Connect, and cuts its corners.

    It never adds or removes a revolution of a joint. An arm that was driven from the home pose
    returns to the joint positions that it left, and any other goes to the nearest ones that give
    that pose.

    It checks one straight line a call, so that no tick of the driver runs late.
    """

    def __init__(self, arm: Arm, speed_rad_s: float) -> None:
        self._clearance, self._home, self._speed = Clearance(arm), arm.home, speed_rad_s
        self._arm = arm
        self._ranges = arm.joint_limits_rad
        self._trail = deque[Floats](maxlen=_CRUMBS)
        self.restart()

    def passed(self, joints: Floats) -> None:
        """Note where the arm is. The trail starts anew at home, and where the arm was put."""
        moved = np.abs(joints - self._trail[-1]).max() if self._trail else np.inf
        if moved > _BRANCH_RAD or self._is_near_home(joints):
            self._trail.clear()
        if moved > _CRUMB_RAD or not self._trail:
            self._trail.append(joints.copy())

    def _is_near_home(self, joints: Floats) -> bool:
        return compute_wrapped_distance(joints, self._home) < _CRUMB_RAD

    def _select_goal(self, joints: Floats) -> None:
        left_home = bool(self._trail) and self._is_near_home(self._trail[0])
        origin = self._trail[0] if left_home else joints
        self._home = find_nearest_home(self._arm, origin)
        if request := describe_winding(self._arm, origin, self._home):
            raise Blocked(f"the nearest home position is outside a joint's limits; {request}")

    def restart(self) -> None:
        self._rng, self._plans = np.random.default_rng(0), 0
        self._route: list[Floats] = []
        self._planning: Iterator[list[Floats]] | None = None
        self._nearest, self._progress_at = np.inf, 0.0

    def __call__(self, joints: Floats, now: float) -> Floats | None:
        """The velocity to ask for, or None at home. Raises `Blocked`."""
        if compute_wrapped_distance(joints, self._home) < HOME_TOLERANCE_RAD:
            return None
        if not self._plans:
            self._select_goal(joints)
        if not self._route:
            self._plan_on(joints)
            return np.zeros_like(joints)
        error: Floats = self._route[0] - joints
        farthest, distance = float(np.abs(error).max()), float(np.linalg.norm(error))
        if distance < self._nearest - HOME_TOLERANCE_RAD / 10:
            self._nearest, self._progress_at = distance, now
        if farthest < _CORNER_TOLERANCE_RAD and len(self._route) > 1:
            self._route, self._nearest = self._route[1:], np.inf
        elif farthest < _STUCK_TOLERANCE_RAD and now - self._progress_at > _STUCK_S:
            return None
        elif now - self._progress_at > _STALL_S:
            self._route, self._nearest = [], np.inf
        return error * (self._speed / max(farthest, self._speed / _GAIN))

    def _plan_on(self, joints: Floats) -> None:
        if self._planning is None:
            self._planning, self._plans = self._plan(joints), self._plans + 1
        route = next(self._planning, None)
        if route is None or self._plans > _PLANS:
            raise Blocked("the way home is blocked; guide the arm nearer to its home pose")
        if route:
            self._route, self._planning = route, None

    def _plan(self, start: Floats) -> Iterator[list[Floats]]:
        """Empty routes while it works, and then the corners of the way home, if there is one."""
        route: list[Floats] | None = [start, *reversed(self._trail), self._home]
        if self._plans > 1 or not (self._trail and self._is_clear(self._trail[0], self._home)):
            route = yield from self._search(start)
        corners: list[Floats] = []
        while route and len(route) > 1:
            ahead = len(route) - 1
            while ahead > 1 and not self._is_clear(route[0], route[ahead]):
                ahead = ahead * 3 // 4
                yield []
            route = route[ahead:]
            corners.append(route[0])
        if corners:
            yield corners

    def _search(self, start: Floats) -> Generator[list[Floats], None, list[Floats] | None]:
        if self._is_clear(start, self._home):
            return [start, self._home]
        outward: _Tree = [[start]]
        inward: _Tree = [[self._home]]
        for attempt in range(_TRIES):
            # Looking near the straight line first keeps detours small.
            reach = _BRANCH_RAD / 2 + _WIDENING_RAD * attempt
            low = np.maximum(np.minimum(start, self._home) - reach, self._ranges[0])
            high = np.minimum(np.maximum(start, self._home) + reach, self._ranges[1])
            grown, other = (inward, outward) if attempt % 2 else (outward, inward)
            branch, _ = self._grow(grown, self._rng.uniform(low, high), _BRANCH_RAD)
            yield []
            if branch:
                _, met = self._grow(other, branch[-1], np.inf)
                if met:
                    return outward[-1] + inward[-1][-2::-1]
                yield []
        return None

    def _grow(self, tree: _Tree, goal: Floats, most_rad: float) -> tuple[list[Floats], bool]:
        """The route that this adds to `tree`, if any, and whether it ends at `goal`."""
        tips = np.array([route[-1] for route in tree])
        stem = tree[int(np.square(tips - goal).sum(axis=1).argmin())]
        length = float(np.abs(goal - stem[-1]).max())
        end = goal if length <= most_rad else stem[-1] + (goal - stem[-1]) * most_rad / length
        poses, whole = self._walk(stem[-1], end)
        if len(poses) < 2:
            return [], False
        tree.append([*stem, poses[-1]])
        return tree[-1], whole and end is goal

    def _walk(self, start: Floats, end: Floats) -> tuple[Floats, bool]:
        """The poses on a line until it goes past a limit, or further past; and whether it ends."""
        steps = max(math.ceil(np.abs(end - start).max() / _CHECK_RAD), 1)
        poses = np.linspace(start, end, steps + 1)
        clearance = self._clearance(poses)
        blocked = (clearance[1:] < np.minimum(clearance[:-1], 0.0)).any(axis=1)
        return (poses[: blocked.argmax() + 1], False) if blocked.any() else (poses, True)

    def _is_clear(self, start: Floats, end: Floats) -> bool:
        return self._walk(start, end)[1]
