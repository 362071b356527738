"""A bag as camera frames, each with everything that was recorded about it."""

import math
from bisect import bisect_right
from collections import Counter, deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from maskgcrl.bags.ordering import AHEAD_NS, FRAME, PICTURES, Entry, ordered
from maskgcrl.bags.reader import Bag
from maskgcrl.core import messages
from maskgcrl.core.arrays import Floats, Image
from maskgcrl.core.devices import Grip, Intrinsics
from maskgcrl.core.driver import SILENCE_S
from maskgcrl.core.feeling import Feeler, grasp_of
from maskgcrl.core.images import decode_image
from maskgcrl.core.pairing import JOINT_TOLERANCE_NS, JointHistory
from maskgcrl.core.picking import Grasp
from maskgcrl.core.robots import Arm
from maskgcrl.core.task import Task
from maskgcrl.core.witness import Witness

Camera = tuple[Intrinsics, int, int]
"""With the height and the width that the intrinsics are for."""
# The graph must guess joints ahead. Here the next sample is known, so 10 Hz is enough.
_JOINT_TOLERANCE_NS = 2 * JOINT_TOLERANCE_NS
_SAME_CLOCK_NS = 10**9
_UNREAD = "header", "overlay", "truth_grasp"


@dataclass(eq=False)
class Episode:
    """Its last two fields are final once a frame of another episode has come."""

    number: int
    target: str
    end: dict[str, Any] | None = None
    """The recorded `end` or `abort` event."""
    vouched_ns: float = math.inf
    """Until when the robot is known to have obeyed its commands."""


@dataclass
class Frame:
    stamp_ns: int
    pieces: dict[str, Any]
    """The messages of this stamp, by their roles."""
    camera: Camera | None
    prompt: str
    episode: Episode | None
    joints: Floats | None
    grasp: Grasp | None
    velocity: Floats | None
    """What the robot was told to do next."""
    delays_s: dict[str, float]
    """From the frame until its mask and its command were recorded."""

    @cached_property
    def image(self) -> Image:
        return decode_image(self.pieces["image"])

    @property
    def truth_m(self) -> Floats | None:
        """The simulator's word on the target's centre, in the camera's frame."""
        return messages.read_point(self.pieces["truth"]) if "truth" in self.pieces else None


