import re
import subprocess
import sys

import cv2
import pytest
from peers.guided_scene import ARM, BOARD, CAMERA, TABLE_M, show, tool_at, views
from peers.process import wait_for
from peers.ur_controller import UrController
from peers.ur_model import PLAYING

from maskgcrl.cli.calibrate import RigSettings, apply_rig_settings
from maskgcrl.cli.main import main
from maskgcrl.core.rig import Rig
from maskgcrl.hardware.board import find_corners
from maskgcrl.hardware.handeye import separation


def answer(process, line):
    """Waits for the next prompt, unless `line` is None for the first. Returns what was said."""
    if line is not None:
        print(line, file=process.stdin, flush=True)
    text = ""
    while not text.endswith("> "):
        character = process.stdout.read(1)
        assert character, text
        text += character
    return text


def test_calibrates_through_ur_rtde_without_commanding_the_arm(tmp_path):
    pytest.importorskip("rtde_receive")
    video, out = show(tmp_path / "camera.avi", views()[0][1]), tmp_path / "my rig.yaml"
    with UrController(ARM.home) as robot:
        robot.set(runtime_state=PLAYING, remote=False)
        command = [sys.executable, "-m", "maskgcrl", "calibrate", "--out", out]
        command += ["--robot", "ur10e", "--robot-ip", robot.address]
        command += ["--tool-offset", "0,0,0.125"]
        command += ["--camera", video, "--camera-fovy", "50"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}

        def guide(process, joints):
            robot.set(position=joints.tolist())
            # A state that comes late is refused, and then a user presses Enter again.
            wait_for(lambda: not re.search("is moving|stopped coming", answer(process, "")))

        with subprocess.Popen(command, stderr=subprocess.PIPE, **pipes) as process:
            answer(process, None)
            guide(process, tool_at(0.1, 0.7, TABLE_M))
            assert "poses are kept" in process.communicate(timeout=30)[1]
        assert process.returncode == 1 and not out.exists()

        command += ["--payload-mass", "1.4", "--payload-centre=-0.01,0,0.06"]
        with subprocess.Popen(command, **pipes) as process:
            answer(process, None)
            for joints, image in views()[:7]:
                show(video, image)
                guide(process, joints)
            answer(process, "done")
            for joints in (ARM.home, tool_at(-0.35, 1.1, 0), tool_at(0.35, 0.3, 0.5)):
                guide(process, joints)
            said = process.communicate("done\nwrite\n", timeout=60)[0]
        assert process.returncode == 0 and "Note" not in said, said
        assert {kind for _, kind, _ in robot.log()} == {"dashboard"}
        assert robot.state()["runtime_state"] == PLAYING
    rig = Rig.read(out)
    metres, degrees = separation(rig.camera.matrix(), CAMERA.matrix())
    assert metres < 0.003 and degrees < 0.4
    assert (rig.payload.mass_kg, rig.payload.centre_m) == (1.4, (-0.01, 0, 0.06))


@pytest.mark.parametrize(
    ("robot", "flags", "gripper", "tool_offset_m"),
    [
        ("ur10e", {}, "robotiq-2f-85", (0, 0, 0.156)),
        ("ur5e", {"gripper": "hand-e"}, "hand-e", (0, 0, 0.1465)),
        ("ur5e", {"flange_frame": "flange"}, "robotiq-2f-85", (0.156, 0, 0)),
        ("fr3", {}, "franka-hand", (0, 0, 0.1034)),
        ("fr3", {"tool_offset": "0,0,0.13"}, "franka-hand", (0, 0, 0.13)),
    ],
)
def test_gripper_supplies_default_tool_offset(robot, flags, gripper, tool_offset_m):
    rig = apply_rig_settings(robot, RigSettings.parse(flags)).rig
    assert rig.model_dump()["gripper"] == gripper
    assert rig.tool_offset_m == pytest.approx(tool_offset_m)


def test_writes_the_board_once(tmp_path, capsys):
    arguments = ["calibrate", "--write-board", str(tmp_path / "board.png")]
    assert main(arguments) == 0
    assert find_corners(BOARD, cv2.imread(arguments[-1])) is not None
    assert main(arguments) == 1
    assert "exists already" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "--robot-ip"),
        ("--robot ur10e --robot-ip 127.0.0.1 --out taken.yaml", "exists already"),
        ("--robot create3 --robot-ip 127.0.0.1", "needs no calibration"),
        ("--robot ur10e --robot-ip 127.0.0.1 --camera none.mp4", "no camera or file"),
        ("--tool-offset 0,0", "tool_offset"),
    ],
)
def test_mistakes_are_named_before_the_arm_is_contacted(
    words, message, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "taken.yaml").write_text("mine")
    assert main(["calibrate", *words.split()]) == 1
    assert message in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
