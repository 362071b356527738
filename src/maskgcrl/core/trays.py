"""Trays that are being sorted, as arrays, and what the two sorting agents observe of them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from maskgcrl.core.arrays import Array, Bools, Floats
from maskgcrl.core.sorting import RULES, TraySettings
from maskgcrl.core.tray import HALF_TRAY_M, KINDS

MEMBER = "present", "wanted", "held", "x", "y", "area", "red", "green", "blue"
"""What the sets agent sees of each object and of each zone."""
_SIZE_UNIT_M = 0.2


@dataclass(frozen=True)
class Trays:
    """Each array but `rule` is (trays, slots, ...). There are as many slots for zones."""

    rule: Array
    """The index in `RULES`."""
    present: Bools
    wanted: Bools
    """It is still to be sorted."""
    held: Bools
    kind: Array
    """The index in `KINDS`."""
    xy_m: Floats
    size_m: Floats
    """Length and width."""
    rgb: Floats
    zone_present: Bools
    zone_xy_m: Floats
    zone_rgb: Floats
    hint_xy_m: Floats
    """The place of the object's right zone, or 0 where it is not to be told."""

    @classmethod
    def empty(cls, count: int, slots: int = len(KINDS)) -> Self:
        flags = ("present", "wanted", "held", "zone_present")
        widths = {"xy_m": 2, "size_m": 2, "rgb": 3, "zone_xy_m": 2, "zone_rgb": 3, "hint_xy_m": 2}
        arrays: dict[str, Array] = {name: np.zeros((count, slots), bool) for name in flags}
        arrays |= {name: np.zeros((count, slots, width)) for name, width in widths.items()}
        return cls(rule=np.zeros(count, int), kind=np.zeros((count, slots), int), **arrays)


def observe(trays: Trays, settings: TraySettings) -> Floats:
    """One vector for each tray. Places are in the action's units, in which the tray spans ±1."""
    parts = _as_sets(trays) if settings.agent == "sets" else _as_paper(trays, settings.features)
    parts = [np.eye(len(RULES))[trays.rule], *parts]
    rows = [part.reshape(len(part), -1) for part in parts]
    state: Floats = np.concatenate(rows, axis=1, dtype=np.float32)
    return state


def _as_sets(trays: Trays) -> list[Array]:
    """A `MEMBER` for each object, then for each zone. No kind, and no hint."""
    area, none = (trays.size_m / _SIZE_UNIT_M).prod(axis=2), np.zeros_like(trays.held)
    objects = trays.present, trays.wanted, trays.held, trays.xy_m / HALF_TRAY_M, area, trays.rgb
    zones = trays.zone_present, none, none, trays.zone_xy_m / HALF_TRAY_M, none, trays.zone_rgb
    return [np.dstack(objects), np.dstack(zones)]


def _as_paper(trays: Trays, features: bool) -> list[Array]:
    """The objects that are still to be sorted come first, and the zones go by kind."""
    columns = [trays.wanted, trays.held, trays.xy_m / HALF_TRAY_M, trays.size_m / _SIZE_UNIT_M]
    columns += [np.eye(len(KINDS))[trays.kind], *[trays.rgb] * features]
    order = np.argsort(~trays.wanted, axis=1, kind="stable")[..., None]
    objects = np.take_along_axis(np.dstack(columns) * trays.present[..., None], order, axis=1)
    zones = np.dstack([trays.zone_xy_m / HALF_TRAY_M, *[trays.zone_rgb] * features])
    hint = (trays.hint_xy_m * trays.held[..., None]).sum(axis=1) / HALF_TRAY_M
    return [objects, zones, trays.held.sum(axis=1), hint]
