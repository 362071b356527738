"""Runs a graph, or one node of it, as a user would, and keeps what it prints."""

import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

from maskgcrl.ros.graphs import describe
from maskgcrl.ros.launcher import node_command
from peers.process import wait_for

PATIENCE_S = 300.0
_WITH_A_BUG = """
import signal
from {module} import main
from maskgcrl.ros.node import GraphNode
signal.signal(signal.SIGUSR1, lambda *_: setattr(GraphNode, "spin", lambda *_: 1 / 0))
main()
"""


class Running:
    """A command in a process group of its own, all of which `close` kills."""

    def __init__(self, command, environment=None, cwd=None):
        descriptor, name = tempfile.mkstemp(suffix=".log")
        self._log = Path(name)
        self.process = subprocess.Popen(
            list(map(str, command)),
            env=os.environ | (environment or {}),
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=descriptor,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        os.close(descriptor)
        self._final = None

    @property
    def output(self):
        """Standard output and error so far."""
        return self._log.read_text(errors="replace") if self._final is None else self._final

    def wait(self, timeout_s=PATIENCE_S):
        """The exit status."""
        return self.process.wait(timeout_s)

    def until(self, condition, timeout_s=PATIENCE_S):
        """The first true value of `condition()`. Fails at once if the command ends before that."""

        def check():
            ended = self.process.poll() is not None
            value = condition()
            assert value or not ended, f"It ended with {self.process.returncode}:\n{self.output}"
            return value

        return wait_for(check, timeout_s, period_s=0.02)

    def says(self, text, times=1):
        self.until(lambda: self.output.count(text) >= times)

    def ctrl_c(self):
        """As a terminal does: to every process."""
        os.killpg(self.process.pid, signal.SIGINT)

    def processes(self):
        """The command's process and its descendants that still run."""
        found = []
        for process in psutil.process_iter():
            with suppress(ProcessLookupError, psutil.Error):
                if os.getpgid(process.pid) == self.process.pid and process.status() != "zombie":
                    found.append(process)
        return found

    def node(self, name):
        """The `psutil.Process` of a node."""
        module = f"maskgcrl.ros.nodes.{name}"
        return self.until(lambda: [p for p in self.processes() if module in p.cmdline()])[0]

    def close(self):
        if self._final is not None:
            return
        # Nodes that end by themselves remove their shared memory.
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(5)
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self._final = self.output
        self._log.unlink()

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        self.close()
        if failure:
            print(self.output)


class Graph(Running):
    """`maskgcrl up NAME key:=value ...`, after the command `prefix` if there is one."""

    def __init__(self, name, *, prefix=(), environment=None, cwd=None, **arguments):
        pairs = [f"{key}:={_text(value)}" for key, value in arguments.items()]
        super().__init__(
            [*prefix, sys.executable, "-m", "maskgcrl", "up", name, *pairs], environment, cwd
        )


class GraphNode(Running):
    """One node, with the parameters and the environment that the graph would give it."""

    def __init__(self, node, name, **arguments):
        graph = describe(name, {key: _text(value) for key, value in arguments.items()})
        command = node_command(graph, node)
        at = command.index("-m")
        command[at : at + 2] = "-c", _WITH_A_BUG.format(module=command[at + 1])
        super().__init__(command, graph.environment)

    def raise_inside(self):
        """Raise an unexpected exception at the next turn of the node's loop."""
        self.process.send_signal(signal.SIGUSR1)


def run_graph(name, **arguments):
    """Run a graph to its end, which must be a good one, and return what it printed."""
    with Graph(name, **arguments) as graph:
        assert graph.wait() == 0, graph.output
    return graph.output


def _text(value):
    return str(value).lower() if isinstance(value, bool) else str(value)
