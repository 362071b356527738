"""A square around a box, at the size that a model takes."""

from typing import Any, NamedTuple

import cv2
import numpy as np

from maskgcrl.core.arrays import Floats, Image

_LEAST_SHARE = 0.14
"""Of the image's shorter side. Without its surroundings, a bottle's cap passes for an egg."""


class CloseUp(NamedTuple):
    image: Image
    transform: Floats
    """From the whole image's pixels to these, (2, 3)."""


def close_up(image: Image, box: Floats, side: int, span: float) -> CloseUp:
    """`span` sizes of the box wide, and moved to lie within the image as far as it can."""
    size = np.array(image.shape[1::-1])
    width = max(span * (box[2:] - box[:2]).max(), _LEAST_SHARE * size.min())
    slack = size - width
    corner = np.clip((box[:2] + box[2:] - width) / 2, np.minimum(slack, 0), np.maximum(slack, 0))
    transform = side / width * np.column_stack([np.eye(2), -corner])
    source: Any = image
    # Sampling a much larger square would alias.
    while side / width * size.max() / max(source.shape[:2]) < 0.5:
        source = cv2.pyrDown(source)
    shrunk = transform * [*size / source.shape[1::-1], 1]
    pixels: Any = cv2.warpAffine(source, shrunk, (side, side), borderMode=cv2.BORDER_REPLICATE)
    return CloseUp(pixels, transform)
