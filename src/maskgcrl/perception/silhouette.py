"""An outline carried from the frame that it was drawn on to later ones.

It is stretched to the tracked box. Where the object has turned or is cut off that is wrong, so each
pixel's colour has a say too.
"""

from typing import Any

import cv2
import numpy as np

from maskgcrl.core.arrays import Floats, Mask
from maskgcrl.core.boxes import grown, window
from maskgcrl.perception.motion import COLOR_BINS, Picture

_SIDE = 24
_DOUBT = 0.15
"""How often the stretched outline is wrong about a pixel."""


class Silhouette:
    """Boxes are in the image's pixels."""

    def __init__(self, picture: Picture, box: Floats, outline: Mask) -> None:
        within = outline[_pixels(box, outline.shape)]
        shares: Any = cv2.resize(within, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA) / 255
        shares = shares.clip(_DOUBT, 1 - _DOUBT)
        self._by_place = np.log(shares / (1 - shares)).astype(np.float32)
        region = window(grown(box / picture.to_image, 0.3, 4), picture.shape)
        colors, inside = picture.colors[region], cv2.resize(outline, picture.shape[::-1])[region]
        own, other = (
            np.bincount(colors[part], minlength=COLOR_BINS) / max(part.sum(), 1) + 1e-3
            for part in (inside > 127, inside <= 127)
        )
        self._by_color = np.log(own / other).astype(np.float32)

    def mask(self, picture: Picture, box: Floats, shape: tuple[int, ...]) -> Mask:
        mask = np.zeros(shape[:2], np.uint8)
        within = mask[_pixels(box, shape)]
        by_color = self._by_color[picture.colors[_pixels(box / picture.to_image, picture.shape)]]
        odds = by_color + cv2.resize(self._by_place, by_color.shape[::-1])
        within[cv2.resize(odds, within.shape[::-1]) > 0] = 255
        return mask


def _pixels(box: Floats, shape: tuple[int, ...]) -> tuple[slice, slice]:
    """The box's rows and columns: at least one of each."""
    low = np.minimum(box[:2], np.array(shape[1::-1]) - 1).clip(0).round()
    return window(np.concatenate([low, np.maximum(box[2:], low + 1)]), shape)
