import time

import numpy as np
import pytest
from peers.guided_scene import ARM, BOARD, CAMERA, LENS, SHIPPED, TABLE_M, tool_at, views

from maskgcrl.core.devices import Frame, Reading
from maskgcrl.core.errors import UserError
from maskgcrl.core.framing import intrinsics_of
from maskgcrl.core.rig import Rig
from maskgcrl.evaluation.environments import make
from maskgcrl.hardware.board import Board
from maskgcrl.hardware.calibration import Calibration
from maskgcrl.hardware.defaults import ARM_DEFAULTS
from maskgcrl.hardware.draft import Draft
from maskgcrl.hardware.guiding import GuidedArm
from maskgcrl.hardware.handeye import separation
from maskgcrl.hardware.survey import Survey

BLANK = np.zeros((LENS.height, LENS.width, 3), np.uint8)
TOUCH = tool_at(0.1, 0.7, TABLE_M)
LOW, HIGH = tool_at(-0.35, 1.1, TABLE_M + 0.02), tool_at(0.35, 0.3, 0.5)


class User:
    """Stands for the arm and the camera too. A script holds words, poses and views."""

    def __init__(self, *script):
        self.script, self.heard = list(script), []
        self.joints, self.image = ARM.home, BLANK
        self.creep_rad = self.age_s = self.lag_s = 0.0
        self.monitor = type("Monitor", (), {"read": lambda _: self._reading()})()

    def _reading(self):
        self.joints = self.joints + self.creep_rad
        return Reading(self.joints, np.zeros(6), self.age_s)

    def read(self):
        return Frame(self.image, time.time_ns() - round(self.lag_s * 1e9), intrinsics_of(LENS))

    def ask(self, _):
        if not self.script:
            raise EOFError
        act = self.script.pop(0)
        if isinstance(act, BaseException):
            raise act
        if isinstance(act, str):
            return act
        self.joints, self.image = act if isinstance(act, tuple) else (act, BLANK)
        return ""

    def arm(self):
        return GuidedArm(self.monitor, self, rest_s=0.0, patience_s=0.2 if self.lag_s else 60)

    def calibrate(self, out, board=BOARD):
        draft = Draft(out, "ur10e")
        survey = Survey(SHIPPED, "ur10e", board, ARM_DEFAULTS["epsilon"], draft, self.read())
        Calibration(survey, self.arm(), self.ask, self.heard.append, lambda _: []).run(out)
        assert not self.script
        return Rig.read(out)

    def was_told(self, *phrases):
        said = iter(self.heard)
        for phrase in phrases:
            assert any(phrase in line for line in said), f"{phrase!r} not in turn in {self.heard}"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "rig.yaml"


ENDING = ("done", ARM.home, LOW, HIGH, "done", "write")


def test_finds_the_rig_that_mujoco_holds_and_the_simulator_takes_it(out):
    user = User(TOUCH, *views(), *ENDING)
    rig = user.calibrate(out)
    metres, degrees = separation(rig.camera.matrix(), CAMERA.matrix())
    print(f"The camera is off by {metres * 1000:.2f} mm and {degrees:.3f}°.")
    assert metres < 0.002 and degrees < 0.3
    assert separation(SHIPPED.rig.camera.matrix(), CAMERA.matrix())[0] > 0.04
    assert (rig.robot, rig.fovy_deg, rig.table_height_m) == ("ur10e", 50, TABLE_M)
    assert (rig.workspace.low_m, rig.workspace.high_m) == ((-0.35, 0.3, -0.01), (0.35, 1.1, 0.5))
    assert (rig.home_rad, rig.payload) == (ARM.rig.home_rad, ARM.rig.payload)
    assert list(out.parent.iterdir()) == [out]
    assert not any("Note" in line for line in user.heard)

    environment = make(rig=out)
    for seed in range(30):
        environment.reset(seed=seed)
        assert np.isfinite(environment.step(np.ones(5, np.float32))[1])


def test_each_bad_step_is_explained_and_asked_again(out):
    good, upright = views(), np.array([0, -1.57, 0, 0, 1.57, 0])
    user = User(
        *(upright, "what?", tool_at(0.1, 0.7, 0.05)),
        *((good[0][0], BLANK), good[0], good[0], "done", "drop 7", "redo nothing"),
        *((good[1][0] + [0.05, 0, 0, 0, 0, 0], good[1][1]), *good[2:], "done", "drop 2", "done"),
        *(TOUCH, ARM.home),
        *("done", HIGH, "done", tool_at(0.2, 0.8, 0.44), "done", tool_at(-0.35, 0.9, 0.26), "done"),
        *(LOW, "done", "", "redo table", TOUCH, "write"),
    )
    rig = user.calibrate(out)
    user.was_told(
        *("points upwards", "touch the table", "not seen", "view 1 again", "at least 6"),
        *("Unknown view", "Unknown step", "most in view 2", "7 views agree", "and the table"),
        *("two opposite", "two opposite", "home pose leaves too little room", "within 0.13 m"),
        "80 mm below the table",
    )
    assert rig.table_height_m == TABLE_M


def test_nothing_guided_is_lost_and_a_wrong_square_needs_no_new_views(out):
    with pytest.raises(KeyboardInterrupt):
        User(TOUCH, *views()[:3], KeyboardInterrupt()).calibrate(out)
    user = User(*views()[3:], *ENDING[:-1])
    with pytest.raises(EOFError):
        user.calibrate(out, Board(square_m=0.028))
    user.was_told("Going on", "mm, not 28 mm")
    assert not out.exists()
    with pytest.raises(UserError, match="poses of a ur10e"):
        Draft(out, "panda")

    out.write_text("mine")
    with pytest.raises(UserError, match="has appeared"):
        User("write").calibrate(out)
    assert out.read_text() == "mine"
    out.unlink()
    assert User("write").calibrate(out).table_height_m == TABLE_M


@pytest.mark.parametrize(
    ("fault", "message"),
    [({"creep_rad": 0.01}, "moving"), ({"age_s": 1}, "stopped coming"), ({"lag_s": 9}, "fresh")],
)
def test_a_view_needs_a_live_arm_at_rest_and_a_fresh_frame(fault, message):
    user = User()
    vars(user).update(fault)
    with pytest.raises(UserError, match=message):
        user.arm().view()
