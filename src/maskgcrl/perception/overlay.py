"""A picture of what is detected."""

from collections.abc import Sequence

import cv2
import numpy as np

from maskgcrl.core.arrays import Image, Mask
from maskgcrl.perception.detection import Detection

_GREEN, _AMBER = (0, 255, 0), (255, 190, 0)


def overlay(image: Image, mask: Mask, detections: Sequence[Detection] = ()) -> Image:
    """The mask tinted green. Each detection has its score, in amber if it was turned down."""
    picture = image.copy()
    picture[mask > 0] = 0.65 * image[mask > 0] + 0.35 * np.array(_GREEN)
    for detection in reversed(detections):
        x0, y0, x1, y1 = np.rint(detection.box).astype(int).tolist()
        color = _GREEN if detection.found else _AMBER
        label = f"{detection.score:.2f} {detection.rival and f'< {detection.rival}'}"
        cv2.rectangle(picture, (x0, y0), (x1, y1), color)
        cv2.putText(picture, label, (x0, max(y0 - 4, 12)), cv2.FONT_HERSHEY_SIMPLEX, 0.45, color)
    return picture
