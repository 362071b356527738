"""Environment steps a second through Gymnasium, under random actions that persist.

By default on one core, in processor time. `--processes` measures scaling over cores instead, in
wall-clock time, with 16 Frankas that render RGB and mask in each process.
"""

import argparse
import json
import multiprocessing
import time
from collections.abc import Callable
from multiprocessing.synchronize import Barrier

import gymnasium
import numpy as np
from threadpoolctl import threadpool_limits

import maskgcrl

STEPS = 4800
CASES = {
    "mask only, 1": {"agent": "mask", "num_envs": 1},
    "mask only, 16": {"agent": "mask", "num_envs": 16},
    "RGB and mask, 1": {"agent": "paper", "num_envs": 1},
    "RGB and mask, 16": {"agent": "paper", "num_envs": 16},
    "RGB and mask at 450x800, 1": {"agent": "paper", "image_height": 450, "image_width": 800},
}


def prepare_rollout(name: str, options: dict) -> Callable[[], int]:
    """A function that steps a new environment, and returns the number of steps."""
    env, rng = gymnasium.make_vec(name, **options), np.random.default_rng(0)
    env.reset(seed=0)
    ticks = STEPS // env.num_envs // (10 if "image_height" in options else 1)
    actions = np.repeat(rng.uniform(-1, 1, (ticks // 5, *env.action_space.shape)), 5, axis=0)

    def run_rollout() -> int:
        for action in actions:
            env.step(action)
        return len(actions) * env.num_envs

    return run_rollout


def measure_core_rate(name: str, options: dict) -> int:
    run_rollout = prepare_rollout(name, options)
    start = time.process_time()
    return round(run_rollout() / (time.process_time() - start))


def run_worker(barrier: Barrier) -> None:
    run_rollout = prepare_rollout("maskgcrl/FrankaReach-v0", CASES["RGB and mask, 16"])
    barrier.wait()
    run_rollout()
    barrier.wait()


def measure_total_rate(process_count: int) -> int:
    """From the common start until the slowest process ends."""
    barrier = multiprocessing.Barrier(process_count + 1, timeout=300)
    workers = [
        multiprocessing.Process(target=run_worker, args=[barrier]) for _ in range(process_count)
    ]
    for worker in workers:
        worker.start()
    barrier.wait()
    start = time.perf_counter()
    barrier.wait()
    duration_s = time.perf_counter() - start
    for worker in workers:
        worker.join()
    return round(process_count * STEPS / duration_s)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--processes", type=int, nargs="+", metavar="COUNT")
    if process_counts := parser.parse_args().processes:
        for count in process_counts:
            print(json.dumps({"processes": count, "rate": measure_total_rate(count)}), flush=True)
        return
    for name in maskgcrl.ENVIRONMENTS:
        rates = {case: measure_core_rate(name, options) for case, options in CASES.items()}
        print(json.dumps({"environment": name, **rates}), flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
