"""Every command and graph on a small input and on one ten times larger. Prints a Markdown table.

Seconds are the processor's, over all of a command's processes and with their start.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent / "test"))

import conftest  # noqa: F401  (keeps ROS on loopback, in a domain of its own)

# Each command with its small size. Some read what an earlier one of the same size wrote.
CASES = {
    "train ur10e-reach --steps {n} --trials 0 --out run": 2000,
    "report run --no-videos": 2000,
    "train ur10e-pick --steps {n} --warmup 200 --trials 0 --out pick": 1000,
    "train tray-sort --steps {n} --trials 0 --out tray": 1000,
    "eval franka-reach --trials {n}": 100,
    "sweep sweep.yaml --seeds {n} --out sweep": 1,
    "scenes --train {n} --held-out 1 --out scenes": 10,
    "detect clip.mp4 --detector color --prompt red --frames {n} --out seen.mp4": 100,
    "up franka_learn steps:={n} trials:=0 out:=franka": 500,
    "up ur10e_learn steps:={n} trials:=0 out:=ur10e": 500,
    "up create3_learn steps:={n} trials:=0 out:=create3": 500,
    "up franka_deploy episodes:={n} record:=true bag:=bag": 3,
    "replay bag --policy franka-reach": 3,
    "up bag_replay bag:=bag policy:=franka-reach": 3,
    "up ur10e_deploy behaviour:=pick-and-place episodes:={n}": 1,
    "up create3_deploy episodes:={n}": 3,
    "up ur10e_sort episodes:={n}": 1,
}
SWEEP = "tasks: [ur10e-reach]\nsettings: {steps: 500, trials: 5}\n"


def write_inputs(folder: Path) -> None:
    (folder / "sweep.yaml").write_text(SWEEP)
    video = cv2.VideoWriter(folder / "clip.mp4", cv2.VideoWriter.fourcc(*"mp4v"), 30, (848, 480))
    for frame in range(1000):
        image = np.full((480, 848, 3), 128, np.uint8)
        video.write(cv2.circle(image, (100 + frame % 600, 240), 40, (0, 0, 220), -1))
    video.release()


def cost(command: str, folder: Path) -> tuple[float, float]:
    """Processor seconds, and the peak megabytes of the largest process."""
    with (log := folder / "log").open("w") as output:
        arguments = [sys.executable, "-m", "maskgcrl", *shlex.split(command)]
        process = subprocess.Popen(arguments, cwd=folder, stdout=output, stderr=output)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed:\n{log.read_text()}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="Only the commands that hold one of these.")
    words = parser.parse_args().words or [""]
    print("| Command | N | Seconds | At 10 N | Peak MB | At 10 N |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        folders = {1: Path(small), 10: Path(large)}
        for folder in folders.values():
            write_inputs(folder)
        for command, size in CASES.items():
            if any(word in command for word in words):
                costs = [cost(command.format(n=size * k), at) for k, at in folders.items()]
                seconds, megabytes = zip(*costs, strict=True)
                cells = [f"{x:.1f}" for x in seconds] + [f"{x:.0f}" for x in megabytes]
                print(
                    f"| `{command.format(n='N')}` | {size:,}",
                    *cells,
                    sep=" | ",
                    end=" |\n",
                    flush=True,
                )


if __name__ == "__main__":
    main()
