import numpy as np
import pytest
from peers.sorted_table import simulate_sort

from maskgcrl.behaviours.sighting import sight
from maskgcrl.core import masks
from maskgcrl.core.colors import RGB
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.task import make_task
from maskgcrl.core.zones import TABLEWARE, Sorting
from maskgcrl.sim.sorting_table import SortingTable


def test_one_box_gives_an_objects_place_and_colour():
    task, sorting = make_task({"task": "ur10e-reach", "object_file": TABLEWARE}), Sorting.load(None)
    table, pose = SortingTable(task, task.robot, sorting), Kinematics(task.robot).camera
    for seed, name in enumerate([*sorting.objects] * 4):
        table.reset(name, (), np.random.default_rng(seed))
        image, silhouette = table.view(True)
        seen = sight(masks.shaped(silhouette, "box"), image, task.camera, pose(table.joints()), 0)
        assert seen.xy_m == pytest.approx(table.places()[name][:2], abs=0.1)
        nearest = min(sorting.zones, key=lambda zone: np.linalg.norm(seen.rgb - RGB[zone]))
        assert nearest == task.objects[name]


def test_what_cannot_be_found_held_or_fitted_in_is_skipped():
    zones = {"red": {"xy_m": [0, 0.58], "side_m": 0.15}, "green": {"xy_m": [0.3, 0.58]}}
    objects = {"spoon": None, "cup": None, "bowl": "red", "tissue": None}
    sorting = Sorting.parse({"zones": zones, "objects": objects})

    def hide_or_shift(prompt, mask):
        # The tissue's mask lies beside the tissue, so the fingers close on nothing.
        return np.roll(mask, 40 * (prompt == "tissue"), axis=1) * (prompt != "spoon")

    outcomes, tables = simulate_sort(sorting, hide_or_shift, attempts=1, first_mask_wait=0)
    fates = {x["target"]: (x["result"], x["zone"]) for x in outcomes}
    assert len(outcomes) == 4 and fates.pop("spoon") == ("not found", None)
    assert fates.pop("tissue")[0] != "placed"
    assert list(fates.values()) == [("placed", "red"), ("zone full", "red")]
    assert tables[0][next(iter(fates))] == pytest.approx([0, 0.58, 0], abs=0.02)
    assert tables[0]["tissue"][1] > 0.7
