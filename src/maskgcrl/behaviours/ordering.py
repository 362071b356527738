"""Asking a sorting policy in which order, and to which zones, the objects on a table go."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from maskgcrl.behaviours.sighting import Sighting
from maskgcrl.core.arrays import Bools, Floats, Vector3
from maskgcrl.core.sorting import RULES
from maskgcrl.core.tray import HALF_TRAY_M, ZONES_XY_M
from maskgcrl.core.trays import Trays, observe
from maskgcrl.core.zones import sorter_settings
from maskgcrl.learning.policy import AnyPolicy

_OBJECTS_REACH_M = 0.3


class Orderer:
    """Has the policy sort a tray that is laid out like the table, with the zones in a row."""

    def __init__(self, path: Path) -> None:
        self._settings, rule = sorter_settings(path)
        self._policy, self._rule = AnyPolicy.load(path), RULES.index(rule)

    def __call__(self, seen: Sequence[Sighting], zones: Sequence[Vector3]) -> list[tuple[int, int]]:
        """The index of each object in its turn, with that of its zone. `zones` are colours."""
        trays, moves = self._tray(seen, zones), []
        for _ in seen:
            slot = self._pointed_at(trays, trays.xy_m[0], trays.wanted[0])
            trays.held[0, slot] = True
            zone = self._pointed_at(trays, trays.zone_xy_m[0], trays.zone_present[0])
            trays.held[0, slot] = trays.wanted[0, slot] = False
            trays.xy_m[0, slot] = trays.zone_xy_m[0, zone]
            moves.append((slot, zone))
        return moves

    def _tray(self, seen: Sequence[Sighting], zones: Sequence[Vector3]) -> Trays:
        trays, count = Trays.empty(1, max(len(seen), len(zones))), len(seen)
        trays.rule[0] = self._rule
        trays.present[0, :count] = trays.wanted[0, :count] = True
        places = np.array([sighting.xy_m for sighting in seen])
        places -= places.mean(axis=0)
        trays.xy_m[0, :count] = places * _OBJECTS_REACH_M / max(np.abs(places).max(), 1e-3)
        trays.rgb[0, :count] = [sighting.rgb for sighting in seen]
        trays.zone_present[0, : len(zones)], trays.zone_rgb[0, : len(zones)] = True, zones
        trays.zone_xy_m[0, : len(zones)] = np.linspace(ZONES_XY_M[0], ZONES_XY_M[-1], len(zones))
        return trays

    def _pointed_at(self, trays: Trays, places_m: Floats, free: Bools) -> int:
        point = self._policy.act({"state": observe(trays, self._settings)})[0, :2] * HALF_TRAY_M
        return int(np.where(free, np.linalg.norm(places_m - point, axis=1), np.inf).argmin())
