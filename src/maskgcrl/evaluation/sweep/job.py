"""One run of a sweep: `maskgcrl train` in a process of its own, whose failure harms no other."""

import ctypes
import fcntl
import json
import shlex
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from maskgcrl.core import runs
from maskgcrl.core.errors import UserError

_PR_SET_PDEATHSIG = 1
_POLL_S = 0.1
_RECEIPT_FILE = "sweep.json"
# The others would make it another experiment.
_MAY_CHANGE = ("steps", "device", "threads", "checkpoint_seconds")
_stopped: set[str] = set()


@dataclass(frozen=True)
class Job:
    name: str
    folder: Path
    given: dict[str, Any]
    """The settings for `maskgcrl train`."""
    resolved: dict[str, Any]
    """What the run's settings file will hold."""

    def stored_settings(self) -> dict[str, Any]:
        path = self.folder / runs.SETTINGS_FILE
        return runs.read_settings(path) if path.exists() else {}

    def results(self) -> dict[str, Any]:
        path = self.folder / runs.RESULTS_FILE
        return dict(json.loads(path.read_bytes())) if path.exists() else {}

    def is_finished(self) -> bool:
        """Refuses a folder that holds a run with other settings."""
        stored = self.stored_settings()
        fixed = {key: value for key, value in stored.items() if key not in _MAY_CHANGE}
        runs.refuse_changes(fixed, self.resolved, whose := f"The run in {self.folder}")
        if self.results() and stored["steps"] > self.resolved["steps"]:
            runs.refuse_changes({"steps": stored["steps"]}, self.resolved, whose)
        receipt = self.folder / _RECEIPT_FILE
        asked = receipt.exists() and receipt.read_text() == self.receipt()
        return asked and self.is_trained()

    def is_trained(self) -> bool:
        """Whether the run has done its steps. One that learns on loses its results."""
        steps = self.stored_settings().get("steps")
        return steps == self.resolved["steps"] and bool(self.results())

    def receipt(self) -> str:
        """What a finished run keeps of the request that its results answer."""
        return json.dumps({"trials": self.given.get("trials"), "steps": self.resolved["steps"]})

    def command(self) -> list[str]:
        """A module to run, and its arguments."""
        resumable = (self.folder / runs.CHECKPOINT_FILE).exists()
        if self.is_trained() and not resumable:
            trials, threads = json.dumps(self.given.get("trials")), str(self.resolved["threads"])
            return [f"{__package__}.retrial", str(self.folder), trials, threads]
        flags = [_flag(key, x) for key, x in self.given.items() if key != "task" and x is not None]
        resume = ["--resume"] if resumable else []
        return ["maskgcrl", "train", self.given["task"], f"--out={self.folder}", *flags, *resume]


def _flag(key: str, value: Any) -> str:
    name = key.replace("_", "-")
    if isinstance(value, bool):
        return f"--{name}" if value else f"--no-{name}"
    return f"--{name}={','.join(map(str, value)) if isinstance(value, list) else value}"


def _log(folder: Path) -> Path:
    return folder.with_suffix(".log")


def last_words(folder: Path) -> str:
    """Where a run has got to, or why it failed."""
    log = _log(folder)
    lines = log.read_text(errors="replace").strip().splitlines() if log.exists() else []
    return lines[-1].removeprefix("maskgcrl: ") if lines else "Not started."


def stop(sweep: str) -> None:
    """Have this process's runs of that sweep save and end, and start no more."""
    _stopped.add(sweep)


def execute(job: Job, sweep: str) -> None:
    """Finish the run from wherever it is, or raise the reason why not."""
    if not job.folder.parent.is_dir():
        raise UserError(f"The worker cannot see {job.folder.parent}. Use a shared file system.")
    with _log(job.folder).open("a+b", buffering=0) as log:
        # The run inherits this lock, so one whose worker has died is waited for while it saves.
        fcntl.flock(log, fcntl.LOCK_EX)
        if sweep in _stopped or job.is_finished():
            return
        if not job.is_trained():
            _clear_false_start(job.folder)
        if code := _run(job.command(), log, sweep):
            if code < 0:
                log.write(f"It was ended by a signal: {signal.strsignal(-code)}.\n".encode())
            raise UserError(f"{last_words(job.folder)} See {log.name}")
        (job.folder / _RECEIPT_FILE).write_text(job.receipt())


def _clear_false_start(folder: Path) -> None:
    """A run that was killed before its first checkpoint has learned nothing, and cannot resume."""
    table = folder / runs.EPISODES_FILE
    learned = table.exists() and len(table.read_bytes().splitlines()) > 1
    if folder.exists() and not learned and not (folder / runs.CHECKPOINT_FILE).exists():
        shutil.rmtree(folder)


def _run(command: list[str], log: BinaryIO, sweep: str) -> int:
    log.write(f"$ {shlex.join(command)}\n".encode())
    end_with_parent = partial(ctypes.CDLL(None).prctl, _PR_SET_PDEATHSIG, int(signal.SIGTERM))
    with subprocess.Popen(
        [sys.executable, "-P", "-m", *command],
        stdin=subprocess.DEVNULL,
        stdout=log,
        stderr=log,
        preexec_fn=end_with_parent,
    ) as process:
        while sweep not in _stopped:
            try:
                return process.wait(_POLL_S)
            except subprocess.TimeoutExpired:
                continue
        process.terminate()
        return process.wait()
