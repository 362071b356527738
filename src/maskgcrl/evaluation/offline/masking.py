"""A frame's goal mask: the recorded one, or one made anew."""

from collections.abc import Mapping
from typing import Any

from maskgcrl.bags.frames import Frame
from maskgcrl.core import masks
from maskgcrl.core.images import decode_mask
from maskgcrl.core.task import Task
from maskgcrl.perception.finders import ColorFinder, Finder, OpenVocabFinder, Sighting
from maskgcrl.perception.settings import OpenVocabSettings

SOURCES = {"recorded": "mask", "truth": "truth_mask", "color": "image", "open-vocab": "image"}
"""The role of the topic that each detector works from."""


class Masker:
    def __init__(self, detector: str, task: Task, given: Mapping[str, Any]) -> None:
        self.source, self._shape = SOURCES[detector], task.settings.mask_shape
        self._finder: Finder | None = None
        self._prompt = ""
        if detector == "color":
            self._finder = ColorFinder(task.color_of)
        elif detector == "open-vocab":
            from maskgcrl.perception.open_vocab import load_detector

            settings = OpenVocabSettings.pick(given)
            others = *settings.others, *task.settings.targets
            self._finder = OpenVocabFinder(
                load_detector(settings, self._shape), others, realtime=False
            )

    def aim(self, prompt: str) -> None:
        if self._finder and prompt != self._prompt:
            self._finder.aim(prompt)
            self._prompt = prompt

    def __call__(self, frame: Frame) -> Sighting:
        """Of the camera's whole view, as the detector node would publish it."""
        if self._finder:
            sighting = self._finder.frame(frame.image, frame.stamp_ns)
        else:
            sighting = Sighting(decode_mask(frame.pieces[self.source]), 0.0)
        if self.source == "mask":
            return sighting
        return sighting._replace(mask=masks.shaped(sighting.mask, self._shape))

    def close(self) -> None:
        if self._finder:
            self._finder.close()
