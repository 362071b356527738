"""Success of the policies that `maskgcrl train` saves, on fresh trials, pooled over seeds.

Flags other than these go to `maskgcrl train`.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from maskgcrl.evaluation.trials import wilson_interval
from maskgcrl.learning.run_folder import read_episodes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("task")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--trials", default="1100")
    arguments, flags = parser.parse_known_args()
    runs, seconds = [], []
    for seed in range(arguments.seeds):
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-m", "maskgcrl", "train", arguments.task, "--out", folder]
            command += ["--seed", str(seed), "--trials", arguments.trials, *flags]
            subprocess.run(command, check=True, stdout=sys.stderr)
            runs.append(json.loads(Path(folder, "results.json").read_text()))
            seconds.append(float(read_episodes(Path(folder))[-1]["seconds"]))
    summary = {"task": arguments.task, "flags": flags, "learning_seconds": seconds}
    for split in runs[0]:
        successes = [run[split]["successes"] for run in runs]
        trials = sum(run[split]["trials"] for run in runs)
        summary[split] = {
            "successes": successes,
            "pooled": sum(successes) / trials,
            "interval_95": wilson_interval(sum(successes), trials),
            "by_object": {
                name: [list(run[split]["by_object"].get(name, {}).values()) for run in runs]
                for name in runs[0][split]["by_object"]
            },
            "mean_steps": [round(run[split]["mean_steps"], 1) for run in runs],
        }
    print(json.dumps(summary))


if __name__ == "__main__":
    main()
