"""Peers run in processes of their own, because vendor clients block with the GIL held."""

import json
import os
import select
import subprocess
import sys
import time
from pathlib import Path

TEST_ROOT = Path(__file__).parent.parent
PATIENCE_S = 60.0


def wait_for(condition, timeout_s=PATIENCE_S, period_s=0.01):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still false after {timeout_s} s: {condition}"
        time.sleep(period_s)
    return value


class Peer:
    """Runs `python -m module`, and calls methods of the object that it hands to `Remote`."""

    def __init__(self, module, **settings):
        self.process = subprocess.Popen(
            [sys.executable, "-m", module, json.dumps(settings)],
            cwd=TEST_ROOT,
            env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        try:
            self._answer()
        except BaseException:
            self.close()
            raise

    def call(self, method, *arguments):
        print(json.dumps([method, *arguments]), file=self.process.stdin, flush=True)
        return self._answer()

    def _answer(self):
        assert select.select([self.process.stdout], [], [], PATIENCE_S)[0], "The peer hangs."
        line = self.process.stdout.readline()
        assert line, "The peer has exited; see its standard error."
        return json.loads(line)

    def close(self):
        with self.process:
            self.process.kill()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class Remote:
    """The other end of `Peer`. The process exits when its test does."""

    def __init__(self):
        self.settings = json.loads(sys.argv[1])
        # Whatever a library prints must not be taken for an answer.
        self._answers = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)

    def ready(self):
        self._reply(None)

    def poll(self, target):
        if select.select([sys.stdin], [], [], 0)[0]:
            method, *arguments = json.loads(sys.stdin.readline() or sys.exit())
            self._reply(getattr(target, method)(*arguments))

    def _reply(self, value):
        print(json.dumps(value), file=self._answers, flush=True)
