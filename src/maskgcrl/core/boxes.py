"""Boxes as x0, y0, x1, y1 in pixels, measured from the image's corner."""

import cv2
import numpy as np

from maskgcrl.core.arrays import Floats, Mask


def box_area(boxes: Floats) -> Floats:
    area: Floats = np.maximum(boxes[..., 2:] - boxes[..., :2], 0).prod(axis=-1)
    return area


def common_area(first: Floats, second: Floats) -> Floats:
    low = np.maximum(first[..., :2], second[..., :2])
    return box_area(np.concatenate([low, np.minimum(first[..., 2:], second[..., 2:])], axis=-1))


def iou(first: Floats, second: Floats) -> Floats:
    """Intersection over union. The leading axes broadcast."""
    common = common_area(first, second)
    share: Floats = common / np.maximum(box_area(first) + box_area(second) - common, 1e-9)
    return share


def clipped(boxes: Floats, shape: tuple[int, ...]) -> Floats:
    """The part inside an image of this shape."""
    inside: Floats = np.clip(boxes, 0, [shape[1], shape[0]] * 2)
    return inside


def window(box: Floats, shape: tuple[int, ...]) -> tuple[slice, slice]:
    """The box's rows and columns."""
    x0, y0, x1, y1 = np.rint(clipped(box, shape)).astype(int).tolist()
    return slice(y0, y1), slice(x0, x1)


def grown(box: Floats, share: float, pixels: float = 0.0) -> Floats:
    """With a margin on each side, of a share of its size plus some pixels."""
    margin = share * (box[2:] - box[:2]) + pixels
    return np.concatenate([box[:2] - margin, box[2:] + margin])


def box_of(mask: Mask) -> Floats | None:
    x, y, width, height = cv2.boundingRect(mask)
    return np.array([x, y, x + width, y + height], float) if width else None


def filled(box: Floats | None, shape: tuple[int, ...]) -> Mask:
    mask = np.zeros(shape[:2], np.uint8)
    if box is not None:
        mask[window(box, shape)] = 255
    return mask
