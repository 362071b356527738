"""The life cycle that every camera shares: fail loudly at first, later reopen quietly."""

import time
from abc import ABC, abstractmethod

from maskgcrl.core.devices import Frame
from maskgcrl.core.errors import UserError

WAIT_S = 0.1
"""About how long `read` waits for a frame."""
_SILENCE_S = 2.0
_RETRY_S = 0.5
_OLDEST_STAMP_NS = 10**10


class ReopeningCamera(ABC):
    def __init__(self) -> None:
        self._open()
        self._is_open, self._closed = True, False
        self._deadline = time.monotonic() + _SILENCE_S

    @abstractmethod
    def _open(self) -> None:
        """Start streaming, or raise `UserError`."""

    @abstractmethod
    def _grab(self) -> Frame | None: ...

    @abstractmethod
    def _release(self) -> None: ...

    def read(self) -> Frame | None:
        started = time.monotonic()
        if self._is_open and (frame := self._grab()) is not None:
            self._deadline = time.monotonic() + _SILENCE_S
            return frame
        if started > self._deadline and not self._closed:
            self._reopen()
        time.sleep(max(0.0, started + WAIT_S - time.monotonic()))
        return None

    def close(self) -> None:
        self._closed = True
        self._shut()

    def _shut(self) -> None:
        if self._is_open:
            self._is_open = False
            self._release()

    def _reopen(self) -> None:
        self._shut()
        try:
            self._open()
        except UserError:
            self._deadline = time.monotonic() + _RETRY_S
        else:
            self._is_open, self._deadline = True, time.monotonic() + _SILENCE_S


def capture_stamp_ns(age_s: float) -> int:
    """When a frame of this age was taken. An absurd age comes from another clock, so: now."""
    age_ns = round(age_s * 1e9)
    return time.time_ns() - (age_ns if 0 <= age_ns < _OLDEST_STAMP_NS else 0)
