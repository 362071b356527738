import pytest
from peers.graph import PATIENCE_S
from peers.sorted_table import run_sort

from maskgcrl.core.errors import UserError
from maskgcrl.ros.graphs import describe


def test_the_graph_sorts_by_the_policy_and_by_the_file(tmp_path):
    path = tmp_path / "à trier.yaml"
    path.write_text("objects: {red cup: null, bowl: red, plate: null}")
    arguments = {"sorting": path, "targets": "red cup,bowl", "detector": "color"}
    outcomes, tables, output = run_sort(3 * PATIENCE_S, **arguments)
    assert [(x["zone"], x["result"]) for x in outcomes] == [("red", "placed")] * 2
    assert "Placed 2 of 2 objects." in output
    places = sorted(tables[0][name] for name in ("cup", "bowl"))
    assert places == [pytest.approx([x, 0.525, 0], abs=0.02) for x in (-0.275, -0.165)]
    assert tables[0]["plate"][1] > 0.7


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("zones: {red: {xy_m: [0, 0.3]}}", {}, "the zone red: .* not inside the workspace box"),
        ("objects: [fork]", {}, "Unknown object 'fork'"),
        ("objects: [cup, red cup]", {}, "twice"),
        ("objects: [cup, apple]", {"detector": "color"}, "one colour"),
        ("", {"targets": "apple"}, "Unknown object to sort 'apple'"),
        ("", {"sorter": "ur10e-reach"}, "not a tray-sort policy"),
        ("", {"place": "0,0.6"}, "only behaviour:=pick-and-place"),
        ("", {"behaviour": "follow"}, "leave behaviour out"),
        ("objects: [red cup]", {"robot_ip": "127.0.0.1"}, "zones: is required"),
    ],
)
def test_mistakes_are_named_before_anything_starts(tmp_path, text, arguments, message):
    (tmp_path / "sorting.yaml").write_text(text)
    with pytest.raises(UserError, match=message):
        describe("ur10e_sort", {"sorting": str(tmp_path / "sorting.yaml"), **arguments})


def test_a_real_arm_is_given_no_zones_by_default():
    with pytest.raises(UserError, match="sorting:=FILE"):
        describe("ur10e_sort", {"robot_ip": "127.0.0.1"})
