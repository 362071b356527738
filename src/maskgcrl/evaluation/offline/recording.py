"""A bag with all that it leaves open settled: its topics, its task, its camera and its masks."""

from collections.abc import Collection, Iterator, Mapping
from itertools import chain
from typing import Any

from maskgcrl.bags.frames import Camera, Frame, Frames
from maskgcrl.bags.header import read_header
from maskgcrl.bags.reader import Bag
from maskgcrl.bags.roles import choose_topics
from maskgcrl.bags.settings import BagSettings
from maskgcrl.core.camera import Pinhole
from maskgcrl.core.framing import intrinsics_of, widest_fovy
from maskgcrl.core.images import decode_mask
from maskgcrl.core.task import Task, make_task
from maskgcrl.core.vision.lens import fit_task_to_camera
from maskgcrl.evaluation.offline.masking import SOURCES
from maskgcrl.evaluation.offline.settings import MaskSettings

_PROMPTS = "prompt", "events"


class Recording:
    def __init__(self, bag: Bag, given: Mapping[str, Any], user: Task | None = None) -> None:
        """`user` is the task of a policy or a learner that the bag is to serve."""
        self.bag, self._settings = bag, BagSettings.pick(given)
        self.topics = topics = choose_topics(bag, self._settings)
        self.header = read_header(bag, topics["header"]) if "header" in topics else None
        self._open_ended = not (self.header or user)
        self.task = make_task(given, self.header.task if self.header else user)
        if not self.task.joint_origin_rad:
            self.topics = topics = choose_topics(bag, self._settings, of_base=True)
        recorded = dict(self.header.settings) if self.header else {}
        self.detector = self._choose_detector(MaskSettings.pick(given), recorded.get("detector"))
        self.prompt = MaskSettings.pick(given).prompt
        if SOURCES[self.detector] == "image" and not (self.prompt or topics.keys() & _PROMPTS):
            if not (user and len(user.settings.targets) == 1):
                raise bag.problem("It holds no prompt. Name one target, as prompt or as targets.")
            (self.prompt,) = user.settings.targets
        recorded.setdefault("search", False)
        recorded.setdefault("success", "truth" if "truth" in topics else "estimated")
        if self.prompt and recorded["success"] == "truth":
            # The truth is that of the recorded target.
            recorded["success"] = "estimated"
        self.prompts: set[str] = set()
        """Those of the frames that have been read."""
        self.given = recorded | dict(given)
        """The user's settings over the recording's."""
        if self.given["success"] == "truth" and "truth" not in topics:
            raise bag.problem("It holds no truth/target. Choose estimated or listed success.")
        self.paired = "policy_pairing" in topics
        """Whether the bag tells which frames were steps, and which joints went with them."""
        self.frame_count = bag.counts[topics[SOURCES[self.detector]]]
        self.knows_optics = True
        if user:
            self.serve(user)
        if self.task.joint_origin_rad and "joints" not in topics:
            bag.note("It holds no joint states.")
        elif "command" not in topics and self.task.joint_origin_rad:
            bag.note("It holds no commands, so the joints' own motion stands in for them.")

    def _choose_detector(self, settings: MaskSettings, recorded: str | None) -> str:
        anew = "open-vocab" if recorded == "open-vocab" else "color"
        usual = "recorded" if "mask" in self.topics and not settings.prompt else anew
        detector = settings.detector or usual
        if (source := SOURCES[detector]) not in self.topics:
            what = source.replace("_", " ")
            raise self.bag.problem(f"It holds no {what}s, which the {detector} detector needs.")
        if source != "image" and settings.prompt:
            raise self.bag.problem("A new prompt needs the color or the open-vocab detector.")
        return detector

    def serve(self, user: Task) -> None:
        """Refuse a policy or a learner that this bag cannot stand in for a robot to."""
        mine, theirs = self.task.settings, user.settings
        facts: dict[str, tuple[object, object]] = {
            "period": (mine.period, theirs.period),
            "mask_shape": (mine.mask_shape, theirs.mask_shape),
            "goal": ("mask", theirs.goal),
        }
        if user.has_twist_actions:
            axes = self.task.copy_with(action="camera").action_names
            facts["axes"] = axes, user.action_names
        else:
            facts["robot"] = self.task.robot.name, user.robot.name
            facts["axes"] = self.task.command_names, user.command_names
        for key, (recorded, needed) in facts.items():
            if recorded != needed:
                raise self.bag.problem(
                    f"It is read with {key} {recorded}, not the policy's {needed}."
                )
        if theirs.image_shrink and "image" not in self.topics:
            raise self.bag.problem(f"It holds no images, and the {theirs.agent} agent sees pixels.")

    @property
    def has_its_joints(self) -> bool:
        """Whether the pairings hold all the joints that the reward and the policy will ask for."""
        success = self.header and self.header.settings.get("success", "truth")
        told = self.topics.keys() >= {"policy_pairing", "reward_pairing", "command"}
        return told and self.detector == "recorded" and self.given["success"] == success

    def frames(self, unread: Collection[str] = ()) -> Iterator[Frame]:
        """Each with a camera. The task's field of view is final when this returns."""
        topics = {role: topic for role, topic in self.topics.items() if role not in unread}
        frames = iter(Frames(self.bag, topics, self.task))
        if not (first := next(frames, None)):
            raise self.bag.problem("None of its images is readable.")
        camera = None if first.camera and not self._settings.bag_fovy else self._assumed(first)
        optics = camera or first.camera
        assert optics
        if self.task.is_lens_independent:
            self.task = fit_task_to_camera(self.task, optics, self.given)
        elif self._open_ended:
            self.task = self.task.copy_with(fovy=widest_fovy(self.task.camera, *optics))

        def completed(frame: Frame) -> Frame:
            frame.camera, frame.prompt = camera or frame.camera, self.prompt or frame.prompt
            self.prompts.add(frame.prompt)
            return frame

        return map(completed, chain([first], frames))

    def resolve_task(self) -> Task:
        """`task` with its final field of view, for which the first frame is read."""
        self.frames()
        return self.task

    def _assumed(self, frame: Frame) -> Camera:
        mask = frame.pieces.get("mask") or frame.pieces.get("truth_mask")
        height, width = (frame.image if "image" in frame.pieces else decode_mask(mask)).shape[:2]
        usual, fovy = self.task.camera, self._settings.bag_fovy
        advice = "Give its camera's vertical field of view as bag_fovy."
        if not fovy and (height, width) == (usual.height, usual.width):
            self.bag.note(
                f"It holds no calibrated CameraInfo, so a view of {usual.fovy_deg:g}° is assumed."
            )
        elif not fovy and self._open_ended:
            self.knows_optics = False
            self.bag.note(f"It holds no calibrated CameraInfo, so success cannot be told. {advice}")
        elif not fovy:
            raise self.bag.problem(f"It holds no calibrated CameraInfo. {advice}")
        return intrinsics_of(Pinhole(height, width, fovy or usual.fovy_deg)), height, width
