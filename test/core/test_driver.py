import numpy as np
import pytest
from peers.bench import OPEN_BOX, PAPER_BOX, Bench, arm_task, commands

from maskgcrl.core.clearance import Clearance
from maskgcrl.core.devices import DEAD_MAN_S, DeviceFault, Reading
from maskgcrl.core.driver import TICK_S, Driver, Stop
from maskgcrl.core.safety import safety_filter
from maskgcrl.core.task import make_task

LATENCY_S = 0.13
SLOW = [0.01] * 7


class Puppet:
    """A device that does as the test says, and notes what it was told."""

    def __init__(self, position):
        self.position, self.age_s, self.velocity = position, 0.0, None
        self.fault = self.refusal = None
        self.recoveries = self.moves = 0

    def read(self):
        if self.fault:
            raise self.fault
        return Reading(self.position, np.zeros(len(self.position)), self.age_s)

    def move(self, velocity):
        self.velocity, self.moves = velocity, self.moves + 1

    def stop(self):
        self.velocity = None

    def recover(self):
        self.recoveries += 1
        if self.refusal:
            raise self.refusal
        self.fault = None

    def advance(self, duration_s):
        """It never moves."""


class Rig:
    """A driver, resumed, and its clock."""

    def __init__(self, task=None, device=None, share=1.0, recoveries=0):
        self.task = task = task or arm_task("panda")
        self.device, self.now = device or Puppet(task.robot.home), 0.0
        guard = safety_filter(task.robot, task.settings.speed, TICK_S, LATENCY_S, share)
        self.driver = Driver(task, self.device, guard, recoveries)
        self.driver.resume()

    def run(self, seconds, command=None, images=True):
        for _ in range(round(seconds / TICK_S)):
            if images:
                self.driver.saw_image(self.now)
            if command is not None:
                self.driver.command(self.task.robot.action_names, list(command), 0.0, self.now)
            self.driver.tick(self.now)
            self.wait(TICK_S)

    def wait(self, seconds):
        self.device.advance(seconds)
        self.now += seconds

    def explore(self, seconds, rng, freezes=False):
        source = commands(self.task.robot, rng, self.device.joints, 0.04)
        for _ in range(round(seconds / 0.04)):
            self.run(0.04, np.nan_to_num(next(source)))
            if freezes and rng.random() < 0.1:
                self.wait(DEAD_MAN_S)
            self.device.judge()
            if self.driver.stopped:
                assert freezes and "stalled" in self.driver.state.reason
                for _ in range(25):
                    self.wait(0.02)
                    self.device.judge()
                self.driver.resume()

    def home(self):
        """Whether it arrives, and stays, within the minute that the policy node waits."""
        self.driver.go_home(self.now)
        deadline = self.now + 60
        while self.driver.state.mode == "homing" and self.now < deadline:
            self.run(0.08)
            self.device.judge()
        self.run(0.3)
        error = abs(self.device.joints() - self.task.robot.home).max()
        return self.driver.state.mode == "ready" and error < 0.008


def on_bench(robot, speed, box, share, delay_s, start=None):
    task = arm_task(robot, speed, box)
    return Rig(task, Bench(task, delay_s, share, start), share)


@pytest.mark.parametrize(("delay_s", "freezes"), [(LATENCY_S, False), (0.03, True), (0.0, False)])
@pytest.mark.parametrize(
    ("robot", "speed", "box", "share"),
    [
        ("panda", 0.275, PAPER_BOX, 0.5),
        ("panda", 1.0, PAPER_BOX, 1.0),
        ("fr3", 1.0, OPEN_BOX, 0.5),
        ("ur10e", 1.0, None, 1.0),
    ],
)
def test_a_late_arm_breaks_no_limit_and_gets_home(robot, speed, box, share, delay_s, freezes):
    rig = on_bench(robot, speed, box, share, delay_s)
    rig.explore(12, np.random.default_rng(round(100 * delay_s)), freezes)
    assert rig.home(), rig.driver.state
    assert min(rig.device.least.values()) > 0, rig.device.least


