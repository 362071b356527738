"""The models on a thread of their own and the tracker on the caller's: a mask for each frame."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from maskgcrl.core.arrays import Floats, Image, Mask
from maskgcrl.core.boxes import filled
from maskgcrl.perception.detection import Detection, Detector
from maskgcrl.perception.motion import Picture
from maskgcrl.perception.silhouette import Silhouette
from maskgcrl.perception.tracker import Tracker

REST_NS = 10**9
"""While the models and the tracker agree, the processor is left to the learner for this long."""


class _Answer(NamedTuple):
    detections: list[Detection]
    silhouette: Silhouette | None
    took_s: float


class Follower:
    def __init__(
        self, detector: Detector, realtime: bool, clock: Callable[[], float] = time.thread_time
    ) -> None:
        """Without `realtime` the stamps are a simulator's or a file's. Frames then wait for the
        models, whose answer is held back until the stamps have advanced by the time it took."""
        self._detector, self._realtime, self._clock = detector, realtime, clock
        self._thread, self._tracker = ThreadPoolExecutor(1, "detector"), Tracker()
        self._job: Future[_Answer] | None = None
        self._asked_ns, self._answered_ns, self._last_ns = 0, 0, -1
        self._silhouette: Silhouette | None = None
        self.phrases: tuple[str, ...] = ()
        self.detections: list[Detection] = []
        """The latest answer, which is of an earlier frame."""

    def aim(self, phrases: tuple[str, ...]) -> None:
        """Follow `phrases[0]` from now on, starting afresh."""
        self.phrases, self.detections = phrases, []
        self._tracker.restart()

    def __call__(self, image: Image, stamp_ns: int) -> Mask:
        """The target's mask in this frame. A frame that is shown again changes nothing."""
        if stamp_ns != self._last_ns:
            self._last_ns = stamp_ns
            self._tracker.update(image, stamp_ns)
            self._collect()
            if not self._job and not self._rests():
                self._ask(image)
        if (box := self._tracker.box) is not None and self._silhouette:
            return self._silhouette.mask(self._tracker.picture, box, image.shape)
        return filled(box, image.shape)

    def _collect(self) -> None:
        if not (self._job and self._has_arrived(self._job)):
            return
        job, self._job = self._job, None
        if self._tracker.awaits_detection:
            self.detections, silhouette, _ = job.result()
            self._silhouette, self._answered_ns = silhouette or self._silhouette, self._last_ns
            self._tracker.correct(self.detections)

    def _has_arrived(self, job: Future[_Answer]) -> bool:
        if self._realtime:
            return job.done()
        due_ns = self._asked_ns + job.result().took_s * 1e9
        return not self._tracker.awaits_detection or due_ns <= self._last_ns

    def _rests(self) -> bool:
        settled = self._tracker.is_sure and self._tracker.box is not None
        recent = self._last_ns - self._answered_ns < REST_NS
        return settled and recent and not self._detector.outliner

    def _ask(self, image: Image) -> None:
        tracker, self._asked_ns = self._tracker, self._last_ns
        tracker.mark()
        question = image.copy(), tracker.picture, self.phrases, tracker.candidate
        in_full = tracker.box is not None or any(each.vouched for each in self.detections)
        self._job = self._thread.submit(self._answer, *question, in_full)

    def _answer(
        self,
        image: Image,
        picture: Picture,
        phrases: tuple[str, ...],
        box: Floats | None,
        in_full: bool,
    ) -> _Answer:
        detector, started, silhouette = self._detector, self._clock(), None
        if box is None or in_full:
            detections = detector.detect(image, phrases, box)
        else:
            detections = detector.confirm(image, phrases, box)
        if box is not None and detector.outliner:
            silhouette = Silhouette(picture, box, detector.outliner(image, box))
        return _Answer(detections, silhouette, self._clock() - started)

    def close(self) -> None:
        self._thread.shutdown()
