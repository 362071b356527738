"""Progress of long work: a bar on a terminal, and a line now and then in a log."""

import sys
import time
from collections import deque
from datetime import timedelta
from types import TracebackType
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, TextColumn
from rich.progress import Progress as Bar

_LINE_EVERY_S = 5.0
_BAR_EVERY_S = 0.2


class Progress:
    """Shows the count, the success rate of the last `window` episodes and the time left."""

    def __init__(self, label: str, unit: str, total: int, done: int = 0, window: int = 50) -> None:
        self._label, self._unit, self._total = label, unit, total
        self._first, self._started = done, time.monotonic()
        self._shown = self._started
        self._recent: deque[bool] = deque(maxlen=window)
        self._bar = None
        if sys.stderr.isatty():
            columns = TextColumn(label), BarColumn(20), TextColumn("{task.description}")
            console = Console(stderr=True)
            self._bar = Bar(*columns, console=console, auto_refresh=False, transient=True)
            self._task = self._bar.add_task("", total=total, completed=done)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self.close()

    def close(self) -> None:
        if self._bar:
            self._bar.stop()

    def episode(self, success: bool) -> None:
        self._recent.append(success)

    def show(self, done: int) -> None:
        now = time.monotonic()
        if (
            now - self._shown < (_BAR_EVERY_S if self._bar else _LINE_EVERY_S)
            or done <= self._first
        ):
            return
        self._shown = now
        left = max(self._total - done, 0) * (now - self._started) / (done - self._first)
        rate = f", success {sum(self._recent) / len(self._recent):.0%}" if self._recent else ""
        text = f"{done:,}/{self._total:,} {self._unit}{rate}, {timedelta(0, int(left))} left"
        if self._bar:
            self._bar.start()
            self._bar.update(self._task, completed=done, description=text, refresh=True)
        else:
            print(f"{self._label}: {text}", file=sys.stderr, flush=True)
