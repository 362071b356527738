"""A node that works on whole instants, seen through the policy's field of view."""

import math
import time
from collections import deque
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from maskgcrl.core.arrays import Floats
from maskgcrl.core.devices import Intrinsics
from maskgcrl.core.driver import MAX_COMMAND_AGE_S
from maskgcrl.core.errors import UserError
from maskgcrl.core.feeling import Feeler, felt, grasp_of
from maskgcrl.core.framing import Framing
from maskgcrl.core.images import decode_mask
from maskgcrl.core.messages import read_grip
from maskgcrl.core.pairing import Pairer
from maskgcrl.core.picking import Grasp
from maskgcrl.core.robots import Arm
from maskgcrl.core.vision.lens import fit_task_to_camera
from maskgcrl.ros import messages, topics
from maskgcrl.ros.node import GraphNode, Settings

MARGIN_S = 0.02
"""How far short of the driver's limits the other nodes stay."""
_OLDEST_NS = round((MAX_COMMAND_AGE_S - MARGIN_S) * 1e9)
_SILENT_S = 2.0
_CAMERA_INFO_WARNING_DELAY_S = 5.0
_GRIPS_KEPT = 50
_ADVICE = {
    "camera_info": "Is the camera running? A camera driver of your own must publish CameraInfo.",
    "mask": "Are the camera's images reaching the detector?",
    "joints": "Is the driver connected?",
    "grip": "Is the gripper connected and activated?",
}


