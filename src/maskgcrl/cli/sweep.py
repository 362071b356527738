"""`maskgcrl sweep`."""

import shlex
import sys
from argparse import ArgumentParser
from typing import Any

from pydantic import Field

from maskgcrl.cli.flags import add_flags
from maskgcrl.core.errors import UserError
from maskgcrl.core.interrupts import deferred_interrupts
from maskgcrl.core.schema import Record, preset_names
from maskgcrl.core.settings import UserPath
from maskgcrl.evaluation.sweep.experiment import SET_BY_THE_SWEEP, Experiment, load_experiment
from maskgcrl.evaluation.sweep.runner import sweep
from maskgcrl.learning.plan import PlanSettings


class SweepSettings(Record):
    """The sweep."""

    out: UserPath
    """The sweep's folder. Its finished runs are kept, and its unfinished ones go on."""
    seeds: int | None = Field(None, ge=1)
    """How many seeds to run, in place of the experiment's number."""
    workers: int | None = Field(None, ge=1)
    """How many runs share this computer. Left out, as many as its cores allow."""
    scheduler: str | None = None
    """A Dask scheduler's address. Its workers need maskgcrl, and must see the same files."""


class _RunOverrides(PlanSettings):
    """Settings for every run, in place of the experiment's."""


class _InterruptedError(Exception):
    pass


def declare(parser: ArgumentParser) -> None:
    parser.usage = "maskgcrl sweep EXPERIMENT --out DIR [options]"
    shipped = ", ".join(preset_names("experiment"))
    parser.add_argument("experiment", metavar="EXPERIMENT", help=f"A YAML file, or: {shipped}.")
    add_flags(parser, SweepSettings)
    add_flags(parser, _RunOverrides, skip=SET_BY_THE_SWEEP)


def run(arguments: dict[str, Any]) -> int:
    settings = SweepSettings.pick(arguments)
    if settings.workers and settings.scheduler:
        raise UserError("Give either --workers or --scheduler: a cluster has its own workers.")
    typed = {key: value for key, value in arguments.items() if key != "out"}
    name, experiment = load_experiment(arguments["experiment"])
    experiment = experiment.overridden(_RunOverrides.pick(typed).given())
    if settings.seeds:
        experiment = Experiment.parse(dict(experiment) | {"seeds": settings.seeds}, name)
    with deferred_interrupts() as interrupt:
        interrupt.error = _InterruptedError
        try:
            failures = sweep(name, experiment, settings.out, settings.workers, settings.scheduler)
        except _InterruptedError:
            print("Stopped. The same command goes on from here.")
            return 130
    if failures:
        print(
            "Failed, and tried again by the same command:", *failures, sep="\n  ", file=sys.stderr
        )
    print(f"To see the results: maskgcrl report {shlex.quote(str(settings.out))}")
    return int(bool(failures))
