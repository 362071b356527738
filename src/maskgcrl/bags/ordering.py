"""A bag's messages in the order of their stamps, in memory that does not grow with the bag."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from heapq import heappop, heappush
from typing import Any, NamedTuple

from maskgcrl.bags.reader import Bag
from maskgcrl.core.messages import stamp_of

WINDOW_FRAMES = 50
"""A message may be recorded this many frames later than its stamp would have it."""
AHEAD_NS = 200_000_000
"""Joints and commands come out this much early, since a frame needs those that follow it."""
PICTURES = "image", "mask", "truth_mask"
_MOST_WAITING = 50_000
_JSON = "events", "policy_pairing", "reward_pairing"
_ANSWERS = "mask", "reward"
_LASTING = "camera", "prompt", "events", "driver"
BEFORE, FRAME, AFTER = range(3)
"""Where a message stands among those of one stamp."""


class Entry(NamedTuple):
    place_ns: int
    rank: int
    number: int
    role: str
    stamp_ns: int
    log_ns: int
    message: Any


class _Stamper:
    """Places each message on the clock of the bag's stamps."""

    def __init__(self) -> None:
        self.zeros = Counter[str]()
        self._seen: set[str] = set()
        self._offset_ns = self._frame_ns = self._start_ns = 0

    def __call__(self, number: int, role: str, log_ns: int, message: Any) -> Entry:
        rank = FRAME
        if role in _JSON:
            message = json.loads(message.data)
            stamp_ns = int(message["stamp_ns"])
        elif role == "prompt":
            stamp_ns, rank = self._frame_ns, AFTER
        else:
            stamp_ns = self._stamp(role, log_ns, message)
        if role == "events" and message["event"] == "start":
            self._start_ns, rank = stamp_ns, BEFORE
        elif role == "events":
            stamp_ns, rank = max(stamp_ns, self._start_ns), AFTER
        place_ns = stamp_ns
        if role in ("joints", "command"):
            place_ns, rank = stamp_ns - AHEAD_NS, BEFORE
        elif role in ("camera", "driver", "gripper"):
            rank = BEFORE
        self._seen.add(role)
        return Entry(place_ns, rank, number, role, stamp_ns, log_ns, message)

    def _stamp(self, role: str, log_ns: int, message: Any) -> int:
        stamp_ns = stamp_of(message) if hasattr(message, "header") else None
        if stamp_ns:
            if role in ("image", "joints"):
                self._offset_ns = stamp_ns - log_ns
        else:
            self.zeros[role] += stamp_ns == 0 and log_ns > 0
            answers = role in _ANSWERS and "image" in self._seen
            stamp_ns = self._frame_ns if answers else log_ns + self._offset_ns
        if role == "image" or (role == "mask" and "image" not in self._seen):
            self._frame_ns = stamp_ns
        return stamp_ns


def ordered(bag: Bag, topics: Mapping[str, str]) -> Iterator[Entry]:
    """`topics` has the topic of each role to read."""
    roles, stamper = {topic: role for role, topic in topics.items()}, _Stamper()
    room = WINDOW_FRAMES * len(topics.keys() & PICTURES)
    waiting: list[Entry] = []
    late, unreadable, given = Counter[str](), Counter[str](), (-math.inf, BEFORE)
    for number, (topic, log_ns, message) in enumerate(bag.messages(roles)):
        try:
            entry = stamper(number, roles[topic], log_ns, message)
        except (ValueError, KeyError, TypeError):
            unreadable[topic] += 1
            continue
        if entry.role not in _LASTING and (entry.stamp_ns, FRAME) < given:
            late[topic] += 1
            continue
        heappush(waiting, entry)
        room -= entry.role in PICTURES
        while room < 0 or len(waiting) > _MOST_WAITING:
            entry = heappop(waiting)
            room, given = room + (entry.role in PICTURES), max(given, entry[:2])
            yield entry
    yield from sorted(waiting)
    for topic, count in unreadable.items():
        bag.note(f"{count:,} messages on {topic} are not the JSON that a graph sends.")
    for topic, count in late.items():
        bag.note(
            f"{count:,} messages on {topic} are left out: their stamps go back by more than "
            f"{WINDOW_FRAMES} frames. Was a clock set back, or do two clocks stamp this bag?"
        )
    for role, count in (+stamper.zeros).items():
        bag.note(f"{count:,} stamps on {topics[role]} are zero. Times of recording stand in.")
