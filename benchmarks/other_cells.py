"""Reaching in cells that no policy has trained in: `maskgcrl eval` on random rigs of real arms.

Each rig is written as a rig file, with its own home, bracket, table height and lens. Every policy
meets the same rigs and scenes. Flags other than these go to `maskgcrl eval`. Prints JSON lines.
"""

import argparse
import contextlib
import io
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from maskgcrl.cli.main import main as run_command
from maskgcrl.core.objects import read_objects
from maskgcrl.core.schema import write_yaml
from maskgcrl.core.task import make_task
from maskgcrl.sim.cells.sampling import sample_cell

IIWA = Path(__file__).parent.parent / "docs/examples/iiwa14.yaml"
ARMS = ["panda", "fr3", "ur5e", "ur10e", str(IIWA)]
FOVY_RANGE_DEG = 42, 70
IMAGE_WIDTHS = 120, 160
"""4:3 and 16:9."""


def write_rigs(arm: str, count: int, seed: int, directory: Path) -> Iterator[list[str]]:
    """The flags of `eval` for each rig."""
    rng = np.random.default_rng([seed, *Path(arm).stem.encode()])
    for index in range(count):
        lens = {"fovy": rng.uniform(*FOVY_RANGE_DEG), "image_width": int(rng.choice(IMAGE_WIDTHS))}
        task = make_task({"robot": arm, "randomise": "home,bracket,table-height", **lens})
        rig = sample_cell(task, rng).robot.rig.model_dump(mode="json", exclude_none=True)
        write_yaml(path := directory / f"rig-{index}.yaml", rig | {"fovy_deg": lens["fovy"]})
        flags = {"robot": arm, "rig": path, "image-width": lens["image_width"]}
        flags |= {"layout": "scattered", "seed": rng.integers(2**31)}
        yield [f"--{name}={value}" for name, value in flags.items()]


def evaluate(policy: str, flags: list[str]) -> dict[str, Any]:
    with contextlib.redirect_stdout(io.StringIO()) as output:
        if run_command(["eval", policy, "--json", *flags]):
            sys.exit(f"eval failed with {flags}")
    return json.loads(output.getvalue())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--policies", nargs="+", default=["ur10e-reach", "servo"])
    parser.add_argument("--arms", nargs="+", default=ARMS)
    parser.add_argument("--rigs", type=int, default=20)
    parser.add_argument("--trials", type=int, default=20, help="For each rig.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scans", type=Path, help="An object file, whose objects are the targets.")
    options, flags = parser.parse_known_args()
    flags.append(f"--trials={options.trials}")
    if options.scans:
        targets = ",".join(read_objects(options.scans))
        flags += [f"--object-file={options.scans}", f"--targets={targets}"]
    for arm in options.arms:
        with tempfile.TemporaryDirectory() as directory:
            rigs = list(write_rigs(arm, options.rigs, options.seed, Path(directory)))
            for policy in options.policies:
                results = [evaluate(policy, rig + flags) for rig in rigs]
                row: dict[str, Any] = {"arm": Path(arm).stem, "policy": policy}
                for key in ("trials", "successes", "false_successes", "collisions"):
                    row[key] = sum(result.get(key, 0) for result in results)
                row["mean_steps"] = round(np.mean([result["mean_steps"] for result in results]), 1)
                row["successes_by_rig"] = [result["successes"] for result in results]
                print(json.dumps(row), flush=True)


if __name__ == "__main__":
    main()
