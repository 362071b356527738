"""Bags as other people's tools write them, made from a recording by way of `rosbags` alone."""

import json
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.rosbag2 import CompressionFormat, CompressionMode, Reader, StoragePlugin, Writer

from maskgcrl.bags.reader import typestore
from maskgcrl.core.messages import stamp_of

STORED = Path(__file__).parent.parent / "stored"
BAG, POLICY = STORED / "bag-version-1", STORED / "version-1"
"""Two episodes of that policy in the lock-step graph, in the namespace /sim."""
EPOCH_NS = 1_700_000_000 * 10**9


@dataclass(frozen=True)
class Row:
    topic: str
    log_ns: int
    message: Any

    def changed(self, **fields):
        return replace(self, message=replace(self.message, **fields))

    def restamped(self, stamp_ns):
        if not hasattr(self.message, "header"):
            return self.changed(
                data=json.dumps(json.loads(self.message.data) | {"stamp_ns": stamp_ns})
            )
        header = deepcopy(self.message.header)
        header.stamp.sec, header.stamp.nanosec = divmod(stamp_ns, 10**9)
        return self.changed(header=header)

    @property
    def stamp_ns(self):
        """None for a message without one."""
        if hasattr(self.message, "header"):
            return stamp_of(self.message)
        text = self.message.data
        return json.loads(text)["stamp_ns"] if '"stamp_ns"' in text else None

    @property
    def pixels(self):
        return self.message.data.reshape(self.message.height, self.message.width, -1)

    def with_pixels(self, pixels, encoding=None, padding=0):
        rows = np.pad(pixels.reshape(len(pixels), -1), ((0, 0), (0, padding)), constant_values=9)
        size = {"height": pixels.shape[0], "width": pixels.shape[1], "step": rows.shape[1]}
        return self.changed(data=rows.ravel(), encoding=encoding or self.message.encoding, **size)


def load(path):
    with Reader(path) as reader:
        return [
            Row(about.topic, log_ns, typestore().deserialize_cdr(data, about.msgtype))
            for about, log_ns, data in reader.messages()
        ]


def save(path, rows, storage="MCAP", compression="NONE"):
    writer = Writer(path, version=9, storage_plugin=StoragePlugin[storage])
    writer.set_compression(CompressionMode[compression], CompressionFormat.ZSTD)
    connections = {}
    with writer:
        for row in rows:
            kind = row.message.__msgtype__
            if row.topic not in connections:
                connections[row.topic] = writer.add_connection(
                    row.topic, kind, typestore=typestore()
                )
            data = typestore().serialize_cdr(row.message, kind)
            writer.write(connections[row.topic], row.log_ns, data)
    return path


def crop_camera(rows, top, bottom, left, right):
    """`rows` as a camera with only this part of the sensor would have recorded them."""

    def crop(row):
        if row.topic.endswith("image_raw"):
            return row.with_pixels(row.pixels[top:bottom, left:right])
        if row.topic.endswith("camera_info"):
            k = row.message.k - [0, 0, left, 0, 0, top, 0, 0, 0]
            return row.changed(k=k, height=bottom - top, width=right - left)
        return row

    return list(map(crop, rows))


def sensors_only():
    """The stored bag's first episode as `ros2 bag record` would have it, from a robot that no
    graph drove: images, camera_info, joints and commands on the wall clock, and no namespace."""
    rows = load(BAG)
    start, end = [row.stamp_ns for row in rows if row.topic == "/sim/episode/events"][:2]
    names = "joint_states", "camera/camera_info", "camera/image_raw", "joint_velocity_command"
    kept = {
        (row.stamp_ns, names.index(name)): replace(
            row, topic=f"/{name}", log_ns=EPOCH_NS + row.stamp_ns
        )
        for row in rows
        if (name := row.topic.removeprefix("/sim/")) in names and start <= row.stamp_ns <= end
    }
    return [kept[key].restamped(kept[key].log_ns) for key in sorted(kept)]
