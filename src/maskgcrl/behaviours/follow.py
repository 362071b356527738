"""Follow: the policy closes in, and the arm then keeps its distance as the target slides about."""

import numpy as np

from maskgcrl.behaviours.moves import UP, Script
from maskgcrl.behaviours.reach import REACHED, Reach
from maskgcrl.behaviours.senses import LOST_S
from maskgcrl.core.arrays import Floats

_HAND_OVER_M = 0.05
_LEAST_FALL = 0.6
"""The sine of the least angle at which to look down, which keeps the hand above other objects."""
_LEFT_BEHIND_M = 0.15
_FINAL_TOLERANCE_M = 0.10
"""Beyond `standoff`. It leaves 5 cm for the estimate's error."""


class Follow(Reach):
    """A reaching policy never learns to back away, so the distance is kept by a script."""

    SUCCESS = "followed"
    WANDER_M = 0.004

    def script(self) -> Script[str]:
        return (yield from self.run_with_recovery(self._follow))

    def _follow(self) -> Script[str]:
        result = yield from self.approach(self.settings.standoff + _HAND_OVER_M)
        if result == REACHED:
            result = yield from self._keep_up()
        return result

    def _keep_up(self) -> Script[str]:
        senses, moves, standoff = self.senses, self.moves, self.settings.standoff
        bearing, near_at_s = self._bearing(), senses.time_s
        end_s = senses.time_s + self.settings.duration
        while senses.time_s - near_at_s <= LOST_S:
            if not senses.target:
                yield moves.rest
                continue
            excess_m = np.linalg.norm(senses.target.centre - senses.tool) - standoff
            is_over = senses.time_s >= end_s
            # Success needs this frame's mask: an unobserved target may have moved away.
            if is_over and excess_m < _FINAL_TOLERANCE_M:
                return self.SUCCESS
            if not is_over and excess_m < _LEFT_BEHIND_M:
                near_at_s = senses.time_s
            rotation = self._compute_aiming_rotation(senses.target.centre)
            yield moves.towards(senses.target.centre - standoff * bearing, rotation)
        return "left behind" if senses.target else "lost"

    def _compute_aiming_rotation(self, centre_m: Floats) -> Floats:
        """With a camera policy the fit discards edges near the hand, so the mask is centred."""
        pose = self.senses.camera_pose if self.task.has_twist_actions else self.senses.hand
        offset_m = centre_m - pose[:3, 3]
        return np.cross(pose[:3, 2], offset_m / np.linalg.norm(offset_m))

    def _bearing(self) -> Floats:
        """The direction from which the target is watched."""
        assert self.senses.target
        offset = self.senses.target.centre - self.senses.tool
        fall = max(-offset[2] / np.linalg.norm(offset), _LEAST_FALL)
        level = offset * (1 - UP)
        bearing: Floats = level / (np.linalg.norm(level) + 1e-9) * np.sqrt(1 - fall**2) - fall * UP
        return bearing
