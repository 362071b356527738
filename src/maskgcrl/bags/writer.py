"""Writes a rosbag2 in MCAP.

`rosbags` holds messages back until a megabyte is full, which a kill would lose, so the file is
written with `mcap`.
"""

import os
from collections import Counter
from pathlib import Path
from typing import Any

from mcap.writer import CompressionType, Writer
from rosbags.interfaces import (
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)
from rosbags.rosbag2.metadata import dump_qos_v8

from maskgcrl.bags.reader import METADATA_FILE, METADATA_KEY, typestore
from maskgcrl.core.files import replacing
from maskgcrl.core.schema import write_yaml

# The last version that Humble reads.
_VERSION = 8
_CHUNK_BYTES = 4 << 20


def _offered_qos(latched: bool) -> str:
    """What a player should offer: any subscriber hears a reliable publisher."""
    durability = QosDurability.TRANSIENT_LOCAL if latched else QosDurability.VOLATILE
    delivery = QosHistory.KEEP_LAST, 1 if latched else 10, QosReliability.RELIABLE, durability
    unset = QosTime(0, 0)
    return dump_qos_v8([Qos(*delivery, unset, unset, QosLiveliness.AUTOMATIC, unset, False)])


class BagWriter:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._path = folder / f"{folder.name}_0.mcap"
        self._file = self._path.open("xb")
        # zstd makes smaller files, at several times the work on a camera's noise.
        self._mcap = Writer(self._file, _CHUNK_BYTES, CompressionType.LZ4)
        self._mcap.start("ros2", "maskgcrl")
        self._schemas: dict[str, int] = {}
        self._channels: dict[str, int] = {}
        self._topics: dict[str, dict[str, str]] = {}
        self._counts = Counter[str]()
        self._first_ns, self._last_ns = 2**63 - 1, 0

    def declare(self, topic: str, kind: str, latched: bool = False) -> None:
        """`kind` is a type such as "sensor_msgs/msg/Image"."""
        if kind not in self._schemas:
            definition = typestore().generate_msgdef(kind, ros_version=2)[0]
            self._schemas[kind] = self._mcap.register_schema(kind, "ros2msg", definition.encode())
        qos = {"offered_qos_profiles": _offered_qos(latched)}
        self._channels[topic] = self._mcap.register_channel(topic, "cdr", self._schemas[kind], qos)
        self._topics[topic] = {"name": topic, "type": kind, "serialization_format": "cdr", **qos}
        self._topics[topic]["type_description_hash"] = typestore().hash_rihs01(kind)

    def write(self, topic: str, log_ns: int, data: bytes) -> None:
        """`data` is the message as it travels, in CDR."""
        self._mcap.add_message(self._channels[topic], log_ns, data, log_ns)
        self._counts[topic] += 1
        self._first_ns, self._last_ns = min(self._first_ns, log_ns), max(self._last_ns, log_ns)

    def flush(self) -> None:
        """What has been written now survives a kill, and a loss of power."""
        self._mcap.flush()  # type: ignore[no-untyped-call]
        os.fsync(self._file.fileno())

    def close(self) -> None:
        with self._file:
            self._mcap.finish()  # type: ignore[no-untyped-call]
        with replacing(self._path.with_name(METADATA_FILE)) as partial:
            write_yaml(partial, {METADATA_KEY: self._metadata()})

    def _metadata(self) -> dict[str, Any]:
        def extent() -> dict[str, Any]:
            first_ns = min(self._first_ns, self._last_ns)
            return {
                "starting_time": {"nanoseconds_since_epoch": first_ns},
                "duration": {"nanoseconds": self._last_ns - first_ns},
                "message_count": self._counts.total(),
            }

        return {
            "version": _VERSION,
            "storage_identifier": "mcap",
            **extent(),
            "topics_with_message_count": [
                {"topic_metadata": about, "message_count": self._counts[topic]}
                for topic, about in self._topics.items()
            ],
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [self._path.name],
            "files": [{"path": self._path.name, **extent()}],
            "custom_data": None,
            "ros_distro": os.environ.get("ROS_DISTRO", ""),
        }
