"""Goal masks: their shape, and the few numbers that describe one."""

from typing import Literal

import cv2
import numpy as np

from maskgcrl.core.arrays import Mask

MaskShape = Literal["box", "silhouette"]
GEOMETRY_SIZE = 6


def shaped(silhouette: Mask, shape: MaskShape) -> Mask:
    """The mask as the task wants it: a `box` is the filled bounding box, as a detector gives."""
    if shape == "silhouette":
        return silhouette
    x, y, width, height = cv2.boundingRect(silhouette)
    box = np.zeros(silhouette.shape, np.uint8)
    box[y : y + height, x : x + width] = 255
    return box


def area(mask: Mask) -> float:
    """The share of the image that the mask covers: Eq. 3."""
    return cv2.countNonZero(mask) / mask.size


def geometry(mask: Mask) -> tuple[float, ...]:
    """Centre x and y in ±1; width, height and root area as shares of the image; visible.

    All are zero for an empty mask.
    """
    x, y, width, height = cv2.boundingRect(mask)
    if width == 0:
        return (0.0,) * GEOMETRY_SIZE
    rows, columns = mask.shape
    centre = (2 * x + width) / columns - 1, (2 * y + height) / rows - 1
    return *centre, width / columns, height / rows, area(mask) ** 0.5, 1.0
