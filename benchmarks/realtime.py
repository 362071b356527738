"""Latency, missed periods and memory of a hardware graph while it learns. Prints JSON.

The graph is `ur10e_learn`, on the tests' UR controller, with a 480×848 video as its camera.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import psutil

sys.path.insert(0, str(Path(__file__).parent.parent / "test"))

import conftest  # noqa: F401  (keeps ROS on loopback, in a domain of its own)
from peers.graph import Graph
from peers.probe import Probe
from peers.props import table_picture, write_rig, write_video
from peers.ur_controller import UrController

from maskgcrl.core import runs, stored
from maskgcrl.core.colors import color_mask
from maskgcrl.core.heap import settle_heap
from maskgcrl.core.robots import load_robot
from maskgcrl.ros import messages, topics
from maskgcrl.ros.transport import image_transport

PERIOD_NS = 40_000_000
PICTURE = table_picture(480, 848)
MEMORY_SAMPLES = 10


def answer_with_a_ready_mask(probe: Any) -> None:
    """A detector that takes no time, though its image and its mask still travel."""
    mask = messages.image_message(color_mask(PICTURE, "red"), 0)

    def answer(image: Any) -> None:
        mask.header = image.header
        probe.publish(topics.MASK, mask)

    probe.listen(topics.IMAGE, answer)


def memory_mb(graph: Any) -> dict[str, int]:
    names = {}
    for process in graph.processes():
        words = process.cmdline()
        nodes = [word.rpartition(".")[2] for word in words if word.startswith("maskgcrl.ros.")]
        if name := "learner" if "--multiprocessing-fork" in words else "".join(nodes):
            names[name] = round(process.memory_info().rss / 1e6)
    return names


def timing(commands: list[tuple[int, int]], starts_ns: list[int]) -> dict[str, Any]:
    """A period is missed if no frame of it was answered, or the answer took longer than it."""
    frame_ns, heard_ns = np.transpose(commands)
    latency_ns, episode = heard_ns - frame_ns, np.searchsorted(starts_ns, frame_ns, side="right")
    periods, missed = len(commands), int((latency_ns > PERIOD_NS).sum())
    for number in set(episode):
        frames = frame_ns[episode == number]
        lost = max(round(np.ptp(frames) / PERIOD_NS) + 1 - len(frames), 0)
        periods, missed = periods + lost, missed + lost
    figures = np.percentile(latency_ns / 1e6, [50, 99, 100]).round(1).tolist()
    return {
        "frame_to_command_ms": dict(zip(("median", "p99", "max"), figures, strict=True)),
        "periods": periods,
        "periods_missed_percent": round(100 * missed / periods, 3),
    }


def measure(folder: Path, minutes: float, fps: int, detector: str, agent: str) -> dict[str, Any]:
    # This process sends masks. The nodes must still choose their transport for themselves.
    own_transport = image_transport(os.environ)
    os.environ.update(own_transport)
    with UrController(load_robot("ur10e").home) as ur, Probe() as probe:
        for name in own_transport:
            del os.environ[name]
        settle_heap()
        commands = []

        def on_command(message: Any) -> None:
            if any(message.velocity):
                commands.append((messages.stamp_of(message), time.time_ns()))

        probe.listen(topics.JOINT_COMMAND, on_command)
        events = probe.record(topics.EPISODE_EVENTS, lambda message: json.loads(message.data))
        if detector == "external":
            answer_with_a_ready_mask(probe)
        camera = {"camera": write_video(folder / "table.mp4", PICTURE, fps), "camera_fovy": 66}
        robot = {"robot_ip": ur.address, "rig": write_rig(folder, "ur10e")}
        run = {"out": folder / "run", "steps": 10**6, "warmup": 25, "agent": agent}
        task = {"prompt": "red block", "detector": detector, "namespace": probe.namespace}
        # A video does not follow the arm, so an estimate of success would mean nothing.
        task["epsilon"] = 0.001
        memory = defaultdict(list)
        with Graph("ur10e_learn", **camera, **robot, **run, **task) as graph:
            probe.attend(graph, lambda: commands)
            started = time.monotonic()
            for sample in range(1, MEMORY_SAMPLES + 1):
                due = started + 60 * minutes * sample / MEMORY_SAMPLES
                probe.attend(graph, lambda due=due: time.monotonic() > due, 60 * minutes + 60)
                for name, size in memory_mb(graph).items():
                    memory[name].append(size)
            measured, stops = list(commands), probe.state.stops
            graph.ctrl_c()
            graph.wait()
    print(graph.output, file=sys.stderr)
    checkpoint = stored.read_header(folder / "run" / runs.CHECKPOINT_FILE, "checkpoint")
    starts_ns = [event["stamp_ns"] for event in events if event["event"] == "start"]
    return timing(measured, starts_ns) | {
        "driver_stops": stops,
        "learner_updates": checkpoint["updates"],
        "memory_mb": memory,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10.0)
    parser.add_argument("--fps", type=int, default=60, help="A RealSense runs at 60.")
    parser.add_argument("--agent", default="mask")
    parser.add_argument(
        "--detector",
        choices=("external", "color"),
        default="external",
        help="external answers each image with a ready mask, which leaves detection out.",
    )
    options = vars(parser.parse_args())
    psutil.cpu_times_percent()
    with tempfile.TemporaryDirectory() as folder:
        results = measure(Path(folder), **options)
    # A virtual machine's host can take the processor away for longer than a period.
    shares = psutil.cpu_times_percent()
    print(json.dumps(options | results | {"idle": shares.idle, "stolen": shares.steal}))


if __name__ == "__main__":
    main()
