"""Writes the graph's topics to a bag. It is a process of its own, which nobody waits for."""

import math
import os
import time
from collections import Counter
from functools import partial
from typing import Any

from rclpy.serialization import serialize_message
from std_msgs.msg import String

from maskgcrl.bags.header import Header
from maskgcrl.bags.roles import HEADER_TOPIC
from maskgcrl.bags.writer import BagWriter
from maskgcrl.core import runs
from maskgcrl.core.errors import UserError
from maskgcrl.ros import topics
from maskgcrl.ros.node import GraphNode, run_node
from maskgcrl.ros.settings import RecorderSettings

_TURN_S, _FLUSH_S, _LAST_WORDS_S, _PATIENCE_S = 0.05, 1.0, 0.3, 10.0
# Messages that may wait for the disk: 20 s of a camera at 30 Hz, and of joints at 1 kHz.
_IMAGE_DEPTH, _DEPTH = 600, 20_000
# The overlay is made only while someone listens, and the rest would disturb `ros2 bag play`.
_LEFT_OUT = topics.OVERLAY, topics.CLOCK, topics.BAG_NEXT, topics.DIAGNOSTICS


class Recorder(GraphNode[RecorderSettings]):
    NAME, SETTINGS = "recorder", RecorderSettings
    _writer: BagWriter | None = None

    def start(self) -> None:
        if not (folder := self.settings.bag):
            raise UserError("Give the folder to record into, as bag.")
        runs.check_folder(folder, resume=False)
        self._taken: list[tuple[int, str, bytes]] = []
        self._numbers: dict[str, int] = {}
        self._heard: dict[topics.Topic, float] = {}
        self._lost = Counter[str]()
        self._writer = BagWriter(folder)
        header = String(data=self._header().model_dump_json())
        name = self._declare(topics.Topic(HEADER_TOPIC, String, "latched"))
        self._writer.write(name, time.time_ns(), serialize_message(header))
        info = topics.camera_info_beside(self.settings.camera_topic)
        real = {topics.IMAGE: self.image_topic, topics.CAMERA_INFO: info}
        for topic in (*vars(topics).values(), topics.pairing_of("reward")):
            if isinstance(topic, topics.Topic) and topic not in _LEFT_OUT:
                self._record(real.get(topic, topic))
        self._listening = False
        if self.settings.realtime:
            # Only this thread steps back. Those of DDS, which take the messages in, do not.
            os.nice(10)

    def _header(self) -> Header:
        # A header without `search` is replayed without one, so the default is stored too.
        positions, given = self.settings.positions, {"search": self.settings.search} | self.given
        return Header(
            task=self.task,
            settings={key: given[key] for key in given.keys() & self.SETTINGS.of_replay()},
            positions=positions.read_text("utf-8-sig") if positions else None,
            moved=not self.settings.recorded_task,
        )

    def _declare(self, topic: topics.Topic) -> str:
        assert self._writer
        name, package = self.resolve_topic_name(topic.name), topic.type.__module__.split(".")[0]
        self._writer.declare(
            name, f"{package}/msg/{topic.type.__name__}", topic.delivery == "latched"
        )
        return str(name)

    def _record(self, topic: topics.Topic) -> None:
        depth = _IMAGE_DEPTH if topic.type.__name__.endswith("Image") else _DEPTH
        self.listen(topic, partial(self._take, self._declare(topic), topic), raw=True, depth=depth)

    def _take(self, name: str, topic: topics.Topic, data: bytes, info: dict[str, Any]) -> None:
        self._taken.append((info["received_timestamp"] or time.time_ns(), name, data))
        self._heard.setdefault(topic, time.monotonic())
        # A latched topic may have several publishers, each with numbers of its own.
        if (number := info["publication_sequence_number"]) and topic.delivery != "latched":
            self._lost[name] += max(number - self._numbers.get(name, number) - 1, 0)
            self._numbers[name] = number

    def run(self) -> None:
        assert self._writer
        flushed_at = -math.inf
        while True:
            self.spin(0.0)
            time.sleep(_TURN_S)
            self._join_in()
            self._write()
            if time.monotonic() - flushed_at > _FLUSH_S:
                self._writer.flush()
                flushed_at = time.monotonic()

    def _join_in(self) -> None:
        """The policy starts once this last subscriber is there, so all others must be matched."""
        if self._listening:
            return
        latched = [
            topics.DRIVER_STATE,
            *[topics.DETECTING] * (self.settings.detector != "external"),
        ]
        unheard = [topic.name for topic in latched if topic not in self._heard]
        unheard += [topics.REWARD.name] * (not self.count_publishers(topics.REWARD.name))
        late = unheard and time.monotonic() - self._heard.get(topics.PROMPT, math.inf) > _PATIENCE_S
        self.complain(f"Waiting for {', '.join(unheard)}." if late else "")
        if not unheard:
            self._listening = True
            self._record(topics.pairing_of("policy"))

    def _write(self) -> None:
        """The executor would take one message of each topic a turn, and so mix up their order."""
        assert self._writer
        for subscription in self.subscriptions:
            with subscription.handle:
                while taken := subscription.handle.take_message(subscription.msg_type, True):
                    subscription.callback(*taken)
        taken, self._taken = sorted(self._taken, key=lambda message: message[0]), []
        for log_ns, name, data in taken:
            self._writer.write(name, log_ns, data)
        self.counts["messages"] = self.counts.get("messages", 0) + len(taken)
        self.counts["lost messages"] = self._lost.total()

    def close(self) -> None:
        if not self._writer:
            return
        time.sleep(_LAST_WORDS_S)
        self._write()
        self._writer.close()
        for name, count in (+self._lost).items():
            self.get_logger().warning(f"{count:,} messages on {name} did not reach the bag.")
        print(f"Recorded {self.counts['messages']:,} messages in {self.settings.bag}")


def main() -> None:
    run_node(Recorder)


if __name__ == "__main__":
    main()
