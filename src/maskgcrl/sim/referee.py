"""What really happened on the table, for scoring a behaviour."""

from typing import Any

import numpy as np

from maskgcrl.sim.sorting_table import SortingTable
from maskgcrl.sim.tabletop import Tabletop


class Referee:
    """Watches one episode."""

    def __init__(self, scene: Tabletop) -> None:
        self._scene, model = scene, scene.model
        self._is_arm = model.body_rootid[model.geom_bodyid] == model.body("base").id
        self._touched: set[int] = set()

    def watch(self) -> None:
        if len(pairs := self._scene.data.contact.geom):
            self._touched.update(pairs[self._is_arm[pairs][:, ::-1]].tolist())

    def _measure_surface_distance(self) -> float:
        """From the tool point to the nearest bounding box of the target's geoms, in metres."""
        model, data = self._scene.model, self._scene.data
        geoms = model.geom_bodyid == model.body(f"object/{self._scene.target}").id
        offsets_m = data.site("tool").xpos - data.geom_xpos[geoms]
        local_m = (offsets_m[:, None] @ data.geom_xmat[geoms].reshape(-1, 3, 3))[:, 0]
        boxes_m = model.geom_aabb[geoms]
        outside_m = np.maximum(np.abs(local_m - boxes_m[:, :3]) - boxes_m[:, 3:], 0)
        return float(np.linalg.norm(outside_m, axis=1).min())

    def score(self) -> dict[str, Any]:
        scene, target = self._scene, self._scene.target_position()
        bodies = {scene.model.body(scene.model.geom_bodyid[geom]).name for geom in self._touched}
        others: dict[str, Any] = (
            {"objects_m": scene.places()} if isinstance(scene, SortingTable) else {}
        )
        return others | {
            "target_m": target.round(4).tolist(),
            "distance_m": round(float(np.linalg.norm(target - scene.data.site("tool").xpos)), 4),
            "surface_distance_m": round(self._measure_surface_distance(), 4),
            "touched": sorted(
                x.removeprefix("object/") if x != "world" else "table" for x in bodies
            ),
        }
