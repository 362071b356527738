"""A box for every frame, from detections that are rare, late and sometimes wrong."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from maskgcrl.core.arrays import Floats, Image
from maskgcrl.core.boxes import box_area, iou
from maskgcrl.perception.detection import Detection
from maskgcrl.perception.motion import Picture, jumped
from maskgcrl.perception.track import Track

SIGHTINGS = 2
"""Detections in a row that must find one thing before it is shown."""
MISSES = 4
"""Detections in a row that must overlook a target in plain view before it is given up."""
_SAME_IOU = 0.4
_AGREED_IOU = 0.8
_PLAIN_VIEW_SHARE = 0.05
_MOST_FRAMES = 64


class Tracker:
    """Call `update` with each frame, `mark` when the last one goes to the detector, and `correct`
    with the detector's answer."""

    def __init__(self) -> None:
        self._last: Picture | None = None
        self.restart()

    def restart(self) -> None:
        """Forget the target, and the detection that is under way."""
        self._track: Track | None = None
        self._sightings = self._misses = 0
        self._since_mark: deque[Picture] = deque()
        self._marked_box: Floats | None = None
        self._stride, self._frames = 1, 0
        self.is_sure = False
        """Whether the last detection found what is followed."""

    @property
    def box(self) -> Floats | None:
        """The target in the last frame's pixels."""
        return self.candidate if self._sightings >= SIGHTINGS else None

    @property
    def candidate(self) -> Floats | None:
        """What is followed, even if it has not yet persisted."""
        return self._in_view.box * self.picture.to_image if self._in_view else None

    @property
    def picture(self) -> Picture:
        assert self._last
        return self._last

    @property
    def _in_view(self) -> Track | None:
        return self._track if self._track and not self._track.is_away else None

    @property
    def awaits_detection(self) -> bool:
        return bool(self._since_mark)

    def update(self, image: Image, stamp_ns: int) -> None:
        picture = Picture(image, stamp_ns)
        if self._last and jumped(self._last, picture):
            self.restart()
        self._last = picture
        if self._track and not self._track.follow(picture):
            self._track, self._sightings = None, 0
        self._frames += 1
        if self._since_mark and self._frames % self._stride == 0:
            self._since_mark.append(picture)
            if len(self._since_mark) > _MOST_FRAMES:
                # However slow the detector, memory and the time to catch up stay bounded.
                self._since_mark, self._stride = (
                    deque(list(self._since_mark)[::2]),
                    2 * self._stride,
                )

    def mark(self) -> None:
        self._since_mark, self._stride, self._frames = deque([self.picture]), 1, 0
        self._marked_box = self._in_view.box if self._in_view else None

    def correct(self, detections: Sequence[Detection]) -> None:
        if not self._since_mark:
            return
        then, self.is_sure = self._since_mark[0], False
        if self._track and self._marked_box is not None:
            self._weigh(detections, self._marked_box, then)
        found = next((d.box / then.to_image for d in detections if d.found), None)
        if not self._in_view and found is not None and (track := self._carried(found)):
            self._track, self._sightings, self._misses = track, 1, 0
        self._since_mark.clear()

    def _weigh(self, detections: Sequence[Detection], box: Floats, then: Picture) -> None:
        """Only a detection of the tracked box counts: any other is a look-alike or a mistake."""
        shown = self._sightings >= SIGHTINGS
        fitting = [d for d in detections if d.found or (shown and d.plausible)]
        boxes = [d.box / then.to_image for d in fitting]
        overlaps = iou(np.reshape(boxes, (-1, 4)), box)
        if (overlaps > _SAME_IOU).any():
            self._sightings, self._misses = self._sightings + 1, 0
            self.is_sure = fitting[overlaps.argmax()].found
            if overlaps.max() < _AGREED_IOU and then.holds(box):
                anew = self._carried(boxes[overlaps.argmax()])
                # A loose box can hide the colours that the track goes by.
                if anew and self._track and anew.by_color >= self._track.by_color:
                    self._track = anew
            return
        # A detector does not know an object that is cut off or too near, so that miss says nothing.
        near = box_area(box) > _PLAIN_VIEW_SHARE * then.gray.size
        self._misses += then.holds(box) and not near
        if not shown or self._misses >= MISSES:
            self._track, self._sightings = None, 0

    def _carried(self, box: Floats) -> Track | None:
        """A track from the marked frame, brought up to the present."""
        then, *later = self._since_mark
        if self._last and self._last is not self._since_mark[-1]:
            later.append(self._last)
        track = Track(box, then)
        return track if all(map(track.follow, later)) and not track.is_away else None
