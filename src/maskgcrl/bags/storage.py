"""One file of a bag, read in the order of its writing and as far as it is whole.

`rosbags` refuses a file that was cut off, and passes over what a killed recorder left in sqlite3's
write-ahead log. So the files are read with `mcap` and `sqlite3`.
"""

import os
import shutil
import sqlite3
import struct
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import zstandard
from mcap.exceptions import McapError
from mcap.reader import SeekingReader
from mcap.records import Channel, Chunk, Message, Schema
from mcap.stream_reader import StreamReader, breakup_chunk

from maskgcrl.core.errors import UserError

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
Stored = tuple[str, int, bytes]
"""A topic, when its message was recorded in nanoseconds, and the message."""

# lz4 raises RuntimeError.
_BAD_MCAP = McapError, ValueError, RuntimeError, OverflowError, struct.error, zstandard.ZstdError
_LARGEST_RECORD = 1 << 30


class Storage:
    def __init__(self, path: Path) -> None:
        self.path, self.damaged = path, False
        self.types: dict[str, str] = {}
        self.counts: Counter[str] = Counter()

    def messages(self, topics: Collection[str]) -> Iterator[Stored]:
        raise NotImplementedError


class McapFile(Storage):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._schemas: dict[int, str] = {}
        self._topics: dict[int, str] = {}
        summary = None
        with path.open("rb") as file, suppress(OSError, *_BAD_MCAP):
            summary = SeekingReader(file, record_size_limit=_LARGEST_RECORD).get_summary()
        if summary and summary.statistics and summary.channels and summary.schemas:
            for record in (*summary.schemas.values(), *summary.channels.values()):
                self._learn(record)
            counts = summary.statistics.channel_message_counts
        else:
            counts = {}
        for channel, count in (counts or Counter(m.channel_id for m in self._messages())).items():
            self.counts[self._topics.get(channel, "")] += count

    def _learn(self, record: Any) -> None:
        if isinstance(record, Schema):
            self._schemas[record.id] = record.name
        elif isinstance(record, Channel):
            self._topics[record.id] = record.topic
            self.types[record.topic] = self._schemas.get(record.schema_id, "no type")

    def _messages(self) -> Iterator[Message]:
        with self.path.open("rb") as file:
            try:
                reader = StreamReader(file, emit_chunks=True, record_size_limit=_LARGEST_RECORD)
                for outer in reader.records:
                    for record in self._unpacked(outer) if isinstance(outer, Chunk) else [outer]:
                        if isinstance(record, Message):
                            yield record
                        else:
                            self._learn(record)
            except _BAD_MCAP:
                self.damaged = True

    def _unpacked(self, chunk: Chunk) -> list[Any]:
        try:
            return breakup_chunk(chunk, validate_crc=True)
        except (MemoryError, *_BAD_MCAP):
            self.damaged = True
            return []

    def messages(self, topics: Collection[str]) -> Iterator[Stored]:
        for message in self._messages():
            if (topic := self._topics.get(message.channel_id, "")) in topics:
                yield topic, message.log_time, message.data


class SqliteFile(Storage):
    def __init__(self, path: Path, scratch: Path) -> None:
        logs = [log for end in ("-wal", "-journal") if (log := Path(f"{path}{end}")).exists()]
        with path.open("rb") as file:
            page = max(int.from_bytes(file.read(18)[16:]), 512)
        # sqlite3 would fill a page that is cut off with zeros, and read them as messages.
        pages, torn = divmod(path.stat().st_size, page)
        if torn or any(log.stat().st_size for log in logs):
            # Mending writes to the database, and a user's bag is never changed.
            for part in (path, *logs):
                shutil.copyfile(part, scratch / f"mended-{part.name}")
            os.truncate(path := scratch / f"mended-{path.name}", pages * page)
            with closing(sqlite3.connect(path)) as database, suppress(sqlite3.DatabaseError):
                database.execute("PRAGMA journal_mode = DELETE")
        super().__init__(path)
        rows = list(self._rows("SELECT id, name, type FROM topics"))
        self._topics = {number: name for number, name, _ in rows}
        self.types = {name: kind for _, name, kind in rows}
        numbers = self._rows("SELECT topic_id FROM messages")
        self.counts.update(self._topics.get(number, "") for (number,) in numbers)

    def _rows(self, query: str) -> Iterator[Any]:
        address = f"{self.path.absolute().as_uri()}?immutable=1"
        with closing(sqlite3.connect(address, uri=True)) as database:
            try:
                # With this, sqlite3 reads a file that is shorter than its header says.
                database.execute("PRAGMA writable_schema = ON")
                yield from database.execute(query)
            except sqlite3.DatabaseError:
                self.damaged = True

    def messages(self, topics: Collection[str]) -> Iterator[Stored]:
        wanted = ",".join(f"{n:d}" for n, topic in self._topics.items() if topic in topics)
        query = f"SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({wanted})"
        for number, log_ns, data in self._rows(f"{query} ORDER BY id"):
            yield self._topics[number], log_ns, data


def open_storage(path: Path, scratch: Path) -> Storage:
    """`scratch` takes the copies that a compressed or an unfinished file needs."""
    with path.open("rb") as file:
        magic = file.read(16)
    if magic.startswith(ZSTD_MAGIC):
        plain = scratch / f"{path.name}.plain"
        with path.open("rb") as file, plain.open("wb") as copy, suppress(zstandard.ZstdError):
            zstandard.ZstdDecompressor().copy_stream(file, copy)
        return open_storage(plain, scratch)
    if magic.startswith(b"SQLite format 3"):
        return SqliteFile(path, scratch)
    # A recorder that was killed at once leaves less than the magic.
    if b"\x89MCAP".startswith(magic[:5]):
        return McapFile(path)
    if magic.startswith(b"#ROSBAG"):
        raise UserError(f"{path} is a ROS 1 bag. Convert it first, with rosbags-convert.")
    raise UserError(f"{path} is neither an MCAP file nor a sqlite3 bag.")
