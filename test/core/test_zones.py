import pytest

from maskgcrl.core.errors import UserError
from maskgcrl.core.zones import Sorting


def load(tmp_path, text, hardware=False):
    (tmp_path / "sorting.yaml").write_bytes(text.encode())
    return Sorting.load(tmp_path / "sorting.yaml", hardware)


@pytest.mark.parametrize(
    "text",
    [
        "objects: {red cup: green, spoon: null}",
        "\ufeffobjects:\r\n  Red_Cup: Green\r\n  spoon:\r\n",
        "objects:\n  - red  cup: green\n  - Spoon\n",
    ],
)
def test_objects_as_people_write_them(tmp_path, text):
    sorting = load(tmp_path, text)
    assert sorting.objects == {"red cup": "green", "spoon": None}
    assert sorting.zones == Sorting.load(None).zones


def test_zones_need_no_colour_where_the_policy_chooses_none(tmp_path):
    sorting = load(tmp_path, "zones: {1: {xy_m: [0, 0.6], side_m: 0.15}}\nobjects: {cup: 1}", True)
    assert sorting.zones[sorting.objects["cup"]].places(3) == [(0, 0.6)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("objects: {cup: gren}", "Did you mean 'green'"),
        ("objects: [cup, Cup]", "a name of its own"),
        ("objects:", "at least 1"),
        ("object: [cup]", "Did you mean 'objects'"),
        ("zones: {bin: {xy_m: [0, 0.6]}}", "zones.bin needs a color"),
        ("zones: {red: {xy_m: [0, 0.6]}, blue: {xy_m: [0.1, 0.7]}}", "red and blue overlap"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        load(tmp_path, text)


def test_a_real_table_takes_nothing_from_the_simulators(tmp_path):
    with pytest.raises(UserError, match="zones: is required"):
        load(tmp_path, "objects: [cup]", hardware=True)
