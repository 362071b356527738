"""The colour filter: a mask from an HSV threshold."""

import cv2
import numpy as np

from maskgcrl.core.arrays import Image, Mask, Vector3
from maskgcrl.core.errors import unknown

_Range = tuple[tuple[int, int, int], tuple[int, int, int]]


def _hue(low: int, high: int) -> _Range:
    return (low, 130, 50), (high, 255, 255)


# OpenCV's HSV: hue 0-179, saturation and value 0-255.
COLORS: dict[str, tuple[_Range, ...]] = {
    "red": (_hue(0, 7), _hue(171, 179)),
    "orange": (((8, 150, 110), (20, 255, 255)),),
    "yellow": (_hue(21, 35),),
    "green": (_hue(36, 82),),
    "cyan": (_hue(83, 98),),
    "blue": (_hue(99, 127),),
    "purple": (_hue(128, 143),),
    "magenta": (_hue(144, 170),),
    "brown": (((5, 120, 25), (20, 255, 109)),),
    "black": (((0, 0, 0), (179, 120, 45)),),
    "white": (((0, 0, 170), (179, 40, 255)),),
    "gray": (((0, 0, 46), (179, 40, 169)),),
}

RGB: dict[str, Vector3] = {
    "red": (0.85, 0.08, 0.08),
    "orange": (0.95, 0.45, 0.05),
    "yellow": (0.95, 0.85, 0.08),
    "green": (0.1, 0.7, 0.15),
    "cyan": (0.05, 0.8, 0.8),
    "blue": (0.1, 0.2, 0.9),
    "purple": (0.45, 0.1, 0.8),
    "magenta": (0.9, 0.1, 0.8),
    "brown": (0.38, 0.2, 0.08),
    "black": (0.08, 0.08, 0.08),
    "white": (0.97, 0.97, 0.97),
    "gray": (0.5, 0.5, 0.5),
}
"""How the simulator paints a sticker or a mesh of each colour."""


def color_mask(image: Image, color: str) -> Mask:
    """The largest connected patch of `color`, so that stray pixels do not widen the box."""
    if color not in COLORS:
        raise unknown("colour", color, COLORS)
    hsv = cv2.cvtColor(image, cv2.COLOR_RGB2HSV)
    matches = np.zeros(image.shape[:2], np.uint8)
    for low, high in COLORS[color]:
        cv2.bitwise_or(matches, cv2.inRange(hsv, np.array(low), np.array(high)), matches)
    x, y, width, height = cv2.boundingRect(matches)
    if width:
        region = matches[y : y + height, x : x + width]
        count, labels = cv2.connectedComponents(region)
        if count > 2:
            region[labels != 1 + np.bincount(labels.ravel())[1:].argmax()] = 0
    return matches
