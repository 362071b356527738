import signal
import socket
import struct
import threading
from contextlib import closing

import numpy as np
import pytest
from peers.franky_sim import FrankySim
from peers.namespace import isolated
from peers.process import Peer, wait_for

from maskgcrl.core.devices import DeviceFault
from maskgcrl.core.errors import UserError
from maskgcrl.core.rig import Payload
from maskgcrl.core.robots import load_robot
from maskgcrl.hardware.franka import FrankaArm, FrankaGripper, FrankaMonitor
from maskgcrl.hardware.franka_link import realtime_problems

pytestmark = pytest.mark.realtime

pytest.importorskip("franky")

FR3 = load_robot("fr3")
VELOCITY = 0.2 * np.eye(7)[0]


@pytest.fixture(scope="module")
def sim():
    with FrankySim(FR3.home) as sim:
        yield sim


@pytest.fixture
def arm(sim):
    with closing(FrankaArm(sim.address, FR3)) as arm:
        yield arm


def get_going(arm):
    arm.recover()
    wait_for(lambda: arm.move(VELOCITY) or arm.read().velocity[0] > 0.19)


def at_rest(sim):
    state = sim.state()
    return state["mode"] != "Move" and np.abs(state["velocity"]).max() < 0.01


def fault_of(arm):
    with pytest.raises(DeviceFault) as caught:
        wait_for(lambda: arm.read() and arm.move(VELOCITY))
    return caught.value


@isolated
def test_moves_only_after_recover_and_stops_when_told(sim, arm):
    np.testing.assert_allclose(arm.read().position, sim.state()["position"], atol=0.01)
    arm.stop()
    with pytest.raises(DeviceFault, match="resume"):
        arm.move(VELOCITY)
    get_going(arm)
    wait_for(lambda: arm.stop() or at_rest(sim))
    wait_for(lambda: arm.move(-VELOCITY) or arm.read().velocity[0] < -0.19)
    with pytest.raises(DeviceFault, match="7 finite values"):
        arm.move(VELOCITY * np.nan)
    wait_for(lambda: at_rest(sim))


@isolated
def test_description_with_another_link_length_is_refused(sim):
    with closing(FrankaMonitor(sim.address, FR3)) as monitor:
        assert monitor.flange_error.position_m < 0.001
    raised_joint = FR3.joints[0].model_copy(update={"xyz_m": (0, 0, 0.38)})
    with pytest.raises(UserError, match="flange pose differs"):
        FrankaArm(sim.address, FR3.model_copy(update={"joints": (raised_joint, *FR3.joints[1:])}))


@isolated
def test_the_controller_carries_the_rigs_payload_once(sim, arm):
    arm.recover()
    assert sim.state()["mass_kg"] == pytest.approx(FR3.rig.payload.mass_kg, abs=1e-5)
    np.testing.assert_allclose(sim.state()["centre_m"], FR3.rig.payload.centre_m, atol=1e-5)


@isolated
def test_the_dead_man_brakes_when_the_caller_stalls(sim, arm):
    get_going(arm)
    wait_for(lambda: at_rest(sim))
    assert sim.state()["mode"] == "Idle"


@isolated
def test_a_reflex_may_be_cleared(sim, arm):
    get_going(arm)
    sim.reflex()
    assert fault_of(arm).reflex
    with pytest.raises(DeviceFault):
        arm.move(VELOCITY)
    get_going(arm)


@isolated
def test_a_user_stop_is_left_to_the_user(sim, arm):
    get_going(arm)
    sim.user_stop()
    fault = fault_of(arm)
    assert "user stop" in str(fault)
    assert not fault.reflex
    with pytest.raises(DeviceFault, match="user stop"):
        arm.recover()
    assert len(arm.read().position) == 7
    sim.release()
    time_s = sim.state()["time_s"]
    wait_for(lambda: sim.state()["time_s"] > time_s + 0.01)
    get_going(arm)


@isolated
def test_a_silent_controller_is_a_fault_and_recover_reconnects(sim, arm):
    get_going(arm)
    sim.process.send_signal(signal.SIGSTOP)
    try:
        wait_for(lambda: arm.read().age_s > 0.1)
        assert "lost" in str(fault_of(arm))
    finally:
        sim.process.send_signal(signal.SIGCONT)
    get_going(arm)


@isolated
@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_the_robot_stops_itself_when_the_driver_is(sim, blow):
    wait_for(lambda: at_rest(sim))
    with Peer("peers.client", driver="franka", robot="fr3", address=sim.address) as client:
        wait_for(lambda: sim.state()["velocity"][0] > 0.19)
        client.process.send_signal(blow)
        wait_for(lambda: at_rest(sim))


@isolated
def test_an_fr3_slows_as_a_whole_near_the_end_of_a_range(sim, arm):
    arm.recover()
    velocity = np.array([-0.1, 0, 0, -1.0, 0, 0, 0])
    reading = wait_for(lambda: arm.move(velocity) or ((r := arm.read()).position[3] < -2.97 and r))
    assert 0 < -reading.velocity[3] < np.sqrt(8 * (reading.position[3] + 3.0481)) - 0.3
    assert reading.velocity[0] == pytest.approx(reading.velocity[3] / 10, abs=0.02)


@isolated
def test_a_wrong_model_or_payload_is_refused(sim):
    for device in (FrankaArm, FrankaMonitor):
        with pytest.raises(UserError, match="Use the robot 'fr3'"):
            device(sim.address, load_robot("panda"))
    light = FR3.rig.model_copy(update={"payload": Payload(mass_kg=0.1)})
    with pytest.raises(UserError, match=r"0\.73 kg end effector"):
        FrankaArm(sim.address, FR3.model_copy(update={"rig": light}))


@isolated
def test_the_monitor_reports_a_reflex_and_leaves_it(sim):
    sim.release()
    with closing(FrankaMonitor(sim.address, FR3)) as monitor:
        assert monitor.problems() == realtime_problems()
        sim.reflex()
        wait_for(lambda: "reflex" in " ".join(monitor.problems()))
        np.testing.assert_allclose(monitor.read().position, sim.state()["position"], atol=0.01)
    assert sim.state()["mode"] == "Reflex"
    sim.release()


@isolated
def test_the_hand_closes_on_nothing_and_opens(sim):
    with closing(FrankaGripper(sim.address, FR3)) as hand:
        hand.command(close=True)
        wait_for(lambda: hand.read().width_m < 0.001)
        assert not hand.read().holding
        hand.command(close=False)
        wait_for(lambda: hand.read().width_m > 0.075)


@isolated
def test_an_absent_robot_is_a_user_error():
    for device in (FrankaArm, FrankaMonitor, FrankaGripper):
        with pytest.raises(UserError, match="FCI"):
            device("127.0.0.2", FR3)


@isolated
def test_a_pandas_protocol_names_the_wheel_to_install():
    def refuse():
        request = b""
        while not request:
            connection, _ = server.accept()
            request = connection.recv(64)
        connection.sendall(request[:8] + struct.pack("<IBH", 15, 1, 5))
        connection.recv(1)

    with socket.create_server(("127.0.0.3", 1337)) as server:
        threading.Thread(target=refuse, daemon=True).start()
        with pytest.raises(UserError, match="by-robot-server-version/5/"):
            FrankaArm("127.0.0.3", load_robot("panda"))
