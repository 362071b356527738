import signal
import time
from contextlib import closing

import numpy as np
import pytest
from peers.process import Peer, wait_for
from peers.ur_controller import UrController
from peers.ur_model import PLAYING, STOPPED

from maskgcrl.core.devices import DEAD_MAN_S, DeviceFault
from maskgcrl.core.errors import UserError
from maskgcrl.core.robots import load_robot
from maskgcrl.hardware.commands import check_velocity
from maskgcrl.hardware.robotiq import RobotiqGripper
from maskgcrl.hardware.ur import UrArm, UrMonitor

pytestmark = pytest.mark.realtime

pytest.importorskip("rtde_control")

UR10E = load_robot("ur10e")
VELOCITY = np.array([0.2, 0, 0, 0, 0, -0.1])


@pytest.fixture
def controller():
    with UrController(UR10E.home, watchdog_slack_s=0.5) as controller:
        yield controller


@pytest.fixture
def arm(controller):
    with closing(UrArm(controller.address, UR10E)) as arm:
        yield arm


def get_going(arm):
    arm.recover()
    wait_for(lambda: arm.move(VELOCITY) or np.allclose(arm.read().velocity, VELOCITY))


def at_rest(controller):
    return np.allclose(controller.state()["velocity"], 0)


def fault_of(arm):
    with pytest.raises(DeviceFault) as caught:
        wait_for(lambda: arm.move(VELOCITY))
    return caught.value


def test_takes_control_only_on_recover_and_gives_it_back(controller, arm):
    np.testing.assert_allclose(arm.read().position, UR10E.home)
    arm.stop()
    with pytest.raises(DeviceFault, match="resume"):
        arm.move(VELOCITY)
    assert {kind for _, kind, _ in controller.log()} == {"dashboard"}

    get_going(arm)
    assert controller.log("setPayload")[0][2] == [1.0, 0, 0, 0.05]
    assert controller.state()["watchdog_s"] == pytest.approx(DEAD_MAN_S)
    assert all(8 - 1e-6 < values[6] < 12 + 1e-6 for *_, values in controller.log("speedJ"))
    arm.stop()
    wait_for(lambda: controller.log("speedJ")[-1][2][:6] == [0] * 6)

    arm.move(VELOCITY)
    arm.close()
    assert at_rest(controller)
    assert [kind for _, kind, _ in controller.log("stopScript", "watchdog")] == ["stopScript"]


def test_reading_feeds_the_watchdog_but_does_not_prolong_a_move(controller, arm):
    get_going(arm)
    until = time.monotonic() + 0.8
    wait_for(lambda: np.allclose(arm.read().velocity, 0) and time.monotonic() > until)
    assert controller.state()["runtime_state"] == PLAYING


def test_the_watchdog_is_armed_again_after_it_expires(controller, arm):
    for expiries in (1, 2):
        get_going(arm)
        wait_for(lambda count=expiries: len(controller.log("watchdog")) == count)
        assert "watchdog" in str(fault_of(arm))


@pytest.mark.parametrize("velocity", [[np.nan] * 6, [99.0] * 6, [0.1] * 7])
def test_a_bad_velocity_is_refused(velocity):
    with pytest.raises(DeviceFault, match="6 finite values"):
        check_velocity(UR10E, np.array(velocity))


def test_a_bad_velocity_never_reaches_the_robot(controller, arm):
    arm.recover()
    with pytest.raises(DeviceFault, match="6 finite values"):
        arm.move(VELOCITY * np.nan)
    assert all(values[:6] == [0] * 6 for *_, values in controller.log("speedJ"))


@pytest.mark.parametrize(("mode", "name"), [(3, "protective"), (5, "safeguard"), (7, "emergency")])
def test_a_safety_stop_is_left_to_the_user(controller, arm, mode, name):
    get_going(arm)
    controller.set(safety_mode=mode)
    fault = fault_of(arm)
    assert name in str(fault)
    assert not fault.reflex
    assert len(arm.read().position) == 6
    with pytest.raises(DeviceFault, match=name):
        arm.recover()
    assert not [text for *_, text in controller.log("dashboard") if "unlock" in text]

    controller.set(safety_mode=1)
    assert controller.state()["runtime_state"] == STOPPED
    if name == "protective":
        get_going(arm)


def test_a_dead_link_shows_in_the_age_and_stops_the_robot(controller, arm):
    get_going(arm)
    controller.freeze()
    wait_for(lambda: arm.read().age_s > 0.2)
    assert "lost" in str(fault_of(arm))
    wait_for(lambda: at_rest(controller))
    controller.freeze(False)
    get_going(arm)


