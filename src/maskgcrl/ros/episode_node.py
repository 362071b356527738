"""The `RobotConnection` of a ROS graph: the topics and services that an episode uses."""

import time
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.parameter import Parameter
from std_msgs.msg import String
from std_srvs.srv import Trigger

from maskgcrl.behaviours.behaviour import Behaviour
from maskgcrl.behaviours.connection import EpisodeAborted, EpisodeRequest
from maskgcrl.behaviours.executor import BehaviourExecutor
from maskgcrl.core.arrays import Floats
from maskgcrl.core.episodes import Outcome
from maskgcrl.core.errors import UserError
from maskgcrl.core.feeling import Feeler
from maskgcrl.core.images import decode_image
from maskgcrl.core.robot.winding import check_unwound
from maskgcrl.core.robots import Arm
from maskgcrl.core.witness import Witness
from maskgcrl.learning.pilot import Instant, Pilot
from maskgcrl.ros import messages, topics
from maskgcrl.ros.commander import Commander
from maskgcrl.ros.framed_node import FramedNode
from maskgcrl.ros.settings import PolicySettings

_WARNING_DELAY_S = 5.0
_HOMING_WARNING_DELAY_S = 60.0
_GAPS_PER_WARNING = 25


class EpisodeNode(FramedNode[PolicySettings]):
    def connect(self, controller: Pilot) -> BehaviourExecutor:
        """Create the topics and clients, and return an executor that runs `controller` on them."""
        # A behaviour waits by itself, and a base must turn to find its target.
        is_arm_task = self.task.joint_origin_rad and not isinstance(controller, Behaviour)
        waits_for_mask = self.settings.detects_by_model and is_arm_task
        timeout_s = self.settings.first_mask_wait if waits_for_mask else 0.0
        self._episode_executor = BehaviourExecutor(controller, self, timeout_s)
        self._commander = Commander(self)
        self._prompts = self.publisher(topics.PROMPT)
        self._events = self.publisher(topics.EPISODE_EVENTS)
        self._driver = Witness()
        self._detector_prompt = ""
        self._newest_frame: Instant | None = None
        # A simulated graph never calls `home`, which a real driver also answers.
        if self.settings.hardware:
            self._start_client = self.create_client(Trigger, "home")
        else:
            self._start_client = self.create_client(SetParametersAtomically, topics.RESET_SERVICE)
        # A reply to an undiscovered client is lost. Endpoints are discovered in order, so once
        # the driver's state arrives, the driver has discovered the client too.
        self.listen(topics.DRIVER_STATE, self._on_driver_state)
        self.listen(topics.DETECTING, self._on_detecting)
        pixels = {"image": self.image_topic} if controller.sees else {}
        joints = bool(self.task.joint_origin_rad)
        true_grasp = self.task.picks and self.settings.success == "truth"
        self.gather({"reward": topics.REWARD, **pixels}, joints, controller.grips, true_grasp)
        return self._episode_executor

    @property
    def _controller(self) -> Pilot:
        return self._episode_executor.controller

    def open_episode(self, request: EpisodeRequest) -> None:
        """The camera is awaited before the driver, so that its faults show before a `resume`."""
        prompt = request.target
        if self.settings.detects_by_model and not self.settings.hardware:
            prompt = self.task.described(self.task.object_named(prompt))
        self._prompts.publish(String(data=prompt))
        if self.settings.detector != "external":
            self.wait_until(lambda: self._detector_prompt == prompt, lambda: "the detector.")
        if self.settings.record:
            self.wait_until(self.pairings.get_subscription_count, lambda: "the recorder.")
        driver = self._driver
        self.wait_until(lambda: driver.mode is not None, lambda: "the driver.")

        def has_fresh_frame() -> bool:
            return self.is_fresh(self.pairer.last_ns)

        while not (has_fresh_frame() and driver.mode == "ready"):
            self.wait_until(has_fresh_frame, self.lacking)
            self.wait_until(lambda: driver.mode != "stopped", lambda: "resume.", warn_after_s=0.0)
            self._wait_for_homing(lambda: driver.mode != "homing")
        driver.begin()

    def get_persistent_grasp(self) -> Feeler | None:
        return self.feeler if self.settings.hardware else None

    def start_in_place(self) -> int:
        if self.settings.hardware:
            self._driver.start_ns = time.time_ns()
        else:
            # In lock-step the simulator is still waiting for the answer to its last frame.
            self._commander.stay(self.pairer.last_ns)
            self._driver.start_ns = self.pairer.last_ns + 1
        return self._driver.start_ns

    def move_to_start(self, request: EpisodeRequest) -> int:
        self._driver.start_ns = None
        start_ns = self._go_home() if self.settings.hardware else self._reset_scene(request)
        self._driver.start_ns = start_ns
        return start_ns

    def report_start(self, request: EpisodeRequest, start_ns: int) -> None:
        self._publish_event(
            "start",
            episode=request.episode,
            target=request.target,
            behaviour=self.settings.behaviour,
            stamp_ns=start_ns,
        )

    def receive_frame(self) -> Instant:
        self.wait_until(self._poll_frame, self.lacking)
        assert self._newest_frame
        frame, self._newest_frame = self._newest_frame, None
        return frame

    def skip_frame(self, frame: Instant) -> None:
        # A zero command steps the simulator, and keeps a real driver's watchdog alive.
        self._commander.stay(frame.stamp_ns)

    def answer_frame(self, frame: Instant, command: Floats | None) -> int:
        if command is not None:
            self._commander.move(command, frame.stamp_ns)
        is_first = self._controller.latest.first[0]
        self.tell_pairing(frame.stamp_ns, frame.grasp, joints=frame.joints, first=is_first)
        return self._driver.vouched_ns if self.settings.realtime else self.pairer.last_ns

    def stop_motion(self) -> int:
        self._commander.rest()
        last_ns = self.pairer.last_ns
        if self.settings.realtime:
            driver = self._driver
            self.wait_until(lambda: driver.vouched_ns >= last_ns, lambda: "the driver's state.")
        return last_ns

    def close_episode(self) -> None:
        self._driver.end()
        self._commander.rest()

    def report_end(self, request: EpisodeRequest, outcome: Outcome | None) -> None:
        last_ns = self.pairer.last_ns
        if outcome:
            self._publish_event("end", **asdict(outcome), stamp_ns=last_ns)
        else:
            self._publish_event(
                "abort", episode=request.episode, target=request.target, stamp_ns=last_ns
            )

    def _poll_frame(self) -> bool:
        """Whether a frame can be answered. Commands zero velocity if the next one is overdue."""
        if self._commander.is_overdue():
            # Stopping in time keeps a late frame from becoming a fault that needs an operator.
            self._commander.rest()
            self._controller.interrupt()
            self.count("gaps")
            if self.counts["gaps"] % _GAPS_PER_WARNING == 0:
                self.get_logger().warning(
                    f"The robot has rested {self.counts['gaps']} times for a late frame. It needs "
                    "more than 10 masks a second: check the camera's rate and this computer's load."
                )
        if not (frame := self._newest_frame):
            return False
        # In lock-step a new scene's frame may come before or after the reply to the reset.
        return frame.stamp_ns >= (self._driver.start_ns or 0) and self.is_fresh(frame.stamp_ns)

    def on_instant(self, stamp_ns: int, pieces: dict[str, Any]) -> None:
        if self.settings.realtime:
            start_ns = self._driver.start_ns
            if start_ns is None or stamp_ns < start_ns or not self._controller.is_due(stamp_ns):
                return
        assert self.framing
        image = self.framing.image(decode_image(pieces["image"])) if "image" in pieces else None
        reward = pieces["reward"].vector
        self._newest_frame = Instant(
            stamp_ns=stamp_ns,
            mask=pieces["mask"],
            reward=reward.x,
            success=reward.y > 0,
            joints=pieces.get("joints", np.zeros(0)),
            image=image,
            grasp=pieces.get("grasp"),
        )

    def on_repeat(self) -> None:
        self._commander.repeat()

    def _on_detecting(self, prompt: Any) -> None:
        if prompt.data != self._detector_prompt:
            self._detector_prompt = prompt.data
            self._controller.retarget(prompt.data)

    def _on_driver_state(self, message: Any) -> None:
        self._driver.hear(messages.read_driver_state(message), messages.stamp_of(message))

    def _go_home(self) -> int:
        self.wait_until(self._start_client.service_is_ready, lambda: "the driver's home service.")
        reply = self._start_client.call_async(Trigger.Request())
        self._wait_for_homing(reply.done)
        if not reply.result().success:
            raise EpisodeAborted
        if self.task.settings.action == "joints" and isinstance(self.task.robot, Arm):
            assert self.latest_joints is not None
            check_unwound(self.task.robot, self.latest_joints)
        return time.time_ns()

    def _wait_for_homing(self, is_finished: Callable[[], bool]) -> None:
        self.wait_until(is_finished, lambda: "the way home.", _HOMING_WARNING_DELAY_S)

    def _reset_scene(self, request: EpisodeRequest) -> int:
        client = self._start_client
        self.wait_until(client.service_is_ready, lambda: "the simulator.")
        values = {
            "episode": request.episode,
            "target": request.target,
            "evaluation": not self.settings.learn,
        }
        parameters = [Parameter(name, value=x).to_parameter_msg() for name, x in values.items()]
        reply = client.call_async(SetParametersAtomically.Request(parameters=parameters))
        self.wait_until(reply.done, lambda: "the simulator's reset.")
        if not (result := reply.result().result).successful:
            raise UserError(result.reason)
        return int(result.reason)

    def wait_until(
        self,
        condition: Callable[[], bool],
        describe_wait: Callable[[], str],
        warn_after_s: float = _WARNING_DELAY_S,
    ) -> None:
        """Spin until `condition` holds. After `warn_after_s`, log what is being waited for."""
        started_s = time.monotonic()
        while not condition():
            self.spin(0.005 if self._commander.moving else 0.05)
            if self._driver.disturbed:
                raise EpisodeAborted
            if time.monotonic() - started_s > warn_after_s and not condition():
                self.complain(f"Waiting for {describe_wait()}")
        self.complain("")

    def _publish_event(self, event: str, **fields: Any) -> None:
        self._events.publish(messages.json_message(event=event, **fields))
