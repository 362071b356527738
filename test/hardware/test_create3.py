"""The Create 3's device, on a clock that the test turns."""

import numpy as np
import pytest

from maskgcrl.core.devices import DeviceFault
from maskgcrl.core.driver import TICK_S, Driver
from maskgcrl.core.safety import safety_filter
from maskgcrl.core.task import make_task
from maskgcrl.hardware.create3 import Create3

BACKUP_LIMIT, BUMP, CLIFF, STALL, WHEEL_DROP, PROXIMITY = range(6)


class Floor:
    """The link, and a driver that is asked to go forward."""

    def __init__(self):
        task = make_task({"task": "create3-navigate"})
        self.now, self.sent, self.heard = 0.0, [], True
        self.robot = Create3(task.robot, self, lambda: self.now)
        self.driver = Driver(task, self.robot, safety_filter(task.robot, 1, TICK_S), recoveries=1)

    def connect(self):
        return self.heard

    def send(self, velocity):
        self.sent.append((self.now, velocity[0]))

    def run(self, seconds, without=""):
        for _ in range(round(seconds / TICK_S)):
            self.now += TICK_S
            if without != "odometry":
                self.robot.on_odometry(round(self.now * 1e9), 0.0, 0.0)
            if without != "images":
                self.driver.saw_image(self.now)
            if without != "commands":
                self.driver.command(["linear", "angular"], [0.2, 0.0], 0.0, self.now)
            self.driver.tick(self.now)


@pytest.fixture
def floor():
    floor = Floor()
    floor.run(0.1)
    assert not floor.sent
    floor.driver.resume()
    floor.run(0.5)
    assert floor.sent[-1][1] == pytest.approx(0.2)
    return floor


def test_resume_needs_odometry_and_a_subscriber():
    floor = Floor()
    with pytest.raises(DeviceFault, match="No odom"):
        floor.driver.resume()
    floor.run(0.1)
    floor.heard = False
    with pytest.raises(DeviceFault, match="subscribes to cmd_vel"):
        floor.driver.resume()


@pytest.mark.parametrize("without", ["odometry", "images", "commands"])
def test_silence_stops_it_within_150_ms_and_then_it_is_left_alone(floor, without):
    assert np.diff([at for at, _ in floor.sent]).min() > 0.02
    since = floor.now
    floor.run(0.5, without)
    floor.run(2)
    stops = [at - since for at, speed in floor.sent if speed == 0]
    assert stops[0] <= 0.15
    assert len(stops) > 1
    assert floor.sent[-1][0] - since == stops[-1] < 0.5


@pytest.mark.parametrize("kinds", [[CLIFF], [STALL], [WHEEL_DROP], [BUMP, CLIFF]])
def test_a_hazard_is_latched_however_brief(floor, kinds):
    for found in (kinds, [BUMP], []):
        floor.robot.on_hazards(found)
    floor.run(TICK_S)
    assert floor.sent[-1][1] == 0
    floor.run(3)
    assert "The Create 3 reports" in floor.driver.state.reason
    floor.robot.on_hazards(kinds)
    with pytest.raises(DeviceFault, match="clear floor"):
        floor.driver.resume()


def test_bumps_are_cleared_as_often_as_allowed_and_no_more(floor):
    for mode in ("ready", "stopped"):
        floor.robot.on_hazards([BUMP])
        floor.robot.on_hazards([])
        floor.run(TICK_S)
        assert floor.sent[-1][1] == 0
        floor.run(2)
        assert floor.driver.state.mode == mode


def test_a_cliff_while_it_backs_off_a_bump_is_not_cleared(floor):
    for found in ([BUMP], [CLIFF], []):
        floor.robot.on_hazards(found)
        floor.run(0.1)
    floor.run(3)
    assert "cliff" in floor.driver.state.reason


def test_ordinary_driving_is_no_hazard(floor):
    floor.robot.on_hazards([BACKUP_LIMIT, PROXIMITY])
    floor.run(0.1)
    assert floor.driver.state.mode == "ready"
