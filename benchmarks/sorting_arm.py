"""The graph ur10e_sort over many scenes, scored by the simulator. Prints JSON.

An object counts if, when its scene is over, it lies on the table within 0.1 m of the centre of the
zone of its own colour, whatever the graph reported.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent / "test"))

import conftest  # noqa: F401  (keeps ROS on loopback, in a domain of its own)
from peers.sorted_table import run_sort

from maskgcrl.core.objects import read_objects
from maskgcrl.core.zones import TABLEWARE, Sorting
from maskgcrl.evaluation.trials import wilson_interval

RIGHT_M = 0.1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--detector", default="truth")
    options = parser.parse_args()
    outcomes, tables, _ = run_sort(
        episodes=options.scenes, seed=options.seed, detector=options.detector
    )
    for outcome in outcomes:
        print(json.dumps(outcome), file=sys.stderr)
    zones, items = Sorting.load(None).zones, read_objects(TABLEWARE)
    off_m = {
        (scene, name): np.linalg.norm(np.subtract(place, (*zones[items[name].color].xy_m, 0)))
        for scene, table in tables.items()
        for name, place in table.items()
    }
    wrong = [x for x in outcomes if off_m[x["episode"], x["target"]] >= RIGHT_M]
    right = len(off_m) - len(wrong)
    figures = {
        "objects": len(off_m),
        "right": right,
        "interval_95": np.round(wilson_interval(right, len(off_m)), 3).tolist(),
        "scenes_all_right": len(tables) - len({x["episode"] for x in wrong}),
        "wrong": Counter(f"{x['target']}, {x['zone']} zone: {x['result']}" for x in wrong),
        "median_off_m": round(float(np.median(list(off_m.values()))), 4),
        "median_steps": float(np.median([x["steps"] for x in outcomes])),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
