"""True masks made as unreliable as a detector's."""

from collections import deque

import cv2
import numpy as np

from maskgcrl.core.arrays import Mask

_MOST_LAG_FRAMES = 2
_BIAS, _JITTER = 0.08, 0.03
"""Standard deviations of a box's place and size, in shares of its size: an episode's, a frame's."""
_DROP_CHANCE, _MISLEAD_CHANCE, _RECOVERY_CHANCE = 0.01, 0.003, 0.4


class MaskFaults:
    """One episode's masks jitter and lag, and for a few frames vanish or show another place."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng, self._bias = rng, rng.normal(0, _BIAS, 4) * [0.5, 0.5, 1, 1]
        self._recent = deque[Mask](maxlen=int(rng.integers(_MOST_LAG_FRAMES + 1)) + 1)
        self._false: Mask | None = None

    def __call__(self, true: Mask) -> Mask:
        self._recent.append(true)
        mask, rng = self._recent[0], self._rng
        chance = rng.random()
        if self._false is not None:
            self._false = None if chance < _RECOVERY_CHANCE else self._false
        elif chance < _DROP_CHANCE:
            self._false = np.zeros_like(mask)
        elif chance < _DROP_CHANCE + _MISLEAD_CHANCE:
            self._false = np.roll(mask, rng.integers(mask.shape), axis=(0, 1))
        if self._false is not None:
            return self._false
        x, y, width, height = cv2.boundingRect(mask)
        right, down, wider, taller = self._bias + rng.normal(0, _JITTER, 4)
        warp = [
            [1 + wider, 0, right * width - wider * (x + width / 2)],
            [0, 1 + taller, down * height - taller * (y + height / 2)],
        ]
        moved = cv2.warpAffine(mask, np.array(warp), mask.shape[::-1], flags=cv2.INTER_NEAREST)
        return np.asarray(moved, np.uint8)
