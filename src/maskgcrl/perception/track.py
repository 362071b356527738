"""One box followed from frame to frame.

Flow drifts, and fails on a plain surface that fills the view, so the box is fitted anew in each
frame to the colours that set the object apart. An object that has none is left to the flow.
"""

import cv2
import numpy as np

from maskgcrl.core.arrays import Array, Floats
from maskgcrl.core.boxes import box_area, clipped, common_area, grown, iou, window
from maskgcrl.perception.motion import COLOR_BINS, Picture, moved

_DISTINCT_IOU = 0.6
_PLAUSIBLE_IOU = 0.4
_LEARNING_RATE = 0.15
_REACH, _REACH_PX = 0.1, 4
_FEWEST_PX = 4
_SPECK = np.ones((2, 2), np.uint8)
_MOST_BLIND_FRAMES, _MOST_FRAMES_AWAY = 3, 50
_BACKGROUND_PX, _DRIFT = 50, 0.3
# Shares of the box's area when it was last whole.
_WORTH_LEARNING, _RETURNED = 0.6, 0.15


class Track:
    def __init__(self, box: Floats, picture: Picture) -> None:
        self.box, self._picture = clipped(box, picture.shape), picture
        self._step, self._blind = np.zeros(4), 0
        self.is_away, self._full_size = False, self.box[2:] - self.box[:2]
        self._counts = self._count_colors()
        fitted = self._fit(self.box)
        self.by_color = fitted is not None and iou(fitted, self.box) > _DISTINCT_IOU

    def follow(self, picture: Picture) -> bool:
        """Move on to the next frame. False once the object is lost."""
        before, self._picture = self._picture, picture
        if self.is_away:
            return self._await_return(before)
        # A plain object's only corners are on its outline, where the background's flow mixes in.
        region = grown(self.box, 0, 3) if self.by_color else grown(self.box, -0.15)
        flowed = moved(self.box, region, before, picture)
        box = clipped(self.box + self._step if flowed is None else flowed, picture.shape)
        seen = flowed is not None and bool(box_area(box) >= _FEWEST_PX)
        if self.by_color:
            fitted = self._fit(box)
            if fitted is not None and iou(fitted, box) > _PLAUSIBLE_IOU:
                box, seen = fitted, True
            elif not picture.holds(box):
                self._leave()
                return self._await_return(before)
            else:
                seen = False
        self._step, self.box = box - self.box, box
        self._blind = 0 if seen else self._blind + 1
        if seen and self.by_color and box_area(box) > _WORTH_LEARNING * self._full_area:
            self._counts += _LEARNING_RATE * (self._count_colors() - self._counts)
        if picture.holds(box):
            self._full_size = box[2:] - box[:2]
        return self._blind <= _MOST_BLIND_FRAMES

    @property
    def _full_area(self) -> float:
        return float(self._full_size.prod())

    def _leave(self) -> None:
        """Give the box back the part that the image's edge cut off."""
        low, high = self.box[:2], self.box[2:]
        size, far = np.maximum(self._full_size, high - low), np.array(self._picture.shape[::-1])
        low = np.where(low < far - high, high - size, low)
        self.box, self.is_away, self._blind = np.concatenate([low, low + size]), True, 0

    def _await_return(self, before: Picture) -> bool:
        """Out of view the box moves with the nearest background, until its colours show there."""
        picture, self._blind = self._picture, self._blind + 1
        nearest = grown(clipped(self.box, picture.shape), 0, _BACKGROUND_PX)
        if (flowed := moved(self.box, nearest, before, picture)) is not None:
            self.box = flowed
        fitted = self._fit(clipped(grown(self.box, _DRIFT), picture.shape))
        if fitted is not None and box_area(fitted) > _RETURNED * self._full_area:
            self.box, self.is_away, self._step, self._blind = fitted, False, np.zeros(4), 0
        return self._blind <= _MOST_FRAMES_AWAY

    def _count_colors(self) -> Floats:
        """How often each colour is in the box, and how often around it, (2, COLOR_BINS)."""
        colors, shape = self._picture.colors, self._picture.shape
        inside, near, around = (
            np.bincount(colors[window(box, shape)].ravel(), minlength=COLOR_BINS)
            for box in (self.box, grown(self.box, 0.05, 1), grown(self.box, 0.6, 8))
        )
        counts: Floats = np.array([inside, around - near]) / max(inside.sum(), 1)
        return counts

    def _fit(self, expected: Floats) -> Floats | None:
        """The box around the patches of the object's colours that lie mostly in `expected`."""
        inside, around = self._counts
        own: Array = (inside > 2 * around + 1e-3).astype(np.uint8)
        rows, columns = window(grown(expected, _REACH, _REACH_PX), self._picture.shape)
        pixels = own.take(self._picture.colors[rows, columns])
        if not pixels.size:
            return None
        # OpenCV's own opening shifts the image by a pixel when the kernel's side is even.
        pixels = cv2.dilate(cv2.erode(pixels, _SPECK, anchor=(0, 0)), _SPECK, anchor=(1, 1))
        stats = cv2.connectedComponentsWithStats(pixels)[2][1:].astype(float)
        corners = stats[:, :2] + np.array([columns.start, rows.start])
        patches, areas = np.hstack([corners, corners + stats[:, 2:4]]), stats[:, 4]
        within = common_area(patches, expected) > 0.5 * box_area(patches)
        if not within.any():
            return None
        patches = patches[within & (areas > 0.05 * areas[within].max())]
        return np.concatenate([patches[:, :2].min(axis=0), patches[:, 2:].max(axis=0)])
