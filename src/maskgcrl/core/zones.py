"""A sorting file: the zones on an arm's table, and the objects that go to them."""

from itertools import combinations
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from maskgcrl.core.arrays import Vector3
from maskgcrl.core.colors import RGB
from maskgcrl.core.errors import UserError, unknown
from maskgcrl.core.objects import normal_name
from maskgcrl.core.schema import CONFIG, Record, read_yaml
from maskgcrl.core.settings import split_names
from maskgcrl.core.sorting import Rule, TraySettings, TrayTask
from maskgcrl.core.tasks import any_policy_task
from maskgcrl.core.tray import ZONE_M

SIMULATED_SORTING = CONFIG / "sorting.yaml"
TABLEWARE = CONFIG / "tableware.yaml"
_MOST = 50
_SHARED_SIDE_M = 0.2
"""In a smaller zone, the fingers that put one object down would strike the next."""
_BY_COLOR: tuple[Rule, ...] = "color", "standard"
_CORNERS = np.array([(-1, -1), (1, -1), (-1, 1), (1, 1)])
MOST_IN_A_ZONE = len(_CORNERS)


def _by_normal_name(values: Any) -> Any:
    """Names alone, in a list or with commas, each stand for a name with nothing after it."""
    pairs = list(values.items()) if isinstance(values, dict) else None
    if isinstance(names := split_names(values), list | tuple):
        if any(isinstance(name, list) for name in names):
            raise ValueError("must be names, or `name: value` lines, and not lists in a list.")
        pairs = [pair for x in names for pair in (x if isinstance(x, dict) else {x: None}).items()]
    if pairs is None:
        return values
    named: dict[str, Any] = {}
    for key, value in pairs:
        if not (name := normal_name(str(key))) or name in named or "," in name:
            raise ValueError(f"{key!r} must be a name of its own, without a comma.")
        named[name] = normal_name(str(value)) if isinstance(value, str | int) else value
    return named


class TableZone(Record):
    xy_m: tuple[float, float]
    """Its centre, in the arm's base frame."""
    color: str = ""
    """The colour of what belongs in it. Left out, it is the zone's name."""
    side_m: float = Field(ZONE_M, ge=0.1, le=1)

    def places(self, count: int) -> list[tuple[float, float]]:
        """Where to put this many objects: one in the middle, or up to four in its quarters."""
        count = count if self.side_m >= _SHARED_SIDE_M else 1
        offsets = _CORNERS[:count] * (count > 1) * self.side_m / 4
        return [(x, y) for x, y in np.add(self.xy_m, offsets).tolist()]


class Sorting(Record):
    zones: Annotated[dict[str, TableZone], BeforeValidator(_by_normal_name)] = Field(
        min_length=1, max_length=_MOST
    )
    objects: Annotated[dict[str, str | None], BeforeValidator(_by_normal_name)] = Field(
        min_length=1, max_length=_MOST
    )
    """Each object's prompt, with its zone, or with nothing for the policy to choose."""

    @model_validator(mode="after")
    def _names_are_known(self) -> Self:
        for zone in self.objects.values():
            if zone is not None and zone not in self.zones:
                raise unknown("zone", zone, self.zones)
        for name, spot in self.zones.items():
            color, policy_chooses = normal_name(spot.color) or name, None in self.objects.values()
            if color not in RGB and (spot.color or policy_chooses):
                raise ValueError(f"zones.{name} needs a color. {unknown('colour', color, RGB)}")
        return self

    @model_validator(mode="after")
    def _zones_are_apart(self) -> Self:
        for (name, one), (other_name, other) in combinations(self.zones.items(), 2):
            apart_m = np.abs(np.subtract(one.xy_m, other.xy_m)).max()
            if apart_m < (one.side_m + other.side_m) / 2 - 1e-6:
                raise ValueError(f"{name} and {other_name} overlap. Move one, or set side_m.")
        return self

    @classmethod
    def load(cls, path: Path | None, hardware: bool = False) -> Self:
        """In the simulator, what the file leaves out is the shipped table's."""
        shipped = {} if hardware else read_yaml(SIMULATED_SORTING)
        return cls.parse(shipped | (read_yaml(path) if path else {}), path)

    def rgb(self, zone: str) -> Vector3:
        return RGB.get(normal_name(self.zones[zone].color) or zone, RGB["gray"])


def sorter_settings(policy: Path) -> tuple[TraySettings, Rule]:
    """Those of a policy that can sort a table, and the rule by which it goes by colour."""
    task = any_policy_task(policy, {})
    if not isinstance(task, TrayTask) or task.settings.agent != "sets":
        raise UserError(f"sorter: {policy} is not a tray-sort policy of the sets agent.")
    if not (rules := [rule for rule in _BY_COLOR if rule in task.settings.rules]):
        raise UserError(f"sorter: {policy} learned neither the color nor the standard rule.")
    return task.settings, rules[0]
