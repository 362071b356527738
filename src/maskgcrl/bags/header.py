"""What a graph's own recording says of itself, in its first message."""

import json
from typing import Any

from maskgcrl.bags.reader import Bag
from maskgcrl.core.schema import Record
from maskgcrl.core.stored import FORMAT_VERSION, READABLE_VERSIONS
from maskgcrl.core.task import Task


class Header(Record):
    format_version: int = FORMAT_VERSION
    task: Task
    settings: dict[str, Any]
    """The graph's settings of masks, success and time, as they were given."""
    positions: str | None = None
    """The text of the file of listed positions."""
    moved: bool = True
    """False for a recording of `bag_replay`, whose commands no robot obeyed."""


def read_header(bag: Bag, topic: str) -> Header | None:
    for _, _, message in bag.messages([topic]):
        try:
            values = json.loads(message.data)
            version = values["format_version"]
        except (ValueError, KeyError, TypeError):
            raise bag.problem(f"{topic} does not hold a maskgcrl header.") from None
        if version not in READABLE_VERSIONS:
            raise bag.problem(f"It has format version {version}. Upgrade maskgcrl.")
        return Header.parse(values, bag.path)
    return None
