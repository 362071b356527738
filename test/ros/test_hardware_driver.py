"""What reaches a UR's controller through the real driver node, whatever the driver is sent."""

import re
import signal
import time

import numpy as np
import pytest

pytest.importorskip("rclpy")
pytest.importorskip("rtde_control")

from peers.driven_ur import SPEED_RAD_S, UR10E, DrivenUr, tiny_image
from peers.graph import Graph
from peers.probe import Probe, is_hiccup
from peers.process import wait_for
from peers.props import write_policy
from peers.ur_controller import UrController
from std_msgs.msg import Bool

from maskgcrl.cli.main import main
from maskgcrl.ros import topics

pytestmark = pytest.mark.realtime

NAMES = UR10E.action_names
# No good command turns the base, so a bad one that got through would show there.
BAD = [0.1, 0, 0, 0, 0, 0]


@pytest.fixture(scope="module")
def controller():
    with UrController(UR10E.home, watchdog_slack_s=0.5) as controller:
        yield controller


@pytest.fixture(scope="class")
def shared(controller, tmp_path_factory):
    with DrivenUr(controller, tmp_path_factory.mktemp("rig")) as arm:
        yield arm


@pytest.fixture
def arm(shared):
    yield shared
    shared.probe.streams = {topics.IMAGE: tiny_image}
    shared.controller.set(stale=False, safety_mode=1, activated=True)
    print(shared.node.output)


def stays_stopped(arm, seconds=0.3):
    stops = arm.probe.state.stops
    arm.probe.streams[topics.IMAGE] = tiny_image
    arm.stream([0, 0, 0, 0, 0, SPEED_RAD_S])
    time.sleep(seconds)
    state = arm.probe.state
    return (state.mode, state.stops) == ("stopped", stops) and not arm.is_told_to_move()


class TestOneDriver:
    def test_starts_at_rest_and_leaves_the_controller_alone(self, arm):
        assert stays_stopped(arm)
        assert not arm.probe.call("home").success
        assert not arm.controller.log("script", "speedJ")

    @pytest.mark.parametrize(
        ("velocity", "options", "reason"),
        [
            ([0.1, np.nan, 0, 0, 0, 0], {}, "not finite"),
            (BAD, {"names": [*NAMES[:5], "panda_joint7"]}, "panda_joint7"),
            (BAD[:5], {"names": NAMES[:5]}, "5 velocities"),
            (BAD, {"age_s": 50}, "was 50."),
            (BAD, {"frame": topics.SIMULATED}, "simulated graph"),
        ],
        ids=["nan", "wrong joint", "missing joint", "old", "simulated"],
    )
    def test_a_bad_command_is_a_latched_fault(self, arm, velocity, options, reason):
        assert reason in arm.stopped_by(lambda: arm.stream(velocity, **options), reason)
        assert stays_stopped(arm)
        assert np.isfinite(arm.speeds()).all()
        assert not arm.speeds()[:, 0].any()

    def test_too_much_speed_is_cut_and_joints_go_by_name(self, arm):
        def at_the_limit():
            arm.get_going()
            arm.stream([-99.0, 0, 0, 0, 0, 0], names=NAMES[::-1])
            wait_for(lambda: arm.probe.state.mode == "stopped" or arm.speeds().min() < -0.274)
            return arm.speeds().min() < -0.274

        wait_for(at_the_limit)
        assert np.abs(arm.speeds()).max() <= 0.275 + 1e-9
        assert not arm.speeds()[:, :5].any()

    @pytest.mark.parametrize(
        ("topic", "reason"),
        [(topics.JOINT_COMMAND, "commands stopped"), (topics.IMAGE, "images stopped")],
        ids=["commands", "images"],
    )
    def test_silence_is_a_latched_fault(self, arm, topic, reason):
        assert reason in arm.stopped_by(lambda: arm.probe.streams.pop(topic), reason)
        assert stays_stopped(arm)

    def test_joint_states_that_stop_are_a_latched_fault(self, arm):
        arm.get_going()
        arm.controller.set(stale=True)
        assert arm.stop_reason()
        arm.controller.set(stale=False)
        assert stays_stopped(arm)

    def test_a_resting_arm_that_is_left_alone_needs_a_new_resume(self, arm):
        def rest_and_leave():
            arm.stream([0.0] * 6)
            wait_for(lambda: not arm.is_told_to_move())
            del arm.probe.streams[topics.JOINT_COMMAND]

        assert "no command has come" in arm.stopped_by(rest_and_leave, "no command has come")
        assert stays_stopped(arm)

    def test_a_protective_stop_is_for_a_person_to_clear(self, arm):
        arm.get_going()
        arm.controller.protective_stop()
        arm.stop_reason()
        assert "protective stop" in arm.probe.resume().message
        scripts = len(arm.controller.log("script"))
        arm.controller.protective_stop(False)
        # Longer than the pause before a reflex is cleared, which this learning driver would do.
        assert stays_stopped(arm, 1.5)
        assert len(arm.controller.log("script")) == scripts
        assert not [entry for entry in arm.controller.log("dashboard") if "unlock" in entry[2]]

    @pytest.mark.parametrize(
        ("topic", "advice"),
        [
            (topics.JOINT_COMMAND, "end the other one"),
            (topics.DRIVER_STATE, "end the other driver or simulator"),
        ],
        ids=["commands", "states"],
    )
    def test_a_second_publisher_is_a_fault_while_it_lasts(self, arm, topic, advice):
        refusal = f"more than one node publishes {topic.name}: {advice}"
        arm.get_going()
        with Probe(arm.probe.namespace) as other:
            other.publisher(topic)
            arm.stop_reason()
            wait_for(lambda: arm.probe.call("resume").message == refusal)
        assert stays_stopped(arm)

    def test_a_lost_gripper_matters_only_once_it_is_used(self, arm):
        reports = arm.probe.record(topics.DIAGNOSTICS, str)
        arm.controller.set(activated=False)
        wait_for(lambda: any("not activated" in report for report in reports))
        wait_for(arm.probe.publisher(topics.GRIPPER_COMMAND).get_subscription_count)

        def close():
            arm.probe.publish(topics.GRIPPER_COMMAND, Bool(data=True))

        assert "not activated" in arm.stopped_by(close, "not activated")

    def test_the_call_command_pauses_resumes_and_homes(self, arm, capsys):
        def call(service):
            return main(["call", service, "--namespace", arm.probe.namespace, "--wait", "60"])

        def stop():
            assert call("stop") == 0

        wait_for(lambda: arm.get_going() or abs(arm.controller.state()["position"][5]) > 0.02)
        assert arm.stopped_by(stop, "stop was called") == "stop was called"
        assert call("home") == 1
        assert "refused home: stop was called" in capsys.readouterr().err
        del arm.probe.streams[topics.JOINT_COMMAND]
        wait_for(lambda: call("resume") == 0 and call("home") == 0, 60)
        np.testing.assert_allclose(arm.controller.state()["position"], UR10E.home, atol=0.01)
        assert main(["call", "stop", "--namespace", "nobody", "--wait", "0.1"]) == 1
        assert "No driver offers /nobody/stop" in capsys.readouterr().err

    def test_a_simulated_graph_in_the_same_namespace_cannot_move_it(self, arm, tmp_path):
        arm.probe.withdraw(topics.JOINT_COMMAND)
        sent = arm.probe.record(topics.JOINT_COMMAND)
        policy = write_policy(tmp_path / "policy.safetensors", task="ur10e-reach")

        def why_it_stops():
            arm.probe.call("stop")
            wait_for(lambda: arm.probe.resume().success)
            before, said = len(arm.speeds()), len(arm.node.output)
            with Graph("ur10e_deploy", policy=policy, namespace=arm.probe.namespace) as simulated:
                # The probe's state may be the simulator's, so the driver's own words are read.
                stop = simulated.until(lambda: re.search("Stopped: .*\n", arm.node.output[said:]))
                simulated.until(lambda: sent or "Waiting" in simulated.output)
            assert not arm.speeds()[before:].any()
            return not is_hiccup(stop[0]) and stop[0]

        # The first fault is latched, and the simulator's first command may overtake its discovery.
        faults = "end the other driver or simulator|a simulated graph is publishing commands"
        assert re.search(faults, wait_for(why_it_stops))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda x: x.name)
