"""What a check is asked, and what it answers."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from maskgcrl.core.settings import PolicyPath, TaskSettings, UserPath
from maskgcrl.hardware.access import DeviceSettings


class DoctorSettings(DeviceSettings):
    """What to check, besides this computer."""

    namespace: str = ""
    """The Create 3's namespace."""
    rig: UserPath | None = None
    """A rig file, against which the arm's pose, the camera and the policy are checked too."""
    policy: PolicyPath | None = None
    """A policy file or run folder."""
    clip_model: str = TaskSettings.model_fields["clip_model"].default
    """The clip goal's model, by name or folder. Nothing is downloaded."""

    @property
    def wants_model(self) -> bool:
        return "clip_model" in self.model_fields_set


class Finding(NamedTuple):
    status: Literal["ok", "note", "fail"]
    message: str
    """Unless all is well, it ends with how to mend the matter."""


Findings = Iterator[Finding]
