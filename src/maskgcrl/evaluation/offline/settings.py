"""The settings of a replay. Needs no torch to import."""

from typing import Literal

from maskgcrl.core.schema import Record

TASK_SETTINGS = {
    "task",
    "robot",
    "rig",
    "object_file",
    "reward",
    "pick_reward",
    "epsilon",
    "central",
    "lift",
}
"""Those of the task that a replay may change."""


class MaskSettings(Record):
    """Where the masks come from."""

    detector: Literal["recorded", "truth", "color", "open-vocab"] | None = None
    """Left out: the recorded masks, or for a new prompt the recording's detector, or color."""
    prompt: str = ""
    """The target, in place of the recorded prompts."""
