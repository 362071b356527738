"""Milliseconds from each cause until the robot is told to stop. Prints JSON.

The real driver node turns the tests' UR controller, whose log gives the time of the stop.
"""

import argparse
import json
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent / "test"))

import conftest  # noqa: F401  (keeps ROS on loopback, in a domain of its own)
from peers.driven_ur import UR10E, DrivenUr, tiny_image
from peers.process import wait_for
from peers.ur_controller import UrController

from maskgcrl.ros import topics

Cause = Callable[[Any], float]
"""Brings it about, and returns its `time.monotonic()`."""


def silence(topic: topics.Topic) -> Cause:
    def cause(arm: Any) -> float:
        del arm.probe.streams[topic]
        time.sleep(0.05)
        return float(arm.probe.sent_at[topic])

    return cause


def at_once(action: Callable[[Any], object]) -> Cause:
    def cause(arm: Any) -> float:
        now = time.monotonic()
        action(arm)
        return now

    return cause


def send(number: int) -> Cause:
    return at_once(lambda arm: arm.node.process.send_signal(number))


SURVIVED = {
    "commands stop": silence(topics.JOINT_COMMAND),
    "images stop": silence(topics.IMAGE),
    "joint states stop": at_once(lambda arm: arm.controller.set(stale=True)),
    "stop is called": at_once(lambda arm: arm.probe.call("stop")),
}
FATAL = {
    "Ctrl-C": send(signal.SIGINT),
    "SIGTERM": send(signal.SIGTERM),
    "exception": at_once(lambda arm: arm.node.raise_inside()),
    "driver killed": send(signal.SIGKILL),
    "driver frozen": send(signal.SIGSTOP),
}


def trial(arm: Any, cause: Cause) -> float:
    arm.controller.set(stale=False)
    arm.probe.streams[topics.IMAGE] = tiny_image
    arm.get_going()
    time.sleep(np.random.default_rng().uniform(0.1, 0.15))
    arm.get_going()
    caused_at = cause(arm)
    time.sleep(0.3)

    def stops() -> list[float]:
        log = arm.controller.log("speedJ", "watchdog")
        return [at for at, _, values in log if at > caused_at and not any(values[:6])]

    return float(1000 * (wait_for(stops)[0] - caused_at))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=10, help="For each cause.")
    trials = range(parser.parse_args().trials)
    times: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, cause in SURVIVED.items():
            with UrController(UR10E.home) as ur, DrivenUr(ur, Path(folder)) as arm:
                times[name] = [trial(arm, cause) for _ in trials]
        for name, cause in FATAL.items():
            for _ in trials:
                with UrController(UR10E.home) as ur, DrivenUr(ur, Path(folder)) as arm:
                    times.setdefault(name, []).append(trial(arm, cause))
                    arm.node.process.send_signal(signal.SIGCONT)
    summary = {
        name: {"median": round(float(np.median(ms)), 1), "max": round(max(ms), 1)}
        for name, ms in times.items()
    }
    print(json.dumps({"trials": len(trials), "told_to_stop_ms": summary}))


if __name__ == "__main__":
    main()
