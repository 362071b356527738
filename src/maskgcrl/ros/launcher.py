"""Starts a graph's nodes where ROS's `launch` is absent, and ends them together."""

import os
import signal
import subprocess
import sys
import time

from maskgcrl.core.errors import UserError
from maskgcrl.core.interrupts import deferred_interrupts
from maskgcrl.ros.graphs import Graph
from maskgcrl.ros.installed import require_ros

_TIME_TO_SAVE_S = 120.0


def run_graph(graph: Graph) -> int:
    """The exit status: 0 when the work is done, and 130 after Ctrl-C."""
    require_ros()
    print(graph.greeting, flush=True)
    processes: dict[str, subprocess.Popen[bytes]] = {}
    with deferred_interrupts() as interrupt:
        try:
            for node in graph.nodes:
                environment = os.environ | graph.environment
                processes[node] = subprocess.Popen(node_command(graph, node), env=environment)
            while not interrupt.raised:
                for node, process in processes.items():
                    if (code := process.poll()) is None or interrupt.raised:
                        continue
                    if node == graph.leader and code == 0:
                        return 0
                    raise UserError(death_notice(node, code))
                time.sleep(0.02)
            return 130
        finally:
            _end(list(processes.values()))


def node_command(graph: Graph, node: str) -> list[str]:
    command = [sys.executable, "-P", "-m", f"maskgcrl.ros.nodes.{node}", "--ros-args"]
    return [*command, "-r", f"__ns:={graph.namespace}", *graph.nodes[node]]


def death_notice(node: str, code: int) -> str:
    how = f"was killed by {signal.Signals(-code).name}" if code < 0 else f"ended with code {code}"
    return f"The {node} node {how}, so the graph has stopped."


def _end(processes: list[subprocess.Popen[bytes]]) -> None:
    for process in processes:
        process.terminate()
    for process in processes:
        try:
            process.wait(_TIME_TO_SAVE_S)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
