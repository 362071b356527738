"""Replay's exactness, its speed and its memory.

Each part prints JSON lines. `speed` writes up to 4 GB into the temporary folder.
"""

import argparse
import json
import os
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import cv2
import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent / "test"))

import conftest  # noqa: F401  (keeps ROS on loopback, in a domain of its own)
from peers.bags import POLICY, Row, load
from peers.graph import run_graph

from maskgcrl.bags.reader import typestore
from maskgcrl.bags.writer import BagWriter

PERIOD_NS = 40_000_000
AS_ON_HARDWARE = {"detector": "color", "success": "estimated", "targets": "red apple,green block"}
DEPLOYMENTS = {
    "lock-step": ("franka_deploy", "franka-reach", {}),
    "real time": ("franka_deploy", "franka-reach", {"realtime": True, **AS_ON_HARDWARE}),
    "reach and stop": ("ur10e_deploy", "ur10e-reach", {"behaviour": "reach", "realtime": True}),
    "follow": ("ur10e_deploy", "ur10e-reach", {"behaviour": "follow", "duration": 3}),
    "pick and place": ("ur10e_deploy", "ur10e-reach", {"behaviour": "pick-and-place"}),
    "pick-up": ("ur10e_deploy", "ur10e-pick", {"task": "ur10e-pick"}),
    "base": ("create3_deploy", "create3-navigate", {}),
}
SIZES = {(90, 160): 60, (480, 848): 10}
"""The seconds of the shorter bag at each size."""


def show(**figures: Any) -> None:
    print(json.dumps(figures), flush=True)


def replay(bag: Path, policy: object) -> tuple[dict[str, Any], dict[str, float]]:
    """The command's report, and what it took from start to end."""
    command = [sys.executable, "-m", "maskgcrl", "replay", bag, "--policy", policy, "--json"]
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE)
    assert process.stdout
    output, usage = process.stdout.read(), os.wait4(process.pid, 0)[2]
    took = {
        "seconds": time.perf_counter() - started,
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
    }
    return json.loads(output), took | {"peak_mb": usage.ru_maxrss / 1024}


def exactness(folder: Path, names: list[str]) -> None:
    for name in names or DEPLOYMENTS:
        graph, policy, settings = DEPLOYMENTS[name]
        run_graph(graph, policy=policy, episodes=2, record=True, bag=folder / name, **settings)
        report = replay(folder / name, policy)[0]
        figures = {key: report[key] for key in ("frames", "gaps", "reward_error_max", "notes")}
        show(deployment=name, **figures, **report["policies"][0])


def as_from_hardware(rows: list[Row], size: tuple[int, int]) -> Iterator[Row]:
    """With noisy images of this size, which do not compress, and joints at 100 Hz."""
    rng = np.random.default_rng(0)
    # A lock-step graph shows a frame again while it waits.
    for row in {(row.topic, row.stamp_ns or row.log_ns): row for row in rows}.values():
        if row.topic.endswith(("camera/image_raw", "goal/mask")):
            pixels = cv2.resize(row.pixels, size[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
            noise = rng.integers(8, size=pixels.shape, dtype=np.uint8)
            yield row.with_pixels(pixels ^ noise if pixels.ndim == 3 else pixels)
        elif row.topic.endswith("joint_states"):
            yield from (row.restamped(row.stamp_ns + tick * PERIOD_NS // 4) for tick in range(4))
        elif "/truth/" not in row.topic:
            yield row


def write_repeated(path: Path, rows: list[Row], seconds: float) -> None:
    stamps = [row.stamp_ns for row in rows if row.topic.endswith("goal/mask")]
    span_ns, writer = max(stamps) - min(stamps) + PERIOD_NS, BagWriter(path)
    for topic, kind in {row.topic: row.message.__msgtype__ for row in rows}.items():
        writer.declare(topic, kind)
    stamps_ns, packed = [row.stamp_ns for row in rows], list(map(serialised, rows))
    for turn in count():
        for row, stamp_ns, data in zip(rows, stamps_ns, packed, strict=True):
            stamp_ns = stamp_ns and stamp_ns + turn * span_ns
            if row.topic.endswith("goal/mask") and stamp_ns - min(stamps) >= seconds * 1e9:
                return writer.close()
            if hasattr(row.message, "header"):
                struct.pack_into("<iI", data, 4, *divmod(stamp_ns, 10**9))
            elif stamp_ns:
                data = serialised(row.restamped(stamp_ns))
            writer.write(row.topic, row.log_ns + turn * (rows[-1].log_ns - rows[0].log_ns), data)


def serialised(row: Row) -> Any:
    return bytearray(typestore().serialize_cdr(row.message, row.message.__msgtype__))


def speed(folder: Path, names: list[str]) -> None:
    """A recorded deployment, repeated to length. Bags already in the folder are used again."""
    if not (recorded := folder / "recorded").exists():
        run_graph(
            "franka_deploy", policy=POLICY, episodes=2, record=True, bag=recorded, **AS_ON_HARDWARE
        )
    bags = {
        folder / f"{size[0]}x{size[1]}-{seconds:g}s": (size, seconds)
        for size, shorter in SIZES.items()
        for seconds in (0.2, shorter, 10 * shorter)
    }
    for bag, (size, seconds) in bags.items():
        if not bag.exists():
            write_repeated(bag, list(as_from_hardware(load(recorded), size)), seconds)
    for bag, (_, seconds) in bags.items():
        if not names or bag.name in names:
            report, took = replay(bag, POLICY)
            errors = report["reward_error_max"], report["policies"][0]["action_error_max"]
            figures = took | {"times_real_time": seconds / took["seconds"]}
            show(bag=bag.name, frames=report["frames"], **figures, errors=errors)


PARTS = {"exactness": exactness, "speed": speed}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("names", nargs="*", help="Only these deployments or bags.")
    parser.add_argument("--folder", type=Path, help="Keep the bags here.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        PARTS[arguments.part](arguments.folder or Path(scratch), arguments.names)
