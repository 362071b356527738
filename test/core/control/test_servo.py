import json
from pathlib import Path

import pytest

from maskgcrl.cli.main import main
from maskgcrl.core.errors import UserError
from maskgcrl.doctor.files import task_of
from maskgcrl.doctor.findings import DoctorSettings
from maskgcrl.evaluation.offline.run import replay_bag
from maskgcrl.learning.plan import make_plan
from maskgcrl.learning.policy import Policy

BAG = Path(__file__).parents[2] / "stored" / "bag-version-1"


@pytest.mark.parametrize(
    "flags",
    [
        "--speed 1",
        "--task ur10e-reach --robot ur5e --fovy 57 --layout scattered --speed 1",
        "--task create3-navigate --fovy 42",
    ],
)
def test_eval_servo_reaches(flags, capsys):
    assert main(["eval", "servo", "--trials", "6", "--json", *flags.split()]) == 0
    assert json.loads(capsys.readouterr().out)["successes"] == 6


def test_servo_replays_a_bag_of_joint_commands():
    table = replay_bag(BAG, {}, ["servo"])[1]
    speeds = abs(table["policy1_panda_joint2"][table["step"] > 0])
    assert 0.1 < speeds.max() <= 1


def test_servo_is_refused_for_grasping_and_for_fine_tuning():
    with pytest.raises(UserError, match="servo does not grasp"):
        Policy.load(Path("servo"), {"task": "ur10e-pick"})
    with pytest.raises(UserError, match="servo has no weights"):
        make_plan({"policy": "servo"})


def test_doctor_gives_servo_the_task_of_its_robot():
    task = task_of(DoctorSettings.parse({"policy": "servo", "robot": "create3"}))
    assert task.settings.task == "create3-navigate"
