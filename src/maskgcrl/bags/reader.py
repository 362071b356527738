"""A bag: its files, its topics and its messages, with a note of whatever could not be read."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import zstandard
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore

from maskgcrl.bags.storage import ZSTD_MAGIC, open_storage
from maskgcrl.core.errors import UserError
from maskgcrl.core.schema import read_yaml

METADATA_FILE, METADATA_KEY = "metadata.yaml", "rosbag2_bagfile_information"
_FILE_NAME = re.compile(r"(?P<bag>[^.].*?)(_(?P<part>\d+))?\.(mcap|db3)(\.zstd)?")


@cache
def typestore() -> Typestore:
    """The types in use are the same in every distribution, so a bag need not define them."""
    return get_typestore(Stores.ROS2_HUMBLE)


class Bag:
    def __init__(self, path: Path) -> None:
        """A bag's folder, or one file of it."""
        if not path.exists():
            raise UserError(f"There is no bag at {path}.")
        self.path = path = path.parent if path.name == METADATA_FILE else path
        self.notes: list[str] = []
        """What the user must be told, because figures then rest on less than the whole bag."""
        files, stated = self._files() if path.is_dir() else ([path], 0)
        self._scratch = TemporaryDirectory(prefix="maskgcrl-")
        self._storages = [open_storage(file, Path(self._scratch.name)) for file in files]
        self._names = [file.name for file in files]
        self.counts = sum((storage.counts for storage in self._storages), Counter[str]())
        types = {name: kind for part in self._storages for name, kind in part.types.items()}
        self.types = {name: kind for name, kind in sorted(types.items()) if self.counts[name]}
        """The type of each topic that has messages."""
        self._note_damage()
        if (held := self.counts.total()) < stated:
            self.note(f"Its files hold {held:,} of the {stated:,} messages in {METADATA_FILE}.")

    def _files(self) -> tuple[list[Path], int]:
        """In the order of their recording, and the count of messages that the metadata states."""
        found = [
            match for file in self.path.iterdir() if (match := _FILE_NAME.fullmatch(file.name))
        ]
        found.sort(key=lambda match: int(match["part"] or 0))
        try:
            metadata = read_yaml(self.path / METADATA_FILE)[METADATA_KEY]
            listed = [self.path / Path(name).name for name in metadata["relative_file_paths"]]
            stated = int(metadata["message_count"])
        except (KeyError, TypeError, ValueError):
            listed, stated = [], 0
        if files := [file for file in listed if file.is_file()]:
            if missing := [file.name for file in listed if file not in files]:
                self.note(f"Files that {METADATA_FILE} lists are missing: {', '.join(missing)}.")
            if extra := [match[0] for match in found if self.path / match[0] not in files]:
                self.note(
                    f"Files that {METADATA_FILE} does not list are left out: {', '.join(extra)}."
                )
            return files, stated
        if not found:
            raise UserError(f"{self.path} is no bag: it holds no .mcap or .db3 file.")
        if len(bags := sorted({match["bag"] for match in found})) > 1:
            raise UserError(f"{self.path} holds several bags: {', '.join(bags)}. Name one file.")
        # A recorder that was killed while it compressed a file leaves both forms of it.
        names = [match[0] for match in found]
        plain = [name for name in names if not name.endswith(".zstd") or name[:-5] not in names]
        return [self.path / name for name in plain], stated

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def problem(self, text: str) -> UserError:
        """An error, with the notes that may explain it."""
        return UserError(" ".join([f"{self.path}: {text}", *self.notes]))

    def _note_damage(self) -> None:
        for name, storage in zip(self._names, self._storages, strict=True):
            if storage.damaged:
                self.note(f"{name} is cut off or damaged. What is whole of it was read.")

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, int, Any]]:
        """Each topic, time of recording and message, in the order in which they were written."""
        read, decode = Counter[str](), typestore().deserialize_cdr
        for storage in self._storages:
            for topic, log_ns, data in storage.messages(topics):
                try:
                    if data.startswith(ZSTD_MAGIC):
                        data = zstandard.ZstdDecompressor().decompressobj().decompress(data)
                    message = decode(memoryview(data), self.types[topic])
                except (SerdeError, zstandard.ZstdError):
                    continue
                read[topic] += 1
                yield topic, log_ns, message
        self._note_damage()
        for topic in topics:
            if read[topic] < (held := self.counts[topic]):
                self.note(f"Only {read[topic]:,} of the {held:,} messages on {topic} are readable.")

    def close(self) -> None:
        self._scratch.cleanup()
