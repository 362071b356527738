"""Reading and writing image and video files."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from maskgcrl.core.arrays import Image
from maskgcrl.core.errors import UserError

_CODECS = {".mp4": "mp4v", ".avi": "MJPG"}
_USUAL_FPS = 30.0


def read_image(path: Path) -> Image | None:
    """None if the file is no image."""
    bgr = cv2.imread(str(path)) if cv2.haveImageReader(str(path)) else None
    return None if bgr is None else np.asarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), np.uint8)


def read_video(path: Path) -> Iterator[tuple[Image, int]]:
    """Each frame with its time in nanoseconds."""
    capture = cv2.VideoCapture(str(path.resolve()))
    fps = capture.get(cv2.CAP_PROP_FPS)
    period_ns = round(1e9 / (fps if 0 < fps <= 1000 else _USUAL_FPS))
    try:
        for number in count():
            decoded, bgr = capture.read()
            if not decoded and not number:
                raise UserError(f"{path} is neither an image nor a video that OpenCV can decode.")
            if not decoded:
                return
            yield np.asarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), np.uint8), number * period_ns
    finally:
        capture.release()


class Recorder:
    """Writes frames to a video, or the last of them to an image, by the path's suffix."""

    def __init__(self, path: Path) -> None:
        self._path, self._codec = path, _CODECS.get(path.suffix.lower())
        if not (self._codec or cv2.haveImageWriter(str(path))):
            raise UserError(f"Cannot write {path}. Name a .png, .jpg, {' or '.join(_CODECS)} file.")
        if not path.parent.is_dir():
            raise UserError(f"Cannot write {path}: there is no folder {path.parent}.")
        self._video: Any = None
        self._held: tuple[Any, int] | None = None

    def add(self, image: Image, stamp_ns: int) -> None:
        # A frame waits for the next, because the first two tell the frame rate.
        if self._held and self._codec:
            self._write(self._held[0], 1e9 / max(stamp_ns - self._held[1], 10**6))
        self._held = cv2.cvtColor(image, cv2.COLOR_RGB2BGR), stamp_ns

    def _write(self, bgr: Any, fps: float) -> None:
        if self._codec:
            if self._video is None:
                code, size = cv2.VideoWriter.fourcc(*self._codec), bgr.shape[1::-1]
                self._video = cv2.VideoWriter(str(self._path), code, round(fps, 2), size)
            self._video.write(bgr)
        if not (self._video.isOpened() if self._codec else cv2.imwrite(str(self._path), bgr)):
            raise UserError(f"Cannot write {self._path}.")

    def close(self) -> None:
        if self._held:
            self._write(self._held[0], _USUAL_FPS)
        if self._video is not None:
            self._video.release()
