"""What optical flow says of two frames: how a box moved, and whether the whole view jumped."""

from functools import cached_property
from typing import Any

import cv2
import numpy as np

from maskgcrl.core.arrays import Array, Floats, Image
from maskgcrl.core.boxes import clipped, grown, window
from maskgcrl.core.images import resized

_PIXELS = 225 * 400
_ROUND_TRIP_PX = 1.0
_FEWEST_POINTS = 4
COLOR_BINS = 1024
_JUMP_CORNERS, _JUMP_SURVIVORS = 20, 0.25


class Picture:
    """A frame at the size that tracking works at."""

    def __init__(self, image: Image, stamp_ns: int) -> None:
        height, width = image.shape[:2]
        shrink = max((height * width / _PIXELS) ** 0.5, 1.0)
        self.rgb = resized(image, max(round(height / shrink), 1), max(round(width / shrink), 1))
        self.gray = cv2.cvtColor(self.rgb, cv2.COLOR_RGB2GRAY)
        self.stamp_ns, self.shape = stamp_ns, self.gray.shape
        self.to_image: Floats = np.array([width / self.shape[1], height / self.shape[0]] * 2)
        """Times a box here, it gives the box in the image."""

    def holds(self, box: Floats) -> bool:
        """Whether the box is clear of every edge."""
        outline = grown(box, 0, 1)
        return bool((clipped(outline, self.shape) == outline).all())

    @cached_property
    def colors(self) -> Array:
        """Each pixel's bin of hue, saturation and value. Shade changes value, so that is coarse."""
        planes: Any = cv2.split(cv2.cvtColor(self.rgb, cv2.COLOR_RGB2HSV_FULL))
        hue, saturation, value = planes
        pale, dark = saturation < 40, value < 40
        hue = ((hue + np.uint8(4)) >> 3) * ~(pale | dark)
        bins: Array = hue.astype(np.uint16) << 5 | ((saturation >> 5) * ~dark) << 2 | value >> 6
        return bins


def _flow(before: Picture, after: Picture, points: Any) -> tuple[Floats, Floats]:
    """Where the points start and end, (N, 2) each, for those that flow back to their start."""
    options: dict[str, Any] = {"nextPts": None, "winSize": (15, 15), "maxLevel": 3}
    there, went, _ = cv2.calcOpticalFlowPyrLK(before.gray, after.gray, points, **options)
    back, came, _ = cv2.calcOpticalFlowPyrLK(after.gray, before.gray, there, **options)
    good = np.logical_and(went, came).ravel()
    good &= np.linalg.norm(back - points, axis=-1).ravel() < _ROUND_TRIP_PX
    return points.reshape(-1, 2)[good], np.asarray(there, np.float32).reshape(-1, 2)[good]


def moved(box: Floats, region: Floats, before: Picture, after: Picture) -> Floats | None:
    """The box after the median shift and zoom of the region's corners, if enough can be told."""
    rows, columns = window(region, before.shape)
    patch = before.gray[rows, columns]
    spacing = max(min(patch.shape) / 10, 2)
    if not patch.size or (points := cv2.goodFeaturesToTrack(patch, 24, 0.03, spacing)) is None:
        return None
    start, end = _flow(before, after, points + np.array([columns.start, rows.start], np.float32))
    if len(start) < _FEWEST_POINTS:
        return None
    first, second = np.triu_indices(len(start), 1)
    spans = [np.linalg.norm(side[first] - side[second], axis=1) for side in (start, end)]
    zoom = np.clip(np.median(spans[1] / spans[0]), 0.8, 1.25)
    carried: Floats = zoom * box + np.tile(np.median(end - zoom * start, axis=0), 2)
    return carried


def jumped(before: Picture, after: Picture) -> bool:
    """Whether the view changed as no camera moves. A view with little to follow never does."""
    if before.shape != after.shape or after.stamp_ns < before.stamp_ns:
        return True
    points = cv2.goodFeaturesToTrack(before.gray[::2, ::2], 40, 0.01, 8)
    if points is None or len(points) < _JUMP_CORNERS:
        return False
    return len(_flow(before, after, 2 * points)[0]) < _JUMP_SURVIVORS * len(points)
