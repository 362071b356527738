"""The colour stream of a RealSense camera (D405, D435) or of a recording made with one."""

import threading
import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from maskgcrl.core.devices import Frame, Intrinsics
from maskgcrl.core.errors import UserError, require
from maskgcrl.hardware.reopening import WAIT_S, ReopeningCamera, capture_stamp_ns

RECORDING_SUFFIXES = (".db3", ".bag")
_END_OF_FILE_POLL_S = 0.005
_TO_RGB = {
    "rgb8": None,
    "bgr8": cv2.COLOR_BGR2RGB,
    "rgba8": cv2.COLOR_RGBA2RGB,
    "bgra8": cv2.COLOR_BGRA2RGB,
}


class Mode(NamedTuple):
    width: int
    height: int
    fps: int


def best_mode(modes: Iterable[Mode]) -> Mode:
    """At least 30 fps if possible, then the size nearest to 848×480, then up to 60 fps."""
    return min(
        modes,
        key=lambda mode: (
            max(30 - mode.fps, 0),
            abs(mode.width - 848) + abs(mode.height - 480),
            abs(mode.fps - 60),
        ),
    )


class RealSenseCamera(ReopeningCamera):
    """`source` is a serial number, a recording to loop, or None for the only camera plugged in.

    `context` is a `pyrealsense2.context` to look for cameras in, in place of the USB ports.

    It uses librealsense's sensor interface. A `pipeline` restarts a recording on a thread that is
    not synchronised with `start` and `stop`, and destroys the device while its reader thread still
    has work queued. Either race corrupts the heap.
    """

    def __init__(self, source: str | Path | None = None, context: Any = None) -> None:
        try:
            self._rs = require("pyrealsense2", "realsense")
        except UserError as error:
            raise UserError(f"{error} It also needs: sudo apt install libusb-1.0-0") from None
        self._source, self._context = source, context
        self._device: Any = None
        self._sensor: Any = None
        self._profile: Any = None
        self._newest_frame = deque[Frame](maxlen=1)
        self._frame_arrived = threading.Event()
        super().__init__()

    def _open(self) -> None:
        try:
            if self._context is None:
                # With DDS on, the library would search the network for cameras.
                self._context = self._rs.context({"dds": {"enabled": False}})
            self._device = self._open_device()
            self._sensor, self._profile = self._select_stream()
            lens = self._profile.as_video_stream_profile().get_intrinsics()
            self._intrinsics = Intrinsics(lens.fx, lens.fy, lens.ppx, lens.ppy)
            self._conversion = _TO_RGB[self._profile.format().name]
            self._start_stream()
        except UserError:
            self._release()
            raise
        except RuntimeError as error:
            self._release()
            advice = (
                "Give a RealSense recording that has a colour stream."
                if isinstance(self._source, Path)
                else "Close other programs that use it, and install librealsense's udev rules."
            )
            raise UserError(
                f"Cannot open the RealSense {self._source or 'camera'} ({error}). {advice}"
            ) from None

    def _open_device(self) -> Any:
        if isinstance(self._source, Path):
            return self._context.load_device(str(self._source))
        serial_number = self._rs.camera_info.serial_number
        found = {device.get_info(serial_number): device for device in self._context.devices}
        if self._source is None and len(found) == 1:
            # Kept, so that another camera is never taken for this one after an unplug.
            (self._source,) = found
        if self._source not in found:
            raise UserError(
                f"Expected {f'the RealSense {self._source}' if self._source else 'one RealSense'}, "
                f"found: {', '.join(found) or 'none'}. Plug it into a USB 3 port, and choose among "
                "several with realsense:SERIAL."
            )
        return found[self._source]

    def _select_stream(self) -> tuple[Any, Any]:
        """The sensor and the stream profile of the best colour mode."""
        # The D405 has no colour sensor of its own, so every sensor is asked.
        streams = [
            (sensor, profile)
            for sensor in self._device.query_sensors()
            for profile in sensor.get_stream_profiles()
            if profile.stream_type() == self._rs.stream.color
        ]
        if not streams:
            raise UserError(
                f"The RealSense {self._source} has no colour stream. Use a D405, a D435, or a "
                "RealSense recording that has one."
            )
        formats = {profile.format().name for _, profile in streams}
        if not (encoding := next((name for name in _TO_RGB if name in formats), None)):
            raise UserError(
                f"{self._source} holds {', '.join(sorted(formats))}. "
                f"Record one of {', '.join(_TO_RGB)}."
            )
        streams_by_mode = {}
        for sensor, profile in streams:
            if profile.format().name == encoding:
                video = profile.as_video_stream_profile()
                streams_by_mode[Mode(video.width(), video.height(), video.fps())] = sensor, profile
        return streams_by_mode[best_mode(streams_by_mode)]

    def _start_stream(self) -> None:
        self._sensor.open(self._profile)
        self._sensor.start(self._on_frame)
        self._flush_playback()

    def _flush_playback(self) -> None:
        """Wait until a recording's reader thread has run all the work that is queued for it."""
        if self._device.is_playback():
            # On a playback that is not paused, `resume` only flushes that thread.
            self._device.as_playback().resume()

    def _grab(self) -> Frame | None:
        """The newest frame, or None after `WAIT_S`. A recording restarts at its end."""
        deadline = time.monotonic() + WAIT_S
        is_recording = isinstance(self._source, Path)
        while not self._newest_frame:
            if time.monotonic() >= deadline:
                return None
            if is_recording and self._device.current_status() == self._rs.playback_status.stopped:
                with suppress(RuntimeError):
                    self._start_stream()
            self._frame_arrived.wait(_END_OF_FILE_POLL_S if is_recording else WAIT_S)
            self._frame_arrived.clear()
        return self._newest_frame.pop()

    def _on_frame(self, colour: Any) -> None:
        """Copy the frame on the library's thread, so that no buffer of the library is kept.

        Kept buffers stall the stream. One that outlives a recording's restart also holds the last
        reference to its pool, which librealsense then frees while it still uses it.
        """
        # A recording stands in for a live camera, so its frames count as taken now.
        live = not isinstance(self._source, Path)
        on_host_clock = colour.frame_timestamp_domain != self._rs.timestamp_domain.hardware_clock
        age_s = time.time() - colour.timestamp / 1000 if live and on_host_clock else 0.0
        stamp_ns = capture_stamp_ns(age_s)
        pixels = np.asarray(colour.get_data())
        if self._conversion is not None:
            pixels = cv2.cvtColor(pixels, self._conversion)
        self._newest_frame.append(Frame(np.array(pixels, np.uint8), stamp_ns, self._intrinsics))
        self._frame_arrived.set()

    def _release(self) -> None:
        if self._sensor is not None:
            for step in (self._sensor.stop, self._sensor.close):
                # Each raises after an unplug, or if the stream did not start.
                with suppress(RuntimeError):
                    step()
                # The reader thread must not use the sensor or the device once they are freed.
                self._flush_playback()
        if self._device is not None and isinstance(self._source, Path):
            self._context.unload_device(str(self._source))
        self._profile = self._sensor = self._device = None
        self._newest_frame.clear()
