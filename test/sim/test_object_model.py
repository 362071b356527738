import gymnasium
import numpy as np
import pytest
import trimesh

from maskgcrl.core.errors import UserError


def environment(folder, lines):
    path = folder / "mes objets.yaml"
    path.write_bytes(("\ufeffCafé Box:\r\n  color: blue\r\n" + lines).encode())
    return gymnasium.make("maskgcrl/FrankaReach-v0", object_file=path, targets="café box")


@pytest.mark.parametrize(
    ("name", "form"), [("é.stl", "stl"), ("text.STL", "stl_ascii"), ("a b.obj", "obj")]
)
def test_every_form_of_a_mesh_gives_the_mask_of_the_same_primitive(tmp_path, name, form):
    box = trimesh.creation.box([60, 100, 40]).apply_translation([500, -20, 7])
    data = box.export(file_type=form)
    (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    mesh = environment(tmp_path, f"  mesh: {name}\n  scale: 1e-3\n  euler_deg: [90, 0, 0]\n")
    shape = "{type: box, size: [0.03, 0.02, 0.05], pos: [0, 0, 0.05], rgb: [0, 0, 1]}"
    primitive = environment(tmp_path, f"  shapes: [{shape}]\n")
    (first, info), (second, expected) = mesh.reset(seed=1), primitive.reset(seed=1)
    assert first["geometry"][5] == 1
    np.testing.assert_allclose(first["geometry"], second["geometry"])
    assert info["distance_m"] == pytest.approx(expected["distance_m"], abs=1e-6)
    assert info["target"] == "café box"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("big.stl", trimesh.creation.box([60, 100, 40]).export(file_type="stl"), "scale: 0.001"),
        ("empty.stl", b"", "empty.stl"),
        ("junk.obj", b"\x00\x01 not a mesh", "junk.obj"),
        ("flat.obj", b"v 0 0 0\nv 0.1 0 0\nv 0 0.1 0\nf 1 2 3\n", "is flat"),
        ("part.step", b"ISO", "not an STL or OBJ"),
        ("absent.stl", None, "does not exist"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_mesh_is_named(tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=message):
        environment(tmp_path, f"  mesh: {name}\n")
