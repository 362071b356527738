"""The arguments of ur10e_sort: their defaults, and what they must fit."""

from collections.abc import Mapping
from typing import Any

from maskgcrl.core.errors import UserError, unknown
from maskgcrl.core.objects import normal_name
from maskgcrl.core.task import Task
from maskgcrl.core.zones import TABLEWARE, Sorting, sorter_settings
from maskgcrl.ros.settings import GraphSettings


def sorting_defaults(values: Mapping[str, Any]) -> dict[str, Any]:
    settings = GraphSettings.parse(values)
    hardware = bool(settings.hardware or settings.robot_ip)
    defaults: dict[str, Any] = {"episodes": 1} | (
        {} if hardware else {"object_file": str(TABLEWARE)}
    )
    if settings.side == "robot":
        return defaults
    if hardware and not settings.sorting:
        raise UserError("Say what is to be sorted and where the zones are, as sorting:=FILE.")
    listed = list(Sorting.load(settings.sorting, hardware).objects)
    return defaults | ({} if "prompt" in values else {"targets": listed})


def checked_sorting(task: Task, settings: GraphSettings) -> Sorting:
    sorter_settings(settings.sorter)
    sorting = Sorting.load(settings.sorting, settings.hardware)
    targets = [normal_name(target) for target in settings.targets]
    for target in targets:
        if target not in sorting.objects:
            raise unknown("object to sort", target, sorting.objects)
    if not targets or len(set(targets)) < len(targets):
        raise UserError("targets must name some of the objects to sort, each once.")
    if not settings.hardware and len({*map(task.object_named, sorting.objects)}) < len(
        sorting.objects
    ):
        raise UserError(f"{settings.sorting} names one of the simulator's objects twice.")
    if settings.detector == "color" and len({*map(task.color_of, targets)}) < len(targets):
        raise UserError("The colour filter cannot tell two objects of one colour apart.")
    return sorting
