"""A replay as a video: the camera's view with its mask, above the actions."""

from pathlib import Path

import cv2
import numpy as np

from maskgcrl.core.arrays import Image
from maskgcrl.core.task import Task
from maskgcrl.evaluation.offline.scoring import Scored
from maskgcrl.perception.footage import Recorder
from maskgcrl.perception.overlay import overlay

_WIDTH, _BARS_HEIGHT, _TEXT_HEIGHT = 640, 84, 24
_WHITE, _GREY = (255, 255, 255), (170, 170, 170)
_POLICY_COLORS = (60, 150, 230), (255, 140, 30), (70, 190, 70), (225, 70, 70), (170, 130, 220)
_SLOWEST_FRAME_NS = 100_000_000


class OverlayVideo:
    def __init__(self, path: Path, task: Task, policies: int) -> None:
        self._recorder, self._task = Recorder(path), task
        self._whose = ["recorded", *(f"policy{n + 1}" for n in range(policies))]
        self._bars = np.zeros((_BARS_HEIGHT, _WIDTH, 3), np.uint8)
        self._size: tuple[int, int] | None = None
        self._last_ns = self._clock_ns = 0

    def __call__(self, scored: Scored, row: dict[str, float]) -> None:
        if row["step"]:
            self._draw_bars(row)
        text = np.zeros((_TEXT_HEIGHT, _WIDTH, 3), np.uint8)
        _write(text, f"{row['episode']}: {scored.frame.prompt:.45}", 6, 17, _WHITE)
        ending = ", success" if row["success"] else ""
        _write(text, f"reward {row['reward']:.2f}{ending}", _WIDTH - 190, 17, _WHITE)
        # The first two frames set the video's rate, and a gap may lie between them.
        self._clock_ns += min(scored.frame.stamp_ns - self._last_ns, _SLOWEST_FRAME_NS)
        self._last_ns = scored.frame.stamp_ns
        self._recorder.add(np.vstack([text, self._view(scored), self._bars]), self._clock_ns)

    def _view(self, scored: Scored) -> Image:
        frame, (mask, _, detections, *_) = scored.frame, scored.sighting
        image = frame.image if "image" in frame.pieces else np.zeros((*mask.shape, 3), np.uint8)
        height, width = image.shape[:2]
        self._size = size = self._size or (_WIDTH, max(_WIDTH * height // width // 2 * 2, 2))
        fitted = cv2.resize(mask, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
        mask = np.asarray(fitted, np.uint8)
        view = np.asarray(cv2.resize(overlay(image, mask, detections), size), np.uint8)
        if scored.recorded_mask is not None:
            recorded = cv2.resize(scored.recorded_mask, size, interpolation=cv2.INTER_NEAREST_EXACT)
            outlines = cv2.findContours(recorded, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
            cv2.drawContours(view, outlines, -1, _WHITE)
        return view

    def _draw_bars(self, row: dict[str, float]) -> None:
        """For each axis: the recorded action in grey, and each policy's beside it."""
        bars, axes = self._bars, self._task.command_names
        bars[:] = 0
        middle, slot = (_BARS_HEIGHT - 20) // 2, _WIDTH // len(axes)
        width = max(min((slot - 16) // len(self._whose), 18), 2)
        for index, (axis, full) in enumerate(
            zip(axes, [*self._task.max_velocity, 1], strict=False)
        ):
            left = index * slot + 6
            cv2.line(bars, (left, middle), (left + slot - 14, middle), _GREY)
            _write(bars, axis.removesuffix("_joint")[-13:], left, _BARS_HEIGHT - 6, _GREY, 0.35)
            for number, whose in enumerate(self._whose):
                if (velocity := row.get(f"{whose}_{axis}")) is not None:
                    top = middle - round(np.clip(velocity / full, -1, 1) * (middle - 2))
                    color = _POLICY_COLORS[(number - 1) % len(_POLICY_COLORS)] if number else _GREY
                    x = left + number * width
                    cv2.rectangle(bars, (x, middle), (x + width - 2, top), color, cv2.FILLED)

    def close(self) -> None:
        self._recorder.close()


def _write(
    picture: Image, text: str, x: int, y: int, color: tuple[int, int, int], scale: float = 0.5
) -> None:
    cv2.putText(picture, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, scale, color, 1, cv2.LINE_AA)
