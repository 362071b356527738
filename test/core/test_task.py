import pytest

from maskgcrl.core.errors import UserError
from maskgcrl.core.schema import preset, write_yaml
from maskgcrl.core.task import make_task


@pytest.fixture
def rig_file(tmp_path):
    def write(**changes):
        write_yaml(path := tmp_path / "rig é 1.yaml", preset("robot", "panda")["rig"] | changes)
        return str(path)

    return write


def test_the_seed_holds_out_five_objects_and_never_a_listed_target():
    task = make_task({})
    assert (len(task.split("train")), len(task.split("unseen"))) == (15, 5)
    assert task.held_out == make_task({}).held_out != make_task({"seed": 1}).held_out
    assert task.held_out[0] in make_task({"targets": task.held_out[:1]}).split("train")


def test_objects_are_named_alone_or_with_their_colour():
    task = make_task({})
    assert task.object_named("Red apple") == task.object_named("apple") == "apple"
    assert (task.color_of("apple"), task.color_of("grey thing")) == ("red", "gray")
    with pytest.raises(UserError, match="Did you mean 'banana'"):
        task.object_named("bananna")


@pytest.mark.parametrize(
    ("key", "typed", "nearest"),
    [
        ("task", "franka_reach", "franka-reach"),
        ("agent", "masc", "mask"),
        ("robot", "ur10", "ur10e"),
    ],
)
def test_an_unknown_preset_names_the_nearest(key, typed, nearest):
    with pytest.raises(UserError, match=f"Unknown {key} '{typed}'. Did you mean '{nearest}'"):
        make_task({key: typed})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"home_rad": [0] * 6}, "6 values; panda has 7"),
        ({"home_rad": [0, -50, 0, -131, 0, 98, 45]}, "panda_joint2 at -50.* radians"),
        ({"table_height_m": 0.6}, "too little room.*table"),
        ({"workspace": {"low_m": [0, -1, 0.3], "high_m": [1, 1, 1]}}, "Lower the box"),
        ({"workspace": {"low_m": [1, 1, 1], "high_m": [0, 0, 0]}}, "must be below"),
        ({"camera": {"xyz": [0, 0, 0]}}, "Did you mean 'xyz_m'"),
        ({"payload": {}}, "payload.mass_kg: is required"),
        ({"robot": "fr3"}, "rig of a fr3"),
    ],
)
def test_a_wrong_rig_is_explained(rig_file, changes, message):
    with pytest.raises(UserError, match=message):
        make_task({"robot": "panda", "rig": rig_file(**changes)})


def test_a_rig_gives_the_robot_and_the_field_of_view(rig_file):
    task = make_task({"rig": rig_file(robot="fr3", fovy_deg=58)})
    assert (task.robot.name, task.camera.fovy_deg) == ("fr3", 58)


@pytest.mark.parametrize(
    ("key", "value"), [("robot", "fr3"), ("period", 0.05), ("mask_shape", "silhouette")]
)
def test_a_change_that_the_weights_depend_on_is_named(key, value):
    with pytest.raises(UserError, match=f"(?s){key}.*{value}"):
        make_task({key: value}, trained=make_task({"action": "joints"}))


def test_a_policy_keeps_its_origin_and_split_on_a_new_rig(rig_file):
    trained, home = make_task({"action": "joints"}), (0, -0.6, 0, -2.2, 0, 1.7, 0.7)
    task = make_task({"rig": rig_file(home_rad=list(home)), "seed": 9}, trained)
    assert task.robot.rig.home_rad == home
    assert (task.joint_origin_rad, task.held_out) == (trained.joint_origin_rad, trained.held_out)


@pytest.mark.parametrize("text", ["the apple", "Apple.", " A RED  apple! "])
def test_a_prompt_names_the_object_that_the_detector_takes_it_for(text):
    task = make_task({})
    assert (task.object_named(text), task.color_of(text)) == ("apple", "red")