@pytest.mark.parametrize(("robot", "box"), [("panda", PAPER_BOX), ("ur10e", None)])
def test_homing_goes_round_when_the_straight_line_is_blocked(robot, box):
    arm, rng = arm_task(robot, 1.0, box).robot, np.random.default_rng(0)
    # A box can cut the poses into islands, so the starts are ones that the arm can be driven to.
    clearance, guard = Clearance(arm), safety_filter(arm, 1.0, 0.04)
    starts = np.tile(arm.home, (40, 1))
    velocity, pushes = 0 * starts, rng.uniform(-2, 2, (2, *starts.shape))
    for step in range(80):
        velocity = guard(pushes[step // 40], velocity, starts)
        starts = starts + 0.04 * velocity
    depths = clearance(np.linspace(starts, arm.home, 20)).min(axis=(0, 2))
    for start, depth in [(starts[i], depths[i]) for i in depths.argsort()[:2]]:
        rig = on_bench(robot, 1.0, box, 0.5, LATENCY_S, start)
        assert depth < -0.05
        assert rig.home(), rig.driver.state
        assert min(rig.device.least.values()) > 0, rig.device.least


@pytest.mark.parametrize(
    ("start", "kind"),
    [
        ([0, -1.3, 0, -2.29, 0, 1.3, 0.78], "box"),
        ([1.9, 0.2, 0, -2.0, 0, 2.2, 0.78], "box"),
        ([0, -0.3, 0, -2.29, 0, 1.72, 2.895], "joint"),
    ],
)
def test_an_arm_that_starts_outside_is_homed(start, kind):
    rig = on_bench("panda", 0.275, PAPER_BOX, 0.5, LATENCY_S, start)
    gap = rig.device.gaps()[kind]
    assert gap < 0.005
    assert rig.home(), rig.driver.state
    assert rig.device.least[kind] > gap - 0.002


def test_homing_needs_no_search_after_the_arm_was_driven_away(monkeypatch):
    monkeypatch.setattr("maskgcrl.core.homing._TRIES", 0)
    rig = on_bench("panda", 1.0, PAPER_BOX, 0.5, 0.03)
    clearance, rng = Clearance(rig.task.robot), np.random.default_rng(0)
    while clearance(np.linspace(rig.device.joints(), rig.task.robot.home, 20)).min() > -0.05:
        assert rig.now < 15
        rig.run(1.5, rng.uniform(-2, 2, 7))
    assert rig.home(), rig.driver.state


def test_homing_is_slow_ignores_commands_and_gives_up_on_an_arm_that_does_not_move():
    rig = Rig(device=Puppet(arm_task("panda").robot.home + 0.3))
    rig.driver.go_home(0.0)
    rig.run(1, command=[1] * 7)
    np.testing.assert_allclose(rig.device.velocity, -0.4)
    rig.run(8)
    assert "blocked" in rig.driver.state.reason and rig.device.velocity is None


def test_a_base_is_home_wherever_it_is():
    rig = Rig(make_task({"task": "create3-navigate"}))
    rig.driver.go_home(0.0)
    assert rig.driver.state.mode == "ready"


def test_nothing_moves_before_resume():
    rig = Rig()
    rig.driver = Driver(rig.task, rig.device, safety_filter(rig.task.robot, 1.0, TICK_S))
    rig.driver.go_home(0.0)
    rig.run(1, SLOW)
    assert (rig.driver.state.mode, rig.device.moves) == ("stopped", 0)


def test_a_zero_command_moves_nothing_and_needs_no_repeating():
    rig = Rig(arm_task("panda", 1.0, PAPER_BOX), Puppet(np.array([0, -1.3, 0, -2.3, 0, 1.3, 0])))
    rig.run(0.1, [0] * 7)
    rig.run(1, images=False)
    assert (rig.driver.state.mode, rig.device.moves) == ("ready", 0)


def test_joints_go_by_name_and_speed_is_capped():
    rig, wanted = Rig(arm_task("panda", 0.05)), [0.01, 0.02, 0.03, 0.04, 0, -9, 9]
    rig.driver.command(rig.task.robot.action_names[::-1], wanted[::-1], 0.0, 0.0)
    rig.run(0.05)
    np.testing.assert_allclose(rig.device.velocity, [0.01, 0.02, 0.03, 0.04, 0, -0.05, 0.05])


@pytest.mark.parametrize("silent", ["commands", "images", "state"])
def test_silence_stops_the_robot_within_150_ms_and_latches(silent):
    rig = Rig()
    rig.run(0.2, SLOW)
    for tick in range(1, 15):
        assert tick > 10 or rig.device.velocity is not None
        rig.device.age_s = tick * TICK_S * (silent == "state")
        rig.run(TICK_S, None if silent == "commands" else SLOW, images=silent != "images")
    assert rig.device.velocity is None and silent in rig.driver.state.reason
    rig.device.age_s = 0.0
    rig.run(3, SLOW)
    assert rig.device.velocity is None and rig.driver.state.stops == 1
    rig.driver.resume()
    rig.run(0.1)
    assert rig.device.velocity is None, "resume must not revive the last command"
    rig.run(0.1, SLOW)
    np.testing.assert_allclose(rig.device.velocity, SLOW)


@pytest.mark.parametrize(("stalls", "stopped"), [(1, False), (2, True)])
def test_stalls_of_the_driver_add_up(stalls, stopped):
    rig = Rig()
    rig.run(0.1, SLOW)
    for _ in range(stalls):
        rig.wait(0.08)
        rig.run(TICK_S, SLOW)
    assert ("stalled" in rig.driver.state.reason) == stopped


def test_no_time_passes_in_lock_step():
    rig = Rig()
    for _ in range(3):
        rig.wait(5.0)
        rig.driver.renew_command(rig.now)
        rig.run(TICK_S, SLOW)
    assert rig.driver.state.mode == "ready"


NAMES = [f"panda_joint{number}" for number in range(1, 8)]


@pytest.mark.parametrize(
    ("names", "values", "age_s", "reason"),
    [
        (NAMES, [np.nan, *SLOW[1:]], 0, "not finite"),
        (NAMES, [np.inf, *SLOW[1:]], 0, "not finite"),
        (NAMES[1:], SLOW[1:], 0, "6 velocities"),
        (NAMES, SLOW[1:], 0, "6 velocities"),
        ([], [], 0, "no joints"),
        ([*NAMES[1:], NAMES[1]], SLOW, 0, "not one for each"),
        ([*NAMES, "finger"], [*SLOW, 0], 0, "finger"),
        (NAMES, SLOW, 0.5, "0.50 s old"),
        (NAMES, SLOW, -0.5, "in the future"),
        (NAMES, SLOW, np.nan, "stamp"),
    ],
)
def test_a_bad_command_stops_the_robot_at_once(names, values, age_s, reason):
    rig = Rig()
    rig.run(0.1, SLOW)
    rig.driver.command(names, values, age_s, rig.now)
    assert rig.device.velocity is None and reason in rig.driver.state.reason


def test_a_state_that_is_not_finite_stops_the_robot():
    rig = Rig(device=Puppet(np.full(7, np.nan)))
    rig.run(0.1, SLOW)
    assert (rig.driver.state.mode, rig.device.moves) == ("stopped", 0)


def reflex(rig):
    rig.device.fault = DeviceFault("reflex", reflex=True)
    rig.run(0.5)
    assert rig.driver.state.mode == "stopped"
    rig.run(1)
    return rig.driver.state.mode


def test_reflexes_are_cleared_only_so_often():
    rig = Rig(recoveries=2)
    assert [reflex(rig) for _ in range(3)] == ["ready", "ready", "stopped"]
    rig.wait(700)
    rig.run(2)
    assert rig.driver.state.mode == "stopped"
    rig.driver.resume()
    assert reflex(rig) == "ready"


def test_a_recovery_that_fails_is_not_tried_again():
    rig = Rig(recoveries=5)
    rig.device.refusal = DeviceFault("the user stop is pressed")
    assert reflex(rig) == "stopped"
    rig.run(5)
    assert rig.device.recoveries == 2 and "user stop" in rig.driver.state.reason
    with pytest.raises(DeviceFault):
        rig.driver.resume()


@pytest.mark.parametrize("reflex_first", [False, True])
@pytest.mark.parametrize("kind", ["asked", "fault", "late"])
def test_a_reflex_never_clears_another_stop(kind, reflex_first):
    rig, stops = Rig(recoveries=5), [Stop("other", kind), Stop("reflex", "reflex")]
    for stop in stops[:: -1 if reflex_first and kind != "late" else 1]:
        rig.driver.stop(stop)
    rig.run(5, SLOW)
    assert "other" in rig.driver.state.reason and rig.device.recoveries == 1


def test_a_protective_stop_is_never_cleared_by_software():
    rig = Rig(recoveries=5)
    rig.device.fault = DeviceFault("protective stop")
    rig.run(1)
    rig.device.fault = None
    rig.run(5, SLOW)
    assert rig.driver.state.reason == "protective stop"
    assert (rig.device.recoveries, rig.device.moves) == (1, 0)
