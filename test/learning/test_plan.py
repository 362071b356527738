import pytest

from maskgcrl.cli.train import TrainSettings
from maskgcrl.core.errors import UserError
from maskgcrl.core.schema import CONFIG
from maskgcrl.core.settings_file import with_settings_file
from maskgcrl.evaluation.training import train
from maskgcrl.learning.plan import make_plan


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    train(make_plan({"out": folder, "steps": 200}))
    return folder


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"steps": 100}, "steps counts the whole run"),
        ({"updates_per_step": 8}, "updates_per_step 0.25, not 8"),
        ({"detector": "color"}, "detector truth, not color"),
        ({"hardware": True}, "hardware False, not True"),
        ({"policy": "another"}, "policy None, not"),
    ],
)
def test_a_resume_that_would_spoil_the_run_is_refused(folder, change, message):
    with pytest.raises(UserError, match=message):
        make_plan({"out": folder, "resume": True, **change})


def test_a_graph_is_pointed_to_fine_tuning_for_a_run_of_many_robots(folder):
    with pytest.raises(UserError, match="Fine-tune it with policy:="):
        make_plan({"out": folder, "resume": True}, one_robot=True)


def test_an_object_that_is_fine_tuned_on_is_no_longer_unseen(folder):
    first, *rest = make_plan({"policy": folder}).task.held_out
    assert make_plan({"policy": folder, "targets": first}).task.held_out == tuple(rest)


def test_a_users_object_is_not_taken_for_a_shipped_one_of_its_colour(tmp_path):
    shape = "{color: red, shapes: [{type: sphere, size: [0.03], rgb: [1, 0, 0]}]}"
    (tmp_path / "own.yaml").write_text(f"red apple: {shape}\nbolt [m8]: {shape}")
    task = make_plan({"object_file": tmp_path / "own.yaml", "targets": "Red apple, bolt [m8]"}).task
    assert list(map(task.object_named, task.settings.targets)) == ["red apple", "bolt [m8]"]


def test_a_runs_settings_file_serves_only_its_own_task_and_agent(folder):
    with pytest.raises(UserError, match="for the agent mask, not paper"):
        with_settings_file(
            TrainSettings, {"params_file": folder / "settings.yaml", "agent": "paper"}
        )


def test_a_settings_file_in_ross_form_finds_a_robot_beside_itself(tmp_path):
    (tmp_path / "arm.yaml").write_bytes((CONFIG / "robots" / "fr3.yaml").read_bytes())
    path = tmp_path / "settings.yaml"
    path.write_text(
        "sim:\n  policy:\n    ros__parameters:\n      robot: arm.yaml\n      targets:\n"
    )
    assert (
        make_plan(with_settings_file(TrainSettings, {"params_file": path})).task.robot.name == "fr3"
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"agent": "rgb-mask", "shift": 20}, "below 18"), ({"geometry": False}, "see no mask")],
)
def test_settings_that_cannot_work_are_refused(settings, message):
    with pytest.raises(UserError, match=message):
        make_plan(settings)
