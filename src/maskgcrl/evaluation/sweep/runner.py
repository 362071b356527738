"""Running what is left of an experiment."""

import os
import uuid
from concurrent.futures import as_completed
from pathlib import Path

from maskgcrl.core.errors import UserError
from maskgcrl.evaluation.sweep.experiment import Experiment, is_sweep, record
from maskgcrl.evaluation.sweep.job import Job, execute
from maskgcrl.evaluation.sweep.pools import dask_pool, local_pool
from maskgcrl.learning.plan import make_plan


def plan_jobs(experiment: Experiment, root: Path) -> list[Job]:
    """Seed by seed, so that a sweep that is cut short still compares every variant."""
    jobs = []
    for task in experiment.tasks:
        for variant in experiment.variants:
            given = experiment.settings_of(task, variant)
            try:
                resolved = make_plan(given).settings()
                if given.get("trials") == 0:
                    raise UserError("trials must be at least 1, or there is nothing to compare.")
            except UserError as error:
                raise UserError(f"{task}, {variant}: {error}") from None
            for seed, folder in experiment.folders(root, task, variant).items():
                name, seeded = f"{task}, {variant}, seed {seed}", {"seed": seed}
                jobs.append(Job(name, folder, given | seeded, resolved | seeded))
    return sorted(jobs, key=lambda job: job.given["seed"])


def sweep(
    name: str, experiment: Experiment, root: Path, workers: int | None, scheduler: str | None
) -> list[str]:
    """Returns a line for each run that failed."""
    if root.exists() and not is_sweep(root) and (not root.is_dir() or any(root.iterdir())):
        raise UserError(f"{root} exists, and holds no sweep. Choose another folder.")
    jobs = plan_jobs(experiment, root)
    left = [job for job in jobs if not job.is_finished()]
    print(f"{experiment.title}: {len(jobs)} runs, {len(left)} to do.", flush=True)
    token, failures = uuid.uuid4().hex, []
    workers = workers or _fitting_workers(jobs)
    with dask_pool(scheduler, token) if scheduler else local_pool(workers, token) as pool:
        record(root, name, experiment)
        for folder in {job.folder.parent for job in left}:
            folder.mkdir(parents=True, exist_ok=True)
        futures = {pool.submit(execute, job, token): job for job in left}
        for count, future in enumerate(as_completed(futures), len(jobs) - len(left) + 1):
            job = futures[future]
            error = "The scheduler dropped it." if future.cancelled() else future.exception()
            line = f"{job.name} failed: {error}" if error else f"{job.name}: {_rates(job)}"
            failures += [line] if error else []
            print(f"[{count}/{len(jobs)}] {line}", flush=True)
    return failures


def _fitting_workers(jobs: list[Job]) -> int:
    cores = len(os.sched_getaffinity(0))
    return max(cores // max(int(job.resolved["threads"]) or cores for job in jobs), 1)


def _rates(job: Job) -> str:
    return ", ".join(f"{key} {x['success_rate']:.1%}" for key, x in job.results().items())
