"""The detectors that work from images, behind one face, for the node and for `maskgcrl detect`."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol

from maskgcrl.core.arrays import Image, Mask
from maskgcrl.core.boxes import filled
from maskgcrl.core.colors import color_mask
from maskgcrl.perception.detection import Detection, Detector
from maskgcrl.perception.follower import Follower
from maskgcrl.perception.prompts import phrases, rivals


class Sighting(NamedTuple):
    mask: Mask
    score: float
    detections: Sequence[Detection] = ()


class Finder(Protocol):
    def aim(self, prompt: str) -> None:
        """Look for this from now on, or raise `UserError` and keep the last prompt."""

    def still(self, image: Image) -> Sighting:
        """The target in an image on its own."""

    def frame(self, image: Image, stamp_ns: int) -> Sighting:
        """The target in the next frame of a stream."""

    def close(self) -> None: ...


class ColorFinder:
    def __init__(self, color_of: Callable[[str], str]) -> None:
        self._color_of, self._color = color_of, ""

    def aim(self, prompt: str) -> None:
        self._color = self._color_of(prompt)

    def still(self, image: Image) -> Sighting:
        mask = color_mask(image, self._color)
        return Sighting(mask, float(mask.any()))

    def frame(self, image: Image, stamp_ns: int) -> Sighting:
        return self.still(image)

    def close(self) -> None:
        """It holds nothing."""


class OpenVocabFinder:
    def __init__(self, detector: Detector, others: Iterable[str], realtime: bool) -> None:
        self._detector, self._others = detector, tuple(others)
        self._follower = Follower(detector, realtime)
        detector.warm_up(rivals(self._others))

    def aim(self, prompt: str) -> None:
        self._follower.aim(phrases(prompt, self._others))

    def still(self, image: Image) -> Sighting:
        detections = self._detector.detect(image, self._follower.phrases)
        box = next((detection.box for detection in detections if detection.found), None)
        if box is not None and self._detector.outliner:
            return _sighting(self._detector.outliner(image, box), detections)
        return _sighting(filled(box, image.shape), detections)

    def frame(self, image: Image, stamp_ns: int) -> Sighting:
        return _sighting(self._follower(image, stamp_ns), self._follower.detections)

    def close(self) -> None:
        self._follower.close()


def _sighting(mask: Mask, detections: Sequence[Detection]) -> Sighting:
    return Sighting(mask, detections[0].score if detections else 0.0, detections)
