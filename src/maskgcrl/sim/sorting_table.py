"""An arm's table with zones drawn on it, and all the objects to sort scattered beyond them."""

from collections.abc import Sequence

import numpy as np

from maskgcrl.core.robots import Arm
from maskgcrl.core.task import Task
from maskgcrl.core.tray import scatter
from maskgcrl.core.zones import Sorting
from maskgcrl.sim.tabletop import Tabletop, compiled, table_spec
from maskgcrl.sim.tray_model import add_zone

_HALF_AREA_M = np.array([0.17, 0.42])
"""Across the rig's row and along it."""
_FINGER_ROOM_M = 0.05


class SortingTable(Tabletop):
    def __init__(self, task: Task, arm: Arm, sorting: Sorting) -> None:
        spec = table_spec(task, arm, graspable=True)
        for name, zone in sorting.zones.items():
            centre = *zone.xy_m, arm.rig.table_height_m
            add_zone(spec.worldbody, name, centre, zone.side_m, sorting.rgb(name))
        super().__init__(task, arm, *compiled(spec, task))
        self._names = [task.object_named(prompt) for prompt in sorting.objects]

    def reset(self, target: str, others: Sequence[str], rng: np.random.Generator) -> None:
        """The sorting's objects are dealt, whether or not the target is among them."""
        halves = np.array([[self._bounds[name].footprint_m] * 2 for name in self._names])
        middle = np.array([np.mean(self._row.ahead_m), self._sideways_m])
        places = scatter(halves, middle - _HALF_AREA_M, middle + _HALF_AREA_M, _FINGER_ROOM_M, rng)
        yaws = rng.uniform(-np.pi, np.pi, len(places))
        self._stand(self._names, places @ self._heading.T, yaws)
        self.target = target

    def places(self) -> dict[str, list[float]]:
        """Where the middle of each object's underside is."""
        return {name: self._xpos[self._bodies[name]].round(4).tolist() for name in self._names}