def test_a_controller_that_goes_away_is_a_fault(controller, arm):
    get_going(arm)
    controller.close()
    assert not fault_of(arm).reflex
    with pytest.raises(DeviceFault, match="Cannot connect"):
        arm.recover()
    assert wait_for(lambda: arm.read().age_s > 0.2)


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP])
def test_the_robot_stops_itself_when_the_driver_is_killed_or_frozen(controller, blow):
    with Peer("peers.client", driver="ur", robot="ur10e", address=controller.address) as client:
        wait_for(lambda: controller.state()["velocity"][0] > 0.19)
        client.process.send_signal(blow)
        wait_for(lambda: at_rest(controller))
        assert controller.log("speedJ")[-1][2][0] == 0.2
        assert controller.log("watchdog")


def test_the_monitor_reports_and_leaves_a_program_running(controller):
    with closing(UrMonitor(controller.address, UR10E)) as monitor:
        assert monitor.problems() == []
    controller.set(runtime_state=PLAYING, remote=False, slider=0.5, robot_mode=5)
    with closing(UrMonitor(controller.address, UR10E)) as monitor:
        np.testing.assert_allclose(monitor.read().position, UR10E.home)
        problems = " ".join(monitor.problems())
    assert all(word in problems for word in ("brakes", "Remote Control", "program", "50%"))
    assert controller.state()["runtime_state"] == PLAYING


def test_signals_during_connect_are_deferred_and_do_not_fail_it(controller):
    received_signals = []
    initial_mask = signal.pthread_sigmask(signal.SIG_BLOCK, [])
    previous_handler = signal.signal(signal.SIGALRM, lambda *_: received_signals.append(1))
    # The controller answers once in 4 ms, so every blocking read of the handshake gets a signal.
    signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
    try:
        with closing(UrArm(controller.address, UR10E)) as arm:
            arm.recover()
            assert controller.state()["runtime_state"] == PLAYING
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous_handler)
    assert received_signals
    assert signal.pthread_sigmask(signal.SIG_BLOCK, []) == initial_mask


def test_local_mode_is_explained(controller, arm):
    controller.set(remote=False)
    with pytest.raises(DeviceFault, match="Remote Control"):
        arm.recover()


@pytest.mark.parametrize("other", [{"model": "UR5"}, {"version": "3.15.7.0"}])
def test_another_model_is_refused(controller, other):
    controller.set(**other)
    with pytest.raises(UserError, match="not the ur10e"):
        UrArm(controller.address, UR10E)


def test_description_with_the_right_name_and_other_link_lengths_is_refused(controller):
    renamed_ur10e = UR10E.model_copy(update={"name": "ur5e"})
    controller.set(model="UR5", robot_mode=3)
    # Without power the controller's pose is unknown, so the check is due at `recover`.
    with closing(UrArm(controller.address, renamed_ur10e)) as arm:
        controller.set(robot_mode=7)
        wait_for(lambda: arm._monitor.hindrance() is None)
        with pytest.raises(DeviceFault, match="flange pose differs"):
            arm.recover()
    with pytest.raises(UserError, match="flange pose differs"):
        UrArm(controller.address, renamed_ur10e)
    assert {kind for _, kind, _ in controller.log()} == {"dashboard"}


def test_controller_without_the_tcp_offset_output_is_refused(controller):
    controller.set(version="5.4.0.0")
    with pytest.raises(UserError, match="Update PolyScope"):
        UrArm(controller.address, UR10E)


@pytest.mark.parametrize("device", [UrArm, UrMonitor, RobotiqGripper])
def test_an_absent_robot_is_a_user_error(controller, device):
    controller.close()
    with pytest.raises(UserError, match=controller.address):
        device(controller.address, UR10E)


def test_the_gripper_tells_an_object_from_nothing(controller):
    with closing(RobotiqGripper(controller.address, UR10E)) as gripper:
        assert gripper.read().width_m == pytest.approx(0.085)
        assert not controller.log("gripper")
        controller.set(object_at=115)
        wait_for(lambda: gripper.command(close=True) or gripper.read().holding)
        wait_for(lambda: gripper.read().width_m == pytest.approx(0.0427, abs=1e-3))
        assert len(controller.log("gripper")) == 1
        controller.set(object_at=None)
        wait_for(lambda: gripper.read().width_m == 0)
        assert not gripper.read().holding
        gripper.command(close=False)
        wait_for(lambda: gripper.read().width_m > 0.08)


def test_the_gripper_is_never_activated_and_comes_back_by_itself(controller):
    def works():
        try:
            return gripper.read()
        except DeviceFault:
            return None

    with closing(RobotiqGripper(controller.address, UR10E)) as gripper:
        controller.set(activated=False)
        wait_for(lambda: not works())
        with pytest.raises(DeviceFault, match="not activated"):
            gripper.command(close=True)
        with pytest.raises(UserError, match="not activated"):
            RobotiqGripper(controller.address, UR10E)
        controller.set(activated=True)
        wait_for(works)
    assert not controller.log("gripper")
