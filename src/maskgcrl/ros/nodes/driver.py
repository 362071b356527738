"""Drives a real robot. It starts at rest, and moves only after `resume`."""

import os
import time
from contextlib import ExitStack, suppress
from typing import Any

from maskgcrl.core.devices import DEAD_MAN_S
from maskgcrl.core.driver import TICK_S, Driver, Stop
from maskgcrl.core.errors import UserError
from maskgcrl.core.interlocks import Interlocks
from maskgcrl.core.safety import safety_filter
from maskgcrl.ros import messages, topics
from maskgcrl.ros.connections import connect
from maskgcrl.ros.driver_node import DriverNode
from maskgcrl.ros.node import run_node
from maskgcrl.ros.settings import DriverSettings

# A driver that freezes leaves its last velocity running until the controller's own timer ends it.
LATENCY_S = DEAD_MAN_S + 0.03
_SIMULATED = "a simulated graph is publishing commands in this namespace"


class HardwareDriver(DriverNode[DriverSettings]):
    NAME, SETTINGS = "driver", DriverSettings

    def start(self) -> None:
        self._devices, self._checked_ns = ExitStack(), 0
        settings, robot = self.settings, self.task.robot
        if not settings.realtime:
            raise UserError("A real robot runs in real time: set realtime to true.")
        # Where the user may raise priorities, other work on the computer does not delay a stop.
        with suppress(PermissionError):
            os.nice(-10)
        connection = connect(self, self._devices)
        commands = messages.command_topic(robot).name, *connection.own_topics
        exclusive = {topics.DRIVER_STATE.name: "end the other driver or simulator"}
        exclusive |= dict.fromkeys(commands, "end the other one")
        self._interlocks = Interlocks(connection.lacks_rig, exclusive, self.count_publishers)
        speed = self.task.settings.speed
        guard = safety_filter(robot, speed, TICK_S, LATENCY_S, connection.braking_share)
        driver = Driver(self.task, connection.robot, guard, settings.recoveries)
        self.serve(driver, connection.gripper, tf_prefix="/")
        # The stop goes first, because a gripper can take seconds to disconnect.
        self._devices.callback(self.tell_changes)
        self._devices.callback(driver.stop, Stop("the driver is ending", "asked"))
        self.listen(self.image_topic, self._on_image, newest=True, raw=True)
        self.every(TICK_S, self._tick)
        if refusal := self.refusal():
            self.get_logger().warning(f"The robot cannot move: {refusal}")

    def refusal(self) -> str:
        return self._interlocks.refusal()

    def checked_ns(self) -> int:
        return self._checked_ns

    def on_command(self, message: Any) -> None:
        if refusal := _SIMULATED if message.header.frame_id == topics.SIMULATED else self.refusal():
            self.driver.stop(Stop(refusal))
        self._interlocks.driven(time.monotonic())
        super().on_command(message)

    def _on_image(self, _: bytes) -> None:
        self.driver.saw_image(time.monotonic())

    def _tick(self) -> None:
        now, now_ns = time.monotonic(), time.time_ns()
        if self.driver.state.mode == "homing":
            self._interlocks.driven(now)
        if not self.driver.stopped and (why := self.refusal() or self._interlocks.abandoned(now)):
            self.driver.stop(Stop(why))
        self.driver.tick(now)
        if reading := self.driver.reading:
            self._checked_ns = now_ns - round(reading.age_s * 1e9)
            self.publish_joints(reading, self._checked_ns)
        self.tell_grip(now_ns)
        self.tell_changes()

    def tell_changes(self, always: bool = False) -> None:
        if self.driver.stopped:
            self._interlocks.stopped()
        super().tell_changes(always)

    def close(self) -> None:
        self._devices.close()


def main() -> None:
    run_node(HardwareDriver)


if __name__ == "__main__":
    main()
