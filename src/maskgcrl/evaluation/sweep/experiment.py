"""An experiment's file: tasks, variants and seeds, each combination of which is one run."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from maskgcrl.core.errors import UserError
from maskgcrl.core.files import expanded, replacing
from maskgcrl.core.schema import Record, preset, read_yaml, write_yaml
from maskgcrl.core.settings import split_names
from maskgcrl.learning.plan import PlanSettings

MOST_RUNS = 10_000
SET_BY_THE_SWEEP = ("task", "seed", "out", "resume")
_RECORDS = "maskgcrl-sweep"

Plot = Literal["success", "return", "steps", "trials"]


def _named(value: Any) -> Any:
    names = split_names(value)
    return {str(name): {} for name in names} if isinstance(names, list) else names


Settings = Annotated[dict[str, Any], BeforeValidator(lambda values: values or {})]


class Experiment(Record):
    title: str = ""
    """The heading in the report. Left out, it is the file's name."""
    description: str = ""
    """The text beneath that heading."""
    tasks: Annotated[dict[str, Settings], BeforeValidator(_named), Field(min_length=1)]
    """A list of tasks, or each task with settings of its own."""
    variants: dict[str, Settings] = Field({"default": {}}, min_length=1)
    """What is compared: each name with its settings."""
    settings: Settings = Field({})
    """What all runs share."""
    seeds: int = Field(3, ge=1)
    """How many seeds to run, counted from `first_seed`."""
    first_seed: int = Field(0, ge=0, lt=2**32 - MOST_RUNS)
    plots: Annotated[tuple[Plot, ...], BeforeValidator(split_names)] = ("success", "trials")
    """Learning curves of success, return or steps, and the results of the final trials."""

    @model_validator(mode="after")
    def _runs_are_distinct_and_few_enough(self) -> Self:
        if (count := len(self.tasks) * len(self.variants) * self.seeds) > MOST_RUNS:
            raise ValueError(f"it has {count:,} runs, and the limit is {MOST_RUNS:,}.")
        taken: dict[str, str] = {}
        for name in self.variants:
            if not 0 < len(_slug(name).encode()) <= 200:
                raise ValueError(f"the variant {name!r:.80} needs a short name with a letter.")
            if (other := taken.setdefault(_slug(name), name)) != name:
                raise ValueError(f"the variants {other!r} and {name!r} would share a folder.")
        return self

    def folders(self, root: Path, task: str, variant: str) -> dict[int, Path]:
        """Each seed's run folder."""
        seeds = range(self.first_seed, self.first_seed + self.seeds)
        return {seed: root / task / _slug(variant) / f"seed-{seed}" for seed in seeds}

    def settings_of(self, task: str, variant: str) -> dict[str, Any]:
        return self.settings | self.tasks[task] | self.variants[variant] | {"task": task}

    def overridden(self, typed: Mapping[str, Any]) -> Self:
        """With `typed` in place of the file's settings. What the variants compare must stay."""
        for name, settings in self.variants.items():
            if clash := sorted(typed.keys() & settings.keys()):
                raise UserError(
                    f"The variant {name!r} sets {clash[0]}, so it cannot be set for all runs."
                )
        tasks = {
            task: {key: value for key, value in settings.items() if key not in typed}
            for task, settings in self.tasks.items()
        }
        return self.model_copy(update={"tasks": tasks, "settings": {**self.settings, **typed}})


def _slug(name: str) -> str:
    return re.sub(r"[^\w.+=-]+", "-", unicodedata.normalize("NFC", name).lower()).strip(".-")


def load_experiment(name: str) -> tuple[str, Experiment]:
    """A shipped experiment by its name, or a user's by its path, with the name that it goes by."""
    path = expanded(name).absolute()
    is_file = path.suffix.lower() in (".yaml", ".yml") or path.is_file()
    values = read_yaml(path) if is_file else preset("experiment", name)
    while "like" in values:
        values = preset("experiment", values.pop("like")) | values
    experiment = Experiment.parse(values, name)

    def checked(settings: Mapping[str, Any], where: str) -> dict[str, Any]:
        if fixed := [key for key in SET_BY_THE_SWEEP if key in settings]:
            raise UserError(f"{name}, {where}: the sweep sets each run's {fixed[0]}. Take it out.")
        return PlanSettings.parse(PlanSettings.anchored(settings, path, f"{name}, {where}")).given()

    changes = {
        "title": experiment.title or path.stem,
        "settings": checked(experiment.settings, "settings"),
        "tasks": {key: checked(x, key) for key, x in experiment.tasks.items()},
        "variants": {key: checked(x, key) for key, x in experiment.variants.items()},
    }
    return path.stem, experiment.model_copy(update=changes)


def record(root: Path, name: str, experiment: Experiment) -> None:
    """Keep the experiment in the sweep's folder, for the report and for running it again."""
    (root / _RECORDS).mkdir(parents=True, exist_ok=True)
    with replacing(root / _RECORDS / f"{name}.yaml") as partial:
        write_yaml(partial, experiment.model_dump(mode="json"))


def is_sweep(root: Path) -> bool:
    return (root / _RECORDS).is_dir()


def recorded(root: Path) -> list[Experiment]:
    return [Experiment.read(path) for path in sorted((root / _RECORDS).glob("[!.]*.yaml"))]
