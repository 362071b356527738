"""Where a base's target is, from the height of its mask."""

import numpy as np

from maskgcrl.core.arrays import Bools, Floats, Mask
from maskgcrl.core.camera import Pinhole
from maskgcrl.core.edges import edges_of
from maskgcrl.core.locating import IN_A_ROW, UNKNOWN

_DEPTH_JUMP = 0.25


class KnownHeight:
    """Ranges an upright, square target of known height, such as a sticker on a wall.

    The range is given out only while several masks in a row agree on it.
    """

    def __init__(self, camera: Pinhole, height_m: float) -> None:
        self._camera, self._height_m = camera, height_m
        self._depth_m, self._agreed = np.inf, 0

    def __call__(self, mask: Mask, joints: Floats, prompt: str) -> Floats:
        box = edges_of(mask, self._camera)
        centre = UNKNOWN if box is None else self._centre(*box)
        steady = abs(centre[2] - self._depth_m) < _DEPTH_JUMP * centre[2]
        self._depth_m, self._agreed = centre[2], self._agreed + 1 if steady else 1
        return centre if self._agreed >= IN_A_ROW else UNKNOWN

    def _centre(self, edges: Floats, whole: Bools) -> Floats:
        left, top, right, bottom = edges
        half_seen = right - left > (bottom - top) / 2
        if not (whole[1::2].all() and (whole.all() or half_seen)):
            return UNKNOWN
        # The height ranges the nearer side. The farther one lies on its own ray, a width away.
        near_m = self._height_m / (bottom - top)
        sides = np.array([left, right])
        a, b = 1 + sides[::-1] ** 2, near_m * (1 + left * right)
        c = near_m**2 * (1 + sides**2) - self._height_m**2
        far_m = np.maximum((b + np.sqrt(np.maximum(b * b - a * c, 0))) / a, near_m)
        # A box does not tell which side is the nearer, so take the mean of both readings.
        x, z = (near_m * sides + far_m * sides[::-1]).mean() / 2, (near_m + far_m.mean()) / 2
        return np.array([x, near_m * (top + bottom) / 2, z])
