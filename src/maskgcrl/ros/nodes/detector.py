"""Makes each frame's goal mask."""

from typing import Any

import psutil
from std_msgs.msg import String

from maskgcrl.core import masks
from maskgcrl.core.errors import UserError
from maskgcrl.core.images import decode_image, decode_mask
from maskgcrl.perception.finders import ColorFinder, Finder, OpenVocabFinder
from maskgcrl.perception.overlay import overlay
from maskgcrl.ros import messages, topics
from maskgcrl.ros.node import GraphNode, run_node
from maskgcrl.ros.settings import DetectorSettings


class Detector(GraphNode[DetectorSettings]):
    NAME, SETTINGS = "detector", DetectorSettings
    SENDS_IMAGES = True
    _finder: Finder | None = None

    def start(self) -> None:
        self._shape, self._prompted = self.task.settings.mask_shape, False
        self._masks, self._detecting = self.publisher(topics.MASK), self.publisher(topics.DETECTING)
        self.listen(topics.PROMPT, self._on_prompt)
        if self.settings.detector == "truth":
            self.listen(topics.TRUTH_MASK, lambda truth: self._publish(decode_mask(truth), truth))
        elif self.settings.detector == "external":
            raise UserError(
                "With detector external, your own node publishes goal/mask, not this one."
            )
        else:
            by_color = self.settings.detector == "color"
            self._finder = ColorFinder(self.task.color_of) if by_color else self._open_vocab()
            self._overlays = self.publisher(topics.OVERLAY)
            self.listen(self.image_topic, self._on_image, newest=True)

    def _open_vocab(self) -> Finder:
        with self.interruptible():
            from maskgcrl.learning.compute import use_threads
            from maskgcrl.perception.open_vocab import load_detector

            # The other half keeps the tracker, the policy and the driver on time.
            use_threads(max((psutil.cpu_count(logical=False) or 1) // 2, 1))
            detector = load_detector(self.settings, self._shape)
        others = *self.settings.others, *self.task.settings.targets
        return OpenVocabFinder(detector, others, self.settings.realtime)

    def _on_prompt(self, prompt: Any) -> None:
        try:
            if self._finder:
                self._finder.aim(prompt.data)
        except UserError as error:
            self.complain(f"Keeping the last prompt. {error}")
        else:
            self._prompted = True
            self.complain("")
            self._detecting.publish(String(data=prompt.data))

    def _on_image(self, image: Any) -> None:
        if not (self._finder and self._prompted):
            return
        try:
            pixels = decode_image(image)
        except UserError as error:
            # A camera that never gave a good image is set up wrongly; one bad image is a glitch.
            if "masks" not in self.counts:
                raise
            self.count("bad images")
            self.complain(str(error))
        else:
            sighting = self._finder.frame(pixels, stamp_ns := messages.stamp_of(image))
            self._publish(sighting.mask, image)
            if self._overlays.get_subscription_count():
                picture = overlay(pixels, sighting.mask, sighting.detections)
                self._overlays.publish(messages.image_message(picture, stamp_ns))

    def _publish(self, silhouette: Any, source: Any) -> None:
        mask = masks.shaped(silhouette, self._shape)
        self._masks.publish(messages.image_message(mask, messages.stamp_of(source)))
        self.count("masks")

    def close(self) -> None:
        if self._finder:
            self._finder.close()


def main() -> None:
    run_node(Detector)


if __name__ == "__main__":
    main()
