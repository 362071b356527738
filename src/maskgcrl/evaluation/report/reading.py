"""What a run's or a sweep's folder holds, arranged as the report compares it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from maskgcrl.core import runs
from maskgcrl.core.arrays import Floats
from maskgcrl.core.errors import UserError
from maskgcrl.core.schema import read_yaml
from maskgcrl.evaluation.sweep.experiment import Experiment, is_sweep, recorded
from maskgcrl.evaluation.sweep.job import last_words
from maskgcrl.learning.run_folder import read_episodes

_COLUMNS = ("total_steps", "success", "return", "steps")


@dataclass(frozen=True)
class Run:
    folder: Path
    settings: dict[str, Any]
    episodes: dict[str, Floats]
    """The columns of its table of episodes."""
    results: dict[str, dict[str, Any]]
    """Each group of final trials by its name, such as train and unseen."""


@dataclass(frozen=True)
class Comparison:
    """One task's variants, each with its finished runs."""

    task: str
    variants: dict[str, list[Run]]

    @property
    def groups(self) -> list[str]:
        return list({key: 0 for x in self.variants.values() for run in x for key in run.results})


@dataclass(frozen=True)
class Section:
    experiment: Experiment
    comparisons: list[Comparison]
    unfinished: dict[str, str]
    """The last line of each such run's log, by the run's name."""


def read_sections(folder: Path) -> list[Section]:
    if is_sweep(folder):
        return [_section(folder, experiment) for experiment in recorded(folder)]
    if not (folder / runs.EPISODES_FILE).is_file():
        raise UserError(f"{folder} holds neither a run nor a sweep. Give the folder of one.")
    run = _run(folder)
    task, agent = run.settings.get("task", "task"), run.settings.get("agent", "agent")
    plots = "success", "return", "steps", "trials"
    experiment = Experiment.parse(
        {"title": folder.name, "tasks": [task], "variants": {agent: {}}, "plots": plots}
    )
    return [Section(experiment, [Comparison(task, {agent: [run]})], {})]


def _section(root: Path, experiment: Experiment) -> Section:
    comparisons, unfinished = [], {}
    for task in experiment.tasks:
        variants: dict[str, list[Run]] = {}
        for variant in experiment.variants:
            steps = experiment.settings_of(task, variant).get("steps", 0)
            for seed, folder in experiment.folders(root, task, variant).items():
                run = _run(folder) if (folder / runs.RESULTS_FILE).exists() else None
                if run and run.settings["steps"] >= steps:
                    variants.setdefault(variant, []).append(run)
                else:
                    unfinished[f"{task}, {variant}, seed {seed}"] = last_words(folder)
        comparisons += [Comparison(task, variants)] if variants else []
    return Section(experiment, comparisons, unfinished)


def _run(folder: Path) -> Run:
    path = folder / runs.EPISODES_FILE
    try:
        # A run that is going on may have written part of its last row.
        rows = [row for row in read_episodes(folder) if row.get("seconds", True)]
        episodes = {key: np.array([row[key] for row in rows], float) for key in _COLUMNS}
        path = folder / runs.RESULTS_FILE
        results = json.loads(path.read_bytes()) if path.exists() else {}
    except (KeyError, ValueError) as error:
        raise UserError(f"{path} is not as its run wrote it: {error!r}") from None
    return Run(folder, read_yaml(folder / runs.SETTINGS_FILE), episodes, results)
