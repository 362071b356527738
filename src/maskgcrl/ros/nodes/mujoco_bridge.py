"""The simulator, in the place of the camera and of the driver."""

import time
from typing import Any

from geometry_msgs.msg import PointStamped
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.parameter import parameter_value_to_python
from rosgraph_msgs.msg import Clock

from maskgcrl.core.arrays import Image
from maskgcrl.core.errors import UserError
from maskgcrl.core.feeling import FELT
from maskgcrl.core.framing import intrinsics_of
from maskgcrl.core.robots import Arm
from maskgcrl.core.urdf import BASE_FRAME, CAMERA_FRAME
from maskgcrl.core.zones import Sorting
from maskgcrl.ros import messages, topics
from maskgcrl.ros.driver_node import DriverNode
from maskgcrl.ros.node import run_node
from maskgcrl.ros.repeats import answer_wait_s
from maskgcrl.ros.settings import BridgeSettings
from maskgcrl.sim.arena import Arena
from maskgcrl.sim.large_camera import LargeCamera
from maskgcrl.sim.scene import Scene
from maskgcrl.sim.scenes import make_scenes
from maskgcrl.sim.sorting_table import SortingTable
from maskgcrl.sim.stage import Stage
from maskgcrl.sim.tabletop import Tabletop

_CAMERA_INFO_EVERY_S = 1.0
_MOST_LAG_S = 0.25


