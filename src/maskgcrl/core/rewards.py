"""Success, and the rewards of the mask paper's Eq. 1-4."""

from dataclasses import dataclass

import numpy as np

from maskgcrl.core.arrays import Bools, Floats
from maskgcrl.core.task import Task

SUCCESS_BONUS = 5.0


def mask_reward(area: Floats) -> Floats:
    """Eq. 4: 2 / (1 + exp(−10·area)) − 1, which is tanh(5·area)."""
    return np.tanh(5 * area)


@dataclass(frozen=True)
class Verdict:
    """One value a robot in each field."""

    reward: Floats
    success: Bools
    distance_m: Floats


class Judge:
    """Scores steps from the mask's area and the target's place in the camera's frame."""

    def __init__(self, task: Task) -> None:
        self._settings = task.settings
        self._tool = task.robot.tool_in_camera()
        self._window = task.settings.central * task.camera.half_extent

    def __call__(self, area: Floats, target_m: Floats) -> Verdict:
        """`area` is (N,) by Eq. 3; `target_m` is (N, 3), or NaN where the place is not known."""
        distance = np.sqrt(np.square(target_m - self._tool).sum(axis=1))
        centred = (np.abs(target_m[:, :2]) <= self._window * target_m[:, 2:]).all(axis=1)
        success = (distance <= self._settings.epsilon) & centred & (area > 0)
        match self._settings.reward:
            case "mask":
                # Without the −1, hovering over the target would pay more than finishing.
                dense = mask_reward(area) - 1
            case "distance":
                dense = -distance
            case "sparse":
                dense = np.zeros_like(distance)
        return Verdict(dense + SUCCESS_BONUS * success, success, distance)
