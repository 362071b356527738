"""Tells live state from the old values that vendor libraries keep returning on a dead link."""

import time

LOST_S = 1.0
"""State this old means that the link is lost, not merely late."""


class Freshness:
    def __init__(self) -> None:
        self._clock: float | None = None
        self._advanced_at = time.monotonic()

    def age_s(self, robot_clock: float) -> float:
        """How long ago `robot_clock` was last seen to change."""
        now = time.monotonic()
        if robot_clock != self._clock:
            self._clock, self._advanced_at = robot_clock, now
        return now - self._advanced_at
