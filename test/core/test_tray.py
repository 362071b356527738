import json
from itertools import combinations

import numpy as np
import pytest

from maskgcrl.core.colors import RGB
from maskgcrl.core.errors import UserError
from maskgcrl.core.poses import rotation
from maskgcrl.core.tray import KINDS, TrayScene, make_scene, scatter
from maskgcrl.sim.tableware import mesh


def box(piece):
    """From the mesh itself, and not from the generator's arithmetic."""
    corners = mesh(piece.name, KINDS[piece.name].size_m).vertices[:, :2]
    placed = corners @ rotation(2, piece.yaw_rad)[:2, :2].T + piece.xy_m
    return placed.min(axis=0), placed.max(axis=0)


def test_objects_lie_on_the_tray_3_cm_apart_and_clear_of_the_zones():
    for number in range(200):
        scene = make_scene(7, "train", number, 0.15)
        assert sorted(piece.name for piece in scene.objects) == sorted(KINDS)
        boxes = [box(piece) for piece in scene.objects]
        for low, high in boxes:
            assert (low >= np.array([-0.55, -0.425 + 0.22]) - 1e-6).all()
            assert (high <= np.array([0.55, 0.425]) + 1e-6).all()
        for (low, high), (other_low, other_high) in combinations(boxes, 2):
            assert max(*(low - other_high), *(other_low - high)) >= 0.03 - 1e-6


def test_five_zones_fill_the_edge():
    zones = make_scene(0, "train", 0, 0).zones
    assert [zone.xy_m for zone in zones] == [(x, -0.315) for x in (-0.44, -0.22, 0, 0.22, 0.44)]


def test_a_seed_fixes_the_scenes_and_no_held_out_scene_is_trained_on():
    def places(seed, scene_set, count):
        return {make_scene(seed, scene_set, n, 0.15).objects[0].xy_m for n in range(count)}

    assert places(0, "held-out", 20) == places(0, "held-out", 20)
    assert (
        len(places(0, "train", 1000) | places(0, "held-out", 200) | places(1, "train", 9)) == 1209
    )


def test_colours_are_jittered():
    pieces = [piece for n in range(50) for piece in make_scene(0, "train", n, 0.15).objects]
    errors = np.abs([np.subtract(x.rgb, RGB[KINDS[x.name].color]) for x in pieces])
    assert 0.14 < errors.max() <= 0.1501


def test_too_many_objects_are_refused():
    with pytest.raises(UserError, match="no room for 3"):
        scatter(np.full((3, 2), 0.4), np.zeros(2), np.ones(2), 0.03, np.random.default_rng(0))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_scene_loads_back_however_it_was_saved(tmp_path, encoding):
    scene, path = make_scene(0, "train", 3, 0.15), tmp_path / "scene.json"
    path.write_text(scene.model_dump_json(indent=2), encoding, newline="\r\n")
    assert TrayScene.read_json(path) == scene


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda x: x["objects"][0].update(name="plat"), "Did you mean 'plate'"),
        (lambda x: x["objects"][0].update(xy_m=[300, 120]), "off the tray"),
        (lambda x: x["objects"][0].update(rgb=[255, 0, 0]), "objects.0.rgb.0"),
        (lambda x: x["objects"].append(x["objects"][0]), "at most one"),
        (lambda x: x["zones"].pop(), "one zone for each"),
    ],
)
def test_a_bad_scene_is_named(tmp_path, spoil, message):
    values = make_scene(0, "train", 0, 0).model_dump(mode="json")
    spoil(values)
    (tmp_path / "scene.json").write_text(json.dumps(values))
    with pytest.raises(UserError, match=f"scene.json: .*{message}"):
        TrayScene.read_json(tmp_path / "scene.json")
