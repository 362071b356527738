"""The topics and services that the simulator's bridge and the real drivers both offer."""

import math
import time
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from std_srvs.srv import Trigger

from maskgcrl.core.devices import DeviceFault, Grip, GripperDevice, Reading
from maskgcrl.core.driver import MAX_COMMAND_AGE_S, Driver, DriverState, Stop
from maskgcrl.core.robot.winding import describe_winding
from maskgcrl.core.robots import Arm
from maskgcrl.ros import messages, topics
from maskgcrl.ros.frames import FramePublisher
from maskgcrl.ros.node import GraphNode, Settings

_HEARTBEAT_S = 0.1


class DriverNode(GraphNode[Settings]):
    def serve(self, driver: Driver, gripper: GripperDevice | None, tf_prefix: str) -> None:
        self.driver, self._gripper = driver, gripper
        self._frames = FramePublisher(self, tf_prefix)
        self._states = self.publisher(topics.DRIVER_STATE)
        self._told: DriverState | None = None
        self._waiting: list[Any] = []
        self._gripper_in_use = False
        self._was_wound = False
        self._told_grip: Grip | None = None
        if self.task.joint_origin_rad:
            self._joints = self.publisher(topics.JOINT_STATES)
        if gripper:
            self._grip = self.publisher(topics.GRIPPER_STATE)
            self.listen(topics.GRIPPER_COMMAND, lambda close: self._work_gripper(close.data))
        self.listen(messages.command_topic(self.task.robot), self.on_command)
        self.create_service(Trigger, "home", self._home, callback_group=ReentrantCallbackGroup())
        self.create_service(Trigger, "stop", self._stop)
        self.create_service(Trigger, "resume", self._resume)
        self.every(_HEARTBEAT_S, self.heartbeat)

    def stamp_ns(self) -> int:
        return time.time_ns()

    def checked_ns(self) -> int:
        """Until when the robot is known to have been in the state that is published."""
        return self.stamp_ns()

    def refusal(self) -> str:
        """Why the robot may not move, whatever its own state."""
        return ""

    def on_command(self, message: Any) -> None:
        age_s = (self.stamp_ns() - messages.stamp_of(message)) / 1e9
        names, values = messages.read_command(message)
        fingers = 0.0
        if topics.GRIPPER in names and len(values) == len(names):
            fingers = values.pop(at := names.index(topics.GRIPPER))
            del names[at]
        self.driver.command(names, values, age_s, time.monotonic())
        if fingers and math.isfinite(fingers) and abs(age_s) <= MAX_COMMAND_AGE_S:
            self._work_gripper(fingers > 0)
        self.count("commands")
        self.tell_changes()

    def publish_joints(self, reading: Reading, stamp_ns: int) -> None:
        if len(reading.position):
            names = self.task.robot.action_names
            columns = {"position": reading.position, "velocity": reading.velocity}
            self._joints.publish(messages.joint_message(names, stamp_ns, "", **columns))
            self._frames.publish(reading.position, stamp_ns)

    def tell_grip(self, stamp_ns: int, always: bool = False) -> None:
        if self._gripper:
            try:
                grip = self._gripper.read()
            except DeviceFault as fault:
                self.counts["gripper"] = str(fault)
                if self._gripper_in_use:
                    self._gripper_in_use = False
                    self.driver.stop(Stop(str(fault)))
            else:
                self.counts["gripper"] = "connected"
                columns = {"position": [grip.width_m], "effort": [float(grip.holding)]}
                if always or grip != self._told_grip:
                    self._grip.publish(
                        messages.joint_message([topics.GRIPPER], stamp_ns, "", **columns)
                    )
                self._told_grip = grip

    def heartbeat(self) -> None:
        self.tell_grip(self.stamp_ns(), always=True)
        self.tell_changes(always=True)

    def tell_changes(self, always: bool = False) -> None:
        state = self.driver.state
        if always or state != self._told:
            self._states.publish(messages.driver_state_message(state, self.checked_ns()))
        if self._told and state.reason and state.reason != self.problem:
            self.get_logger().warning(f"Stopped: {state.reason}")
        self._told, self.problem, self.counts["mode"] = state, state.reason, state.mode
        while self._waiting and state.mode != "homing":
            self._waiting.pop().set_result(state)

    def _work_gripper(self, close: bool) -> None:
        if self._gripper and not self.driver.stopped and not self.refusal():
            try:
                self._gripper.command(close)
                self._gripper_in_use = True
            except DeviceFault as fault:
                self.driver.stop(Stop(str(fault)))

    async def _home(self, request: Any, response: Any) -> Any:
        if refusal := self.refusal():
            self.driver.stop(Stop(refusal))
        self.driver.go_home(time.monotonic())
        self._waiting.append(over := Future(executor=self.executor))
        self.tell_changes()
        await over
        response.success, response.message = over.result().mode == "ready", over.result().reason
        if response.success:
            response.message = self._report_winding()
        return response

    def _report_winding(self) -> str:
        """Ask the user to unwind the joints that homing left a revolution from `home_rad`."""
        robot, reading = self.task.robot, self.driver.reading
        if not (isinstance(robot, Arm) and reading):
            return ""
        request = describe_winding(robot, reading.position, robot.home)
        message = request and f"The arm has its home pose, but is wound: {request}."
        if message and not self._was_wound:
            self.get_logger().warning(message)
        self._was_wound = bool(message)
        return message

    def _stop(self, request: Any, response: Any) -> Any:
        self.driver.stop(Stop("stop was called", "asked"))
        self.tell_changes()
        response.success = True
        return response

    def _resume(self, request: Any, response: Any) -> Any:
        try:
            response.message = self.refusal()
            if not response.message:
                self.driver.resume()
        except DeviceFault as fault:
            response.message = str(fault)
        response.success = not response.message
        self.tell_changes()
        return response