class Frames:
    """One pass through a bag."""

    def __init__(self, bag: Bag, topics: Mapping[str, str], task: Task) -> None:
        self._bag, self._task = bag, task
        unread = *_UNREAD, *["gripper"] * (not task.picks)
        self._topics = {role: topic for role, topic in topics.items() if role not in unread}
        self._period_ns = round(task.settings.period * 1e9)
        self._names, self._history = task.robot.action_names, JointHistory()
        self._commands: deque[tuple[int, int, Floats]] = deque()
        self._camera: Camera | None = None
        self._grip: Grip | None = None
        self._feeler = Feeler(task.robot) if task.picks and isinstance(task.robot, Arm) else None
        self._prompt, self._episodes, self._witness = "", 0, Witness()
        self._episode: Episode | None = None
        self._strangers: dict[str, list[str]] = {}
        self._used = Counter[str]()

    def __iter__(self) -> Iterator[Frame]:
        # The first of each also holds for the frames that were recorded before it.
        for role in self._topics.keys() & {"camera", "prompt"}:
            for *_, message in islice(self._bag.messages([self._topics[role]]), 1):
                getattr(self, f"_on_{role}")(Entry(0, 0, 0, role, 0, 0, message))
        group: dict[str, Entry] = {}
        stamp_ns = 0
        for entry in ordered(self._bag, self._topics):
            if group and entry[:2] > (stamp_ns, FRAME):
                yield from self._frame(stamp_ns, group)
                group = {}
            if entry.rank == FRAME:
                stamp_ns = entry.stamp_ns
                self._used["repeats"] += entry.role in PICTURES and entry.role in group
                group.setdefault(entry.role, entry)
            else:
                getattr(self, f"_on_{entry.role}")(entry)
        yield from self._frame(stamp_ns, group)
        self._note_what_was_passed_over()

    def _on_camera(self, entry: Entry) -> None:
        # A camera that was never calibrated sends zeros.
        if (camera := messages.read_camera_info(entry.message))[0].fx > 0 < camera[0].fy:
            self._camera = camera

    def _on_prompt(self, entry: Entry) -> None:
        if entry.message.data != self._prompt and "events" not in self._topics:
            self._episode = None
        self._prompt = entry.message.data

    def _on_joints(self, entry: Entry) -> None:
        if joints := messages.read_joints(entry.message, self._names):
            self._history.add(entry.stamp_ns, *joints)
            self._used["joints"] += 1
        else:
            self._strangers["joints"] = entry.message.name

    def _on_command(self, entry: Entry) -> None:
        asked = {"gripper": 0.0} | dict(zip(*messages.read_command(entry.message), strict=False))
        velocity = np.array([asked.get(name, np.nan) for name in self._task.command_names])
        if not np.isfinite(velocity).all():
            self._strangers["command"] = list(asked)[1:]
            return
        self._used["command"] += 1
        if not self._commands or entry.stamp_ns > self._commands[-1][0]:
            self._commands.append((entry.stamp_ns, entry.log_ns, velocity))
        while self._commands[0][0] < entry.stamp_ns - 5 * AHEAD_NS:
            self._commands.popleft()

    def _on_gripper(self, entry: Entry) -> None:
        if len(entry.message.position) and len(entry.message.effort):
            self._grip = messages.read_grip(entry.message)

    def _on_driver(self, entry: Entry) -> None:
        self._witness.hear(messages.read_driver_state(entry.message), entry.stamp_ns)
        if self._episode and "events" in self._topics:
            self._episode.vouched_ns = self._witness.vouched_ns

    def _on_events(self, entry: Entry) -> None:
        event = entry.message
        if event["event"] == "start":
            self._witness.end()
            self._witness.begin()
            self._witness.start_ns = entry.stamp_ns
            self._begin(str(event.get("target", ""))).vouched_ns = (
                -math.inf if "driver" in self._topics else math.inf
            )
        elif self._episode and event["event"] in ("end", "abort"):
            if event["event"] == "end":
                self._episode.vouched_ns = math.inf
            self._episode.end, self._episode = event, None

    def _begin(self, target: str) -> Episode:
        self._episode, self._episodes = Episode(self._episodes, target), self._episodes + 1
        return self._episode

    def _frame(self, stamp_ns: int, group: dict[str, Entry]) -> Iterator[Frame]:
        if not (arrivals := [group[role].log_ns for role in PICTURES if role in group]):
            return
        if not self._episode and "events" not in self._topics:
            self._begin(self._prompt)
        seen_ns = min(arrivals)
        seen_ns = stamp_ns if 0 <= seen_ns - stamp_ns < _SAME_CLOCK_NS else seen_ns
        paired = group.get("policy_pairing")
        joints = np.array(paired.message["joints"]) if paired else self._joints(stamp_ns)
        velocity, answered_ns = self._velocity(stamp_ns, joints)
        answers = {"mask": "mask" in group and group["mask"].log_ns, "command": answered_ns}
        yield Frame(
            stamp_ns=stamp_ns,
            pieces={role: entry.message for role, entry in group.items()},
            camera=self._camera,
            prompt=self._prompt or (self._episode.target if self._episode else ""),
            episode=self._episode,
            joints=joints,
            grasp=self._grasp(group, joints),
            velocity=velocity,
            delays_s={role: (log_ns - seen_ns) / 1e9 for role, log_ns in answers.items() if log_ns},
        )

    def _joints(self, stamp_ns: int) -> Floats | None:
        if not self._task.joint_origin_rad:
            return np.zeros(0)
        return self._history.at(stamp_ns, _JOINT_TOLERANCE_NS)

    def _grasp(self, group: dict[str, Entry], joints: Floats | None) -> Grasp | None:
        felt = None
        if self._feeler and self._grip and joints is not None:
            felt = self._feeler(self._grip, joints)
        for role in ("policy_pairing", "reward_pairing"):
            if role in group and "grasp" in group[role].message:
                return grasp_of(*group[role].message["grasp"])
        return felt

    def _velocity(self, stamp_ns: int, joints: Floats | None) -> tuple[Floats | None, int]:
        """And when it was recorded, if it carries the frame's stamp."""
        if "command" not in self._topics:
            later = self._joints(stamp_ns + self._period_ns)
            if joints is None or later is None or not len(joints) or self._task.picks:
                return None, 0
            return (later - joints) / self._task.settings.period, 0
        middle_ns = stamp_ns + self._period_ns // 2
        for until_ns, since_ns in ((stamp_ns, stamp_ns), (middle_ns, middle_ns - SILENCE_S * 1e9)):
            after = bisect_right(self._commands, until_ns, key=lambda command: command[0])
            if after and (command := self._commands[after - 1])[0] >= since_ns:
                return command[2], command[1] if command[0] == stamp_ns else 0
            # A graph's commands all carry a frame's stamp, apart from its rests.
            if "policy_pairing" in self._topics:
                break
        return None, 0

    def _note_what_was_passed_over(self) -> None:
        for role, names in self._strangers.items():
            if not self._used[role]:
                self._bag.note(
                    f"{self._topics[role]} has values for {', '.join(names) or 'no named joint'}, "
                    f"and {self._task.robot.name} needs {', '.join(self._names)}. Is it another "
                    "task's or robot's?"
                )
        # In lock-step the simulator shows a frame again until it is answered.
        if (repeats := self._used["repeats"]) and "truth" not in self._topics:
            self._bag.note(f"{repeats:,} images are left out: each has another one's stamp.")
