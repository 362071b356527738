"""Time to 95% on franka-reach beside Stable-Baselines3, and steps to 95% with one robot.

`--tune` tries each peer's variations of its settings, on other seeds than the comparison's.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from maskgcrl.core.schema import read_yaml

HERE = Path(__file__).parent
PEERS = read_yaml(HERE / "baselines.yaml")


def race(learner: str, options: dict[str, Any], seeds: range, **rules: Any) -> dict[str, Any]:
    """A run that hits the time limit counts with the time and the steps that it had by then."""
    runs = []
    for seed in seeds:
        job = {"learner": learner, "options": options, "seed": seed, "started": time.time()}
        command = [sys.executable, HERE / "race.py", json.dumps(job | rules)]
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        output = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout
        runs.append(json.loads(output))
    summary: dict[str, Any] = {"reached": sum(run["reached"] for run in runs)}
    for key in ("seconds", "steps"):
        values = [run[key] for run in runs]
        summary |= {f"median_{key}": statistics.median(values), key: values}
    return summary


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tune", choices=list(PEERS))
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--limit", type=float, default=40, help="Seconds for each run.")
    parser.add_argument("--action", choices=("camera", "joints"), default="camera")
    arguments = parser.parse_args()
    rules = {"action": arguments.action, "every_s": 0.5, "limit_s": arguments.limit}
    if peer := arguments.tune:
        for change in PEERS[peer]["variations"]:
            seeds = range(100, 100 + arguments.seeds)
            result = race(peer, PEERS[peer]["best"] | change, seeds, **rules)
            print(json.dumps({"change": change, **result}), flush=True)
        return
    seeds = range(arguments.seeds)
    contestants = {"maskgcrl": {}, **{name: peer["best"] for name, peer in PEERS.items()}}
    for name, options in contestants.items():
        print(json.dumps({"learner": name, **race(name, options, seeds, **rules)}), flush=True)
    alone = race("maskgcrl", {"envs": 1}, seeds, every_steps=500, **rules)
    print(json.dumps({"learner": "maskgcrl, one robot", **alone}))


if __name__ == "__main__":
    main()
