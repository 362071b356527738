"""What the locators share. Each tells where the target is from what a real robot can know."""

from typing import Protocol

import numpy as np

from maskgcrl.core.arrays import Floats, Mask
from maskgcrl.core.robot.winding import compute_wrapped_distance

UNKNOWN = np.full(3, np.nan)
IN_A_ROW = 3
"""How many masks must agree before an estimate is given out."""
_AT_HOME_RAD = 0.01


class Locator(Protocol):
    def __call__(self, mask: Mask, joints: Floats, prompt: str) -> Floats:
        """The target's centre in the camera's frame, or `UNKNOWN`."""
        ...


def is_home(joints: Floats, home: Floats) -> bool:
    """Whole revolutions of a joint do not count, as they give the same pose."""
    return compute_wrapped_distance(joints, home) < _AT_HOME_RAD
