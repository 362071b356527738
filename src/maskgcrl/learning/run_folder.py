"""A run's settings, its table of episodes and its TensorBoard events."""

import csv
import fcntl
import os
import time
from collections.abc import Mapping
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from maskgcrl.core import runs
from maskgcrl.core.episodes import Outcome
from maskgcrl.core.errors import UserError
from maskgcrl.core.files import PARTIAL, replacing
from maskgcrl.core.schema import write_yaml
from maskgcrl.core.spreadsheets import spreadsheet_text
from maskgcrl.learning.plan import Plan

COLUMNS = ("episode", "target", "steps", "return", "success", "total_steps", "seconds")


class RunFolder:
    """Holds the folder against other processes from the start, and writes once it is opened."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self.path = plan, plan.folder
        self.path.mkdir(parents=True, exist_ok=True)
        self._lock = os.open(self.path, os.O_RDONLY)
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(self._lock)
            raise UserError(f"Another run is using {self.path}.") from None

    def open(self, steps: int, episodes: int) -> None:
        """Go on after this many steps and episodes; what a killed run logged later is dropped."""
        for leftover in self.path.rglob(f"{PARTIAL}*"):
            leftover.unlink()
        if steps < self._plan.sac.steps:
            # They describe a policy that is about to change.
            for name in (runs.RESULTS_FILE, runs.ANIMATION_FILE, runs.CURVE_FILE):
                (self.path / name).unlink(missing_ok=True)
        with replacing(self.path / runs.SETTINGS_FILE) as partial:
            write_yaml(partial, self._plan.settings())
        table = self.path / runs.EPISODES_FILE
        rows = table.read_bytes().splitlines(keepends=True)[1:] if table.exists() else []
        with replacing(table) as partial:
            partial.write_bytes(b"".join([",".join(COLUMNS).encode() + b"\r\n", *rows[:episodes]]))
        self._table = table.open("a", encoding="utf-8", newline="")
        self._events = RecordWriter(
            (self.path / f"events.out.tfevents.{time.time_ns()}.maskgcrl").open("wb")
        )
        self._event(step=0, file_version="brain.Event:2")
        self._event(step=steps + 1, session_log=SessionLog(status=SessionLog.START))

    def _event(self, **fields: object) -> None:
        self._events.write(Event(wall_time=time.time(), **fields).SerializeToString())

    def log(self, steps: int, scalars: Mapping[str, float]) -> None:
        values = [Summary.Value(tag=tag, simple_value=value) for tag, value in scalars.items()]
        self._event(step=steps, summary=Summary(value=values))

    def add_episode(self, outcome: Outcome, steps: int, seconds: float) -> None:
        target = spreadsheet_text(outcome.target)
        figures = outcome.steps, round(outcome.total_reward, 4), int(outcome.success)
        csv.writer(self._table).writerow(
            [outcome.episode, target, *figures, steps, f"{seconds:.2f}"]
        )
        tags = "episode/steps", "episode/return", "episode/success"
        self.log(steps, dict(zip(tags, figures, strict=True)))

    def flush(self) -> None:
        self._table.flush()
        self._events.flush()

    def close(self) -> None:
        try:
            self._table.close()
            self._events.close()
        finally:
            os.close(self._lock)


def read_episodes(folder: Path) -> list[dict[str, str]]:
    with (folder / runs.EPISODES_FILE).open(encoding="utf-8", newline="") as table:
        return list(csv.DictReader(table))
