"""Time to 95% on tray-sort with five seen objects, beside Stable-Baselines3's SAC.

The rule is that of race.py, for episodes with all objects right. Time is the processor's, from the
start of each process. The peer has the paper agent's observation, with the right zone of the held
object, its practice radius and its settings.
"""

import argparse
import json

from learning_speed import race

PAPER = {"task": "tray-sort", "agent": "paper"}
PEER = {
    **{"task": PAPER, "envs": 32, "lost_steps": 0, "width": 64, "normalise": []},
    **{"gamma": 0.5, "batch_size": 128, "gradient_steps": 6, "learning_rate": 3e-3},
    **{"learning_starts": 3000, "tau": 0.05, "ent_coef": "auto_0.05", "buffer_size": 300_000},
}
CONTESTANTS = {
    "sets": ("maskgcrl", {"task": "tray-sort"}, 0.25),
    "paper": ("maskgcrl", PAPER, 2),
    "stable-baselines3": ("sac", PEER, 2),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=CONTESTANTS)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--limit", type=float, default=200, help="Seconds for each run.")
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else CONTESTANTS:
        learner, options, every_s = CONTESTANTS[name]
        rules = {"every_s": every_s, "limit_s": arguments.limit, "cpu_time": True}
        result = race(learner, options, range(arguments.seeds), **rules)
        print(json.dumps({"learner": name, **result}), flush=True)


if __name__ == "__main__":
    main()
