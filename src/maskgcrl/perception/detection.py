"""A model proposes boxes, and the target's phrase competes with the others for each."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from maskgcrl.core.arrays import Bools, Floats, Image, Mask
from maskgcrl.core.boxes import box_area, clipped, iou

SAME_THING_IOU = 0.5
_MOST_THINGS, _MOST_CHECKS = 8, 3
# In clutter a close-up shows much else, which lowers the checker's score. So a box that has this
# many times the score that the model needs alone, needs only this share of the checker's.
_SURE, _LENIENCE = 2.5, 0.05
_SMALL_SHARE = 0.05
"""Of the image's area. A model finds a thing this small, yet may give its name next to no score."""


class Thresholds(NamedTuple):
    find: float
    """The score that makes a box the target."""
    keep: float
    """The score that bears out a target that is already followed."""


class Model(Protocol):
    thresholds: Thresholds

    def look(self, image: Image, phrases: tuple[str, ...]) -> tuple[Floats, Floats]:
        """Boxes in the image's pixels, (N, 4), and their scores from 0 to 1, (N, phrases)."""
        ...


class Checker(Protocol):
    thresholds: Thresholds

    def scores(self, image: Image, box: Floats, phrases: tuple[str, ...]) -> Floats:
        """How well each phrase names what is in the box, from 0 to 1."""
        ...


class Outliner(Protocol):
    def __call__(self, image: Image, box: Floats) -> Mask:
        """The silhouette of what is in the box."""
        ...


@dataclass(frozen=True)
class Detection:
    box: Floats
    score: float
    rival: str
    """The phrase that fits this box better than the target's does, if one does."""
    found: bool
    """It scores enough, and has no rival."""
    plausible: bool
    """It has no rival, and scores enough for a target that is already followed."""
    vouched: bool = False
    """It rests on the model's word more than on the checker's, so `confirm` would not find it."""


def things(boxes: Floats, scores: Floats, worth: Bools) -> list[tuple[int, Bools]]:
    """A model gives one thing several boxes. For each thing, by score: its best box, and all."""
    free, groups = worth & (box_area(boxes) >= 1), list[tuple[int, Bools]]()
    while free.any() and len(groups) < _MOST_THINGS:
        best = int(np.where(free, scores, -1).argmax())
        groups.append((best, iou(boxes[best], boxes) > SAME_THING_IOU))
        free &= ~groups[-1][1]
    return groups


@dataclass
class Detector:
    """With a checker, the model proposes, and the scores are the checker's."""

    model: Model
    checker: Checker | None = None
    outliner: Outliner | None = None

    def detect(
        self, image: Image, phrases: tuple[str, ...], tracked: Floats | None = None
    ) -> list[Detection]:
        """Each thing that may be `phrases[0]`: those that were found first, then by score."""
        boxes, scores = self.model.look(image, phrases)
        boxes = clipped(boxes, image.shape)
        worth = scores[:, 0] >= self.model.thresholds.keep
        if self.checker and tracked is None:
            worth |= box_area(boxes) < _SMALL_SHARE * image[..., 0].size
        groups, detections = things(boxes, scores[:, 0], worth), []
        if not self.checker:
            for best, same in groups:
                best_scores = scores[same].max(axis=0)
                detections.append(_judged(boxes[best], best_scores, phrases, self.model.thresholds))
            return _ranked(detections)
        proposals = [(boxes[best], scores[best, 0]) for best, _ in groups]
        if tracked is not None:
            # Look-alikes must not crowd out the one that is followed.
            same_thing = (each for each in proposals if iou(each[0], tracked) > SAME_THING_IOU)
            rest = [each for each in proposals if iou(each[0], tracked) <= SAME_THING_IOU]
            proposals = [next(same_thing, (tracked, 0.0)), *rest]
        for box, own_score in proposals[:_MOST_CHECKS]:
            shares, least = self.checker.scores(image, box, phrases), self.checker.thresholds
            detection = _judged(box, shares, phrases, least)
            if not detection.found and own_score >= _SURE * self.model.thresholds.find:
                lenient = Thresholds(*(_LENIENCE * threshold for threshold in least))
                detection = replace(_judged(box, shares, phrases, lenient), vouched=True)
            detections.append(detection)
            if detection.found:
                break
        return _ranked(detections)

    def warm_up(self, phrases: tuple[str, ...]) -> None:
        """Encode the phrases and run each network once, so that no real frame waits for that."""
        self.detect(np.zeros((36, 64, 3), np.uint8), phrases, np.array([0.0, 0, 36, 36]))

    def confirm(self, image: Image, phrases: tuple[str, ...], box: Floats) -> list[Detection]:
        """As `detect`, where only this box matters. A checker does that in a fifth of the time."""
        if not self.checker:
            return self.detect(image, phrases)
        scores = self.checker.scores(image, box, phrases)
        return [_judged(box, scores, phrases, self.checker.thresholds)]


def _judged(box: Floats, scores: Floats, phrases: tuple[str, ...], least: Thresholds) -> Detection:
    score, winner = float(scores[0]), int(scores.argmax())
    found, plausible = (score >= threshold and not winner for threshold in least)
    return Detection(box, score, phrases[winner] if winner else "", found, plausible)


def _ranked(detections: list[Detection]) -> list[Detection]:
    return sorted(detections, key=lambda detection: (not detection.found, -detection.score))
