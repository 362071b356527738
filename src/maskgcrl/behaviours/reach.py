"""Reach and stop: the policy steers, and the masks alone say when the tool is near enough."""

from collections.abc import Callable

import numpy as np

from maskgcrl.behaviours.behaviour import NOT_FOUND, Behaviour
from maskgcrl.behaviours.moves import Script
from maskgcrl.behaviours.senses import LOST_S

REACHED = "reached"
STOP_DISTANCES_M = {"joints": 0.12, "camera": 0.11}
"""By the policy's action space. The fit's error moves the true stop by up to 3 cm either way."""
_UNCONFIRMED_TIMEOUT_S, _MAX_BACK_OFFS = 1.0, 2
CLEARANCE_M = 0.05
"""The tool point stops this far from the surface of a large target."""
_BRAKING_S, _SLOWEST_M_S = 0.3, 0.06
_MAX_APPROACHES = 3


class Reach(Behaviour):
    SUCCESS = REACHED

    def script(self) -> Script[str]:
        return (yield from self.run_with_recovery(self._reach))

    def _reach(self) -> Script[str]:
        settings = self.task.settings
        return (yield from self.approach(max(settings.epsilon, STOP_DISTANCES_M[settings.action])))

    def run_with_recovery(self, attempt: Callable[[], Script[str]]) -> Script[str]:
        """Acquire the target and run `attempt`, again each time that a lost target is recovered."""
        result = (yield from attempt()) if (yield from self.acquire_target()) else NOT_FOUND
        while result == "lost" and self.settings.search and self.attempts < _MAX_APPROACHES:
            if not (yield from self.search.recover_target()):
                break
            self.attempts += 1
            result = yield from attempt()
        yield from self.moves.settle()
        return result

    def approach(self, distance_m: float) -> Script[str]:
        """Let the policy bring the tool point this near to the target's centre."""
        senses, moves = self.senses, self.moves
        moved_at_s, back_offs_left = senses.time_s, _MAX_BACK_OFFS if self.settings.search else 0
        for _ in range(self.task.settings.episode_steps):
            room_m = self._room(distance_m)
            if room_m <= 0 and senses.target:
                return REACHED
            if senses.unseen_s > LOST_S:
                return "lost"
            if room_m > 0 or not senses.visible:
                moved_at_s = senses.time_s
            elif back_offs_left and senses.time_s - moved_at_s > _UNCONFIRMED_TIMEOUT_S:
                # A stationary camera cannot confirm the fit.
                back_offs_left -= 1
                yield from self.search.back_off()
                moved_at_s = senses.time_s
                continue
            velocity = self._act() * (room_m > 0)
            most = max(room_m / _BRAKING_S, _SLOWEST_M_S)
            yield velocity / max(moves.tool_speed(velocity) / most, 1)
        return "out of time"

    def _room(self, distance_m: float) -> float:
        """How far there is to go. A fit that is not confirmed is still reason enough to brake."""
        if not (guess := self.senses.guess):
            return np.inf
        offset = self.senses.tool - guess.centre
        length = float(np.linalg.norm(offset))
        return length - max(distance_m, float(guess.extent(offset / length)) + CLEARANCE_M)