def test_a_signal_brakes_the_arm_before_the_driver_ends(controller, tmp_path, number):
    with DrivenUr(controller, tmp_path) as arm:
        arm.get_going()
        since = time.monotonic()
        arm.node.process.send_signal(number)
        assert arm.node.wait() == 0
    assert_told_to_stop(controller, since)
    assert "Traceback" not in arm.node.output


def test_an_exception_brakes_the_arm_before_the_driver_ends(controller, tmp_path):
    with DrivenUr(controller, tmp_path) as arm:
        arm.get_going()
        since = time.monotonic()
        arm.node.raise_inside()
        assert arm.node.wait() == 1
    assert_told_to_stop(controller, since)
    assert "Traceback" in arm.node.output


def assert_told_to_stop(controller, since):
    told = [entry for entry in controller.log("speedJ", "stopScript") if entry[0] > since]
    assert not any([values for _, kind, values in told if kind == "speedJ"][-1][:6])
    assert not any(controller.state()["target"])


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP], ids=lambda x: x.name)
def test_the_watchdog_stops_the_arm_of_a_dead_or_frozen_driver(controller, tmp_path, number):
    with DrivenUr(controller, tmp_path) as arm:
        arm.get_going()
        since = time.monotonic()
        arm.node.process.send_signal(number)
        wait_for(lambda: any(entry[0] > since for entry in controller.log("watchdog")))
        assert not arm.is_told_to_move()
        if number == signal.SIGSTOP:
            arm.node.process.send_signal(signal.SIGCONT)
            assert arm.stop_reason()
            assert stays_stopped(arm, 1.5)


def test_no_resume_without_a_rig_and_no_need_of_a_gripper(controller, tmp_path):
    controller.set(activated=False)
    scripts = len(controller.log("script"))
    with DrivenUr(controller, tmp_path, rig=None) as arm:
        assert "maskgcrl calibrate" in arm.probe.resume().message
        assert "Reaching needs no gripper" in arm.node.output
        assert stays_stopped(arm)
    assert len(controller.log("script")) == scripts