class FramedNode(GraphNode[Settings]):
    def gather(
        self,
        pieces: dict[str, topics.Topic],
        joints: bool,
        grasp: bool = False,
        truth: bool = False,
        latched: Mapping[str, topics.Topic] | None = None,
    ) -> None:
        """Pair the mask with these topics' messages, and perhaps with the joints and a grasp,
        which is the gripper's own unless it is to be the simulator's `truth`.

        Each frame also gets the latest message of every `latched` topic. DDS does not order
        messages across topics, so frames are held until each of those has arrived once.
        """
        pieces, realtime = {"mask": topics.MASK, **pieces}, self.settings.realtime
        # These have stamps of their own, and are looked up at the frame's.
        streams = {"joints": topics.JOINT_STATES} if joints else {}
        self.feeler: Feeler | None = None
        if grasp and truth:
            pieces["grasp"] = topics.TRUTH_GRASP
        elif grasp and isinstance(arm := self.task.robot, Arm):
            self.feeler, self._grips = Feeler(arm), deque[Any](maxlen=_GRIPS_KEPT)
            (streams if realtime else pieces)["grip"] = topics.GRIPPER_STATE
        self.pairer = Pairer([*pieces, *["joints"] * joints], exact_joints=not realtime)
        self.framing: Framing | None = None
        self._camera: object = None
        self.latest_joints: Floats | None = None
        self._sources = {"camera_info": topics.camera_info_beside(self.settings.camera_topic)}
        self._sources |= streams | pieces
        self._heard_at = dict.fromkeys(self._sources, -math.inf)
        self._mask_age_s = 0.0
        self.pairings = self.publisher(topics.pairing_of(self.NAME))
        own = {"camera_info": self._on_camera_info, "joints": self._on_joints}
        own |= {"grip": self._on_grip} if realtime else {}
        for name, topic in self._sources.items():
            self.listen(topic, own.get(name) or self._collector(name))
        self._latched_topics = dict(latched or {})
        self._latched_messages: dict[str, Any] = {}
        for name, topic in self._latched_topics.items():
            self.listen(topic, partial(self._on_latched_message, name))
        self._report_missing_latched_inputs()

    def apply_camera_intrinsics(self) -> None:
        """Give a lens-independent `task` the camera's lens, waiting for its CameraInfo.

        For a node that builds its state from `task` before it calls `gather`.
        """
        if not self.task.is_lens_independent:
            return
        topic = topics.camera_info_beside(self.settings.camera_topic)
        received: list[Any] = []
        subscription = self.create_subscription(
            topic.type, topic.name, received.append, topic.qos(self.settings.realtime)
        )
        warning_time = time.monotonic() + _CAMERA_INFO_WARNING_DELAY_S
        while not received:
            self.spin()
            if time.monotonic() > warning_time:
                self.complain(f"Waiting for {subscription.topic_name}. {_ADVICE['camera_info']}")
        self.destroy_subscription(subscription)
        self.complain("")
        camera = messages.read_camera_info(received[0])
        self.task = fit_task_to_camera(self.task, camera, self.given)

    def tell_pairing(self, stamp_ns: int, grasp: Grasp | None, **facts: Any) -> None:
        """What went with this frame depends on when messages arrived, so a bag must be told."""
        if self.pairings.get_subscription_count():
            facts |= {"grasp": felt(grasp)} if grasp else {}
            self.pairings.publish(messages.json_message(stamp_ns=stamp_ns, **facts))

    def is_fresh(self, stamp_ns: int) -> bool:
        """Whether a driver would still take the answer to this frame."""
        return not self.settings.realtime or abs(time.time_ns() - stamp_ns) < _OLDEST_NS

    def lacking(self) -> str:
        """What keeps whole instants from coming, to follow "Waiting for"."""
        for name, topic in self._sources.items():
            silent = time.monotonic() - self._heard_at[name] > _SILENT_S
            if silent and not (name == "camera_info" and self.framing):
                return f"{self.resolve_topic_name(topic.name)}. {_ADVICE.get(name, '')}".strip()
            if name == "mask" and self._mask_age_s:
                when = "too old" if self._mask_age_s > 0 else "from the future"
                return f"fresh masks: their stamps are {when}. Are the clocks in step?"
        return "masks, rewards and joint states with stamps that match."

    def _collector(self, name: str) -> Callable[[Any], None]:
        def collect(message: Any) -> None:
            stamp_ns, self._heard_at[name] = messages.stamp_of(message), time.monotonic()
            # Stamps only go forward, so one from the future would hold up all that follow it.
            fresh = self.is_fresh(stamp_ns)
            if name == "mask":
                self._mask_age_s = 0.0 if fresh else (time.time_ns() - stamp_ns) / 1e9
                if stamp_ns == self.pairer.last_ns and not self.settings.realtime:
                    self.on_repeat()
            if fresh:
                self.pairer.add(name, stamp_ns, message)
                self._deliver()
            else:
                self.count("stale messages")

        return collect

    def _on_camera_info(self, message: Any) -> None:
        if (camera := messages.read_camera_info(message)) != self._camera:
            if self._camera is None:
                self.on_first_camera_info(camera)
            try:
                self.framing = Framing(self.task.camera, *camera)
            except UserError:
                if self._camera is None or not self.task.is_lens_independent:
                    raise
                raise UserError(
                    "The camera's CameraInfo changed, and no longer covers the view that this run "
                    "began with. Start the graph again."
                ) from None
            self._camera = camera
            self._deliver()

    def _on_latched_message(self, name: str, message: Any) -> None:
        self._latched_messages[name] = message
        self._report_missing_latched_inputs()
        self._deliver()

    def _report_missing_latched_inputs(self) -> None:
        """Name them in the diagnostics, without a log line: at start-up their absence is normal."""
        missing_topics = [
            self.resolve_topic_name(topic.name)
            for name, topic in self._latched_topics.items()
            if name not in self._latched_messages
        ]
        self.problem = f"Waiting for {', '.join(missing_topics)}." if missing_topics else ""

    def _on_joints(self, message: Any) -> None:
        if joints := messages.read_joints(message, self.task.robot.action_names):
            self._heard_at["joints"] = time.monotonic()
            self.latest_joints = joints[0]
            self.pairer.joints.add(messages.stamp_of(message), *joints)
            self._deliver()

    def _on_grip(self, message: Any) -> None:
        self._heard_at["grip"] = time.monotonic()
        self._grips.appendleft(message)

    def _grip_at(self, stamp_ns: int) -> Any:
        """The gripper's last state before this stamp, if that is recent."""
        recent = (x for x in self._grips if 0 <= stamp_ns - messages.stamp_of(x) < _OLDEST_NS)
        return next(recent, None)

    def _deliver(self) -> None:
        if len(self._latched_messages) < len(self._latched_topics):
            return
        if self.framing and (instant := self.pairer.take()):
            stamp_ns, pieces = instant
            pieces |= self._latched_messages
            if self.feeler:
                if not (state := pieces.get("grip") or self._grip_at(stamp_ns)):
                    return
                pieces["grasp"] = self.feeler(read_grip(state), pieces["joints"])
            elif "grasp" in pieces:
                pieces["grasp"] = grasp_of(*pieces["grasp"].position)
            pieces["mask"] = self.framing.mask(decode_mask(pieces["mask"]))
            self.count("frames")
            self.on_instant(stamp_ns, pieces)

    def on_first_camera_info(self, camera: tuple[Intrinsics, int, int]) -> None:
        """Called before the first frame. It may replace `task`, which sets the crop."""

    def on_instant(self, stamp_ns: int, pieces: dict[str, Any]) -> None:
        """The mask, the joints and the grasp are values; the other pieces are their messages."""
        raise NotImplementedError

    def on_repeat(self) -> None:
        """The last frame came again: in lock-step, an answer to it was lost."""
        raise NotImplementedError
