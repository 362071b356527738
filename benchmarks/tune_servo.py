"""Tune the servo's gains by the cross-entropy method, on the cells that policies train in.

The cost of an episode is its time at a speed of 1, and the whole time limit twice if it fails.
Every candidate meets the same episodes. Prints the best gains after each generation.
"""

import argparse

import numpy as np

from maskgcrl.core.control.servo import Servo, ServoGains
from maskgcrl.core.task import Task, make_task
from maskgcrl.evaluation.environments import vector_env
from maskgcrl.evaluation.trials import trial_outcomes
from maskgcrl.sim.cells.sampling import sample_cell

TUNED_GAINS = {
    "ur10e-reach": ("linear", "angular", "standoff_m", "lateral", "arc", "look_ahead_s"),
    "create3-navigate": ("turn", "slowdown", "search_turn"),
}
EPISODES_PER_CELL = 4


def sample_cells(task: Task, count: int, rng: np.random.Generator) -> list[Task]:
    world = ("world",)
    return [sample_cell(task, rng).copy_with(randomise=world, seed=i) for i in range(count)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TUNED_GAINS)
    parser.add_argument("--cells", type=int, default=24)
    parser.add_argument("--generations", type=int, default=3)
    parser.add_argument("--population", type=int, default=12)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng, names = np.random.default_rng(options.seed), TUNED_GAINS[options.task]
    parts = "lens" if options.task == "create3-navigate" else "arm,lens,table-height"
    task = make_task({"task": options.task, "randomise": parts})
    envs = [vector_env(cell, EPISODES_PER_CELL) for cell in sample_cells(task, options.cells, rng)]

    def compute_cost(log_gains: np.ndarray) -> float:
        gains = ServoGains.parse(dict(zip(names, np.exp(log_gains), strict=True)))
        costs = []
        for env in envs:
            settings = env.task.settings
            for outcome in trial_outcomes(env, Servo(env.task, gains).act, 0, EPISODES_PER_CELL):
                steps = outcome.steps if outcome.success else 2 * settings.episode_steps
                costs.append(steps * settings.period * settings.speed)
        return float(np.mean(costs))

    mean = np.log([getattr(ServoGains(), name) for name in names])
    spread = np.full(len(names), 0.6)
    ranked = [(compute_cost(mean), tuple(mean))]
    for _ in range(options.generations):
        candidates = rng.normal(mean, spread, (options.population, len(names)))
        ranked = sorted(ranked + [(compute_cost(row), tuple(row)) for row in candidates])
        elite = np.array([row for _, row in ranked[: options.population // 3]])
        mean, spread = elite.mean(axis=0), elite.std(axis=0) + 0.1
        best = dict(zip(names, np.exp(ranked[0][1]).round(3).tolist(), strict=True))
        print(f"{ranked[0][0]:.3f} s with {best}", flush=True)


if __name__ == "__main__":
    main()