class MujocoBridge(DriverNode[BridgeSettings]):
    """In lock-step it shows its frame again while no command answers it, so a message that was
    lost, or sent before its subscriber was known, cannot deadlock the graph."""

    NAME, SETTINGS = "mujoco_bridge", BridgeSettings
    SENDS_IMAGES = True
    _large_camera: LargeCamera | None = None

    def start(self) -> None:
        realtime, period_s = self.settings.realtime, self.task.settings.period
        self._scene = self.make_scene()
        if self.settings.detects_by_model:
            self._large_camera = LargeCamera(self._scene, self.get_logger().warning)
        self._tick_s = self._scene.model.opt.timestep if realtime else period_s
        self._ticks, self._ticks_a_frame = 0, round(period_s / self._tick_s)
        self._time_ns, self._info_at = 0, 0.0
        self._stage = Stage(self._scene, self.settings, self._tick_s)
        self.serve(self._stage.driver, self._stage.gripper, tf_prefix="")
        outputs = [topics.IMAGE, topics.CAMERA_INFO, topics.TRUTH_MASK, topics.TRUTH_TARGET]
        if isinstance(self._scene, Tabletop):
            outputs += [topics.TRUTH_GRASP, topics.TRUTH_SCORE]
            self.listen(topics.PROMPT, self._on_prompt)
        self._out = {topic: self.publisher(topic) for topic in outputs}
        if not realtime:
            self._out[topics.CLOCK] = self.publisher(topics.CLOCK)
        if isinstance(self._scene, Arena):
            self._out[topics.ODOMETRY] = self.publisher(topics.ODOMETRY)
        self.create_service(SetParametersAtomically, topics.RESET_SERVICE, self._on_reset)
        self._reset(0)
        self.every(*((self._tick_s, self._keep_time) if realtime else (0.1, self._repeat)))

    def make_scene(self) -> Scene:
        if self.settings.behaviour == "sort" and isinstance(arm := self.task.robot, Arm):
            return SortingTable(self.task, arm, Sorting.load(self.settings.sorting))
        return make_scenes(self.task, graspable=self.settings.behaviour == "pick-and-place")[0]

    def stamp_ns(self) -> int:
        return time.time_ns() if self.settings.realtime else self._time_ns

    def run(self) -> None:
        while True:
            homing = not self.settings.realtime and self.driver.state.mode == "homing"
            if homing:
                self._step()
            self.spin(0.0 if homing else 0.05)

    def on_command(self, message: Any) -> None:
        if self.settings.realtime:
            super().on_command(message)
        elif messages.stamp_of(message) == self._time_ns and not self.driver.stopped:
            super().on_command(message)
            self._step()

    def _keep_time(self) -> None:
        """The physics makes up for lost ticks, so a busy computer does not slow the world."""
        now = time.monotonic()
        if now - self._ticked_at > _MOST_LAG_S:
            self._ticked_at: float = now - self._tick_s
        for left in reversed(range(round((now - self._ticked_at) / self._tick_s))):
            self._ticked_at += self._tick_s
            self._tick(self._ticked_at, shown=not left)

    def _step(self) -> None:
        self.driver.renew_command(now := time.monotonic())
        self._tick(now)

    def _tick(self, now: float, shown: bool = True) -> None:
        self._stage.tick(now)
        self._ticks += 1
        if shown:
            busy = self.settings.realtime and self._large_camera and self._large_camera.is_busy
            with_frame = self._ticks >= self._ticks_a_frame and not busy
            self._ticks = 0 if with_frame else self._ticks
            self._publish(with_frame)
        self.tell_changes()
        if self.driver.stopped and self.driver.stopped.kind == "late":
            # A busy computer endangers no simulated robot, so nobody is asked to resume it.
            self.driver.resume()

    def _on_prompt(self, prompt: Any) -> None:
        self._stage.aim(prompt.data)

    def _on_reset(self, request: Any, response: Any) -> Any:
        values = {item.name: parameter_value_to_python(item.value) for item in request.parameters}
        try:
            self._reset(**values)
        except (UserError, TypeError) as error:
            response.result.reason = str(error)
        else:
            response.result.successful, response.result.reason = True, str(self._frame_ns)
        return response

    def _reset(self, episode: int, target: str = "", evaluation: bool = False) -> None:
        if self._large_camera:
            self._large_camera.finish()
        rng = self._stage.reset(episode, target, evaluation, self.settings.detector == "color")
        if self._large_camera:
            self._large_camera.redecorate(rng)
        self._ticks, self._info_at, self._ticked_at = 0, 0.0, time.monotonic()
        self._publish(with_frame=True)

    def _publish(self, with_frame: bool) -> None:
        self._time_ns += round(self._tick_s * 1e9)
        self._repeats = 0
        self._show(self.stamp_ns(), with_frame)

    def _repeat(self) -> None:
        if time.monotonic() - self._shown_at > answer_wait_s(self._repeats):
            self._repeats, self._info_at = self._repeats + 1, 0.0
            self._show(self._time_ns, with_frame=True)

    def _show(self, stamp_ns: int, with_frame: bool) -> None:
        reading = self._stage.robot.read()
        self.publish_joints(reading, stamp_ns)
        if isinstance(self._scene, Arena):
            self._out[topics.ODOMETRY].publish(_odometry(self._scene, stamp_ns))
        if not with_frame:
            return
        self._frame_ns, self._shown_at, large = stamp_ns, time.monotonic(), self._large_camera
        camera = large.pinhole if large else self.task.camera
        watched = self._out[topics.IMAGE].get_subscription_count() > 0
        if watched or self._shown_at - self._info_at > _CAMERA_INFO_EVERY_S:
            self._info_at = self._shown_at
            info = messages.camera_info(
                intrinsics_of(camera), camera.height, camera.width, stamp_ns
            )
            self._out[topics.CAMERA_INFO].publish(info)
        target = messages.stamped(PointStamped, stamp_ns, CAMERA_FRAME)
        messages.set_xyz(target.point, self._scene.target_in_camera())
        self._out[topics.TRUTH_TARGET].publish(target)
        self._show_table(stamp_ns)

        def publish_image(image: Image) -> None:
            self._out[topics.IMAGE].publish(messages.image_message(image, stamp_ns))

        image, silhouette = self._scene.view(with_image=watched and not large)
        self._out[topics.TRUTH_MASK].publish(messages.image_message(silhouette, stamp_ns))
        if image is not None:
            publish_image(image)
        elif large and watched:
            large.take(publish_image)
        if topics.CLOCK in self._out:
            self._out[topics.CLOCK].publish(Clock(clock=target.header.stamp))

    def _show_table(self, stamp_ns: int) -> None:
        if not (isinstance(self._scene, Tabletop) and self._stage.referee):
            return
        grasps, scores = self._out[topics.TRUTH_GRASP], self._out[topics.TRUTH_SCORE]
        self.tell_grip(stamp_ns, always=True)
        if grasps.get_subscription_count():
            grasps.publish(messages.joint_message(FELT, stamp_ns, position=self._scene.feeling()))
        if scores.get_subscription_count():
            scores.publish(messages.json_message(stamp_ns=stamp_ns, **self._stage.referee.score()))

    def close(self) -> None:
        if self._large_camera:
            self._large_camera.finish()


def _odometry(arena: Arena, stamp_ns: int) -> Any:
    message = messages.stamped(Odometry, stamp_ns, "odom")
    message.child_frame_id = BASE_FRAME
    pose, twist, values = message.pose.pose, message.twist.twist, arena.pose().tolist()
    messages.set_xyz(pose.position, values[:3])
    pose.orientation.w, pose.orientation.x, pose.orientation.y, pose.orientation.z = values[3:]
    twist.linear.x, twist.angular.z = arena.velocity().tolist()
    return message


def main() -> None:
    run_node(MujocoBridge)


if __name__ == "__main__":
    main()
