"""Any camera that OpenCV opens, or a video file played as if it were one."""

import time
from pathlib import Path

import cv2
import numpy as np

from maskgcrl.core.camera import Pinhole
from maskgcrl.core.devices import Frame, Intrinsics
from maskgcrl.core.errors import UserError
from maskgcrl.hardware.reopening import ReopeningCamera, capture_stamp_ns

_USUAL_FPS = 30.0


class OpenCvCamera(ReopeningCamera):
    """`source` is a device's index or path, or a video file, which loops at its frame rate."""

    def __init__(self, source: int | Path, fovy_deg: float | None) -> None:
        if fovy_deg is None or not 0 < fovy_deg < 180:
            raise UserError(
                f"The camera {source} does not report its optics. Give its vertical field of "
                f"view, between 0 and 180 degrees, not {fovy_deg}."
            )
        self._source, self._fovy_deg = source, fovy_deg
        self._is_video = isinstance(source, Path) and source.is_file()
        self._due = 0.0
        super().__init__()

    def _open(self) -> None:
        source = self._source
        if isinstance(source, int):
            self._capture = cv2.VideoCapture(source)
        else:
            backend = cv2.CAP_ANY if self._is_video else cv2.CAP_V4L2
            self._capture = cv2.VideoCapture(str(source.resolve()), backend)
        # Queued frames are stale frames; with a single buffer a driver drops every other one.
        self._capture.set(cv2.CAP_PROP_BUFFERSIZE, 2)
        if not (self._capture.isOpened() and self._capture.grab()):
            self._release()
            advice = (
                "Give a video that OpenCV can decode."
                if self._is_video
                else "Plug it in, close other programs that use it, and join the group `video`."
            )
            raise UserError(f"Cannot read a frame from the camera {source}. {advice}")
        fps = self._capture.get(cv2.CAP_PROP_FPS)
        self._period_s = 1 / (fps if 0 < fps <= 1000 else _USUAL_FPS)
        self._grabbed = self._is_video

    def _grab(self) -> Frame | None:
        if not (self._next_in_video() if self._is_video else self._capture.grab()):
            return None
        # Video4Linux stamps each buffer on the monotonic clock.
        taken_s = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        stamp_ns = capture_stamp_ns(0.0 if self._is_video else time.monotonic() - taken_s)
        decoded, bgr = self._capture.retrieve()
        if not decoded:
            return None
        height, width = bgr.shape[:2]
        focal = Pinhole(height, width, self._fovy_deg).focal_px
        intrinsics = Intrinsics(focal, focal, (width - 1) / 2, (height - 1) / 2)
        image = np.asarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), np.uint8)
        return Frame(image, stamp_ns, intrinsics)

    def _next_in_video(self) -> bool:
        if not (self._grabbed or self._capture.grab()):
            # Not every container can seek, but each can be opened again.
            self._release()
            try:
                self._open()
            except UserError:
                return False
        self._grabbed = False
        now = time.monotonic()
        time.sleep(max(0.0, self._due - now))
        self._due = max(self._due, now) + self._period_s
        return True

    def _release(self) -> None:
        self._capture.release()
