"""The settings of the behaviours."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from maskgcrl.core.schema import Record
from maskgcrl.core.settings import TRAY_TASK, PolicyPath, UserPath


def _numbers(value: Any) -> Any:
    parts = value.strip(" []()").replace(",", " ").split() if isinstance(value, str) else value
    if not isinstance(parts, list | tuple) or len(parts) not in (2, 3):
        raise ValueError(f"give x,y or x,y,z in metres, as in 0.3,0.6, not {value!r}.")
    return parts


class BehaviourChoice(Record):
    behaviour: Literal["task", "reach", "follow", "pick-and-place", "sort"] = "task"
    """What a _deploy graph does: task (the policy's own episodes), or for an arm reach (and stop;
    a real arm's default), follow, pick-and-place or sort (ur10e_sort's)."""
    sorting: UserPath | None = None
    """For sort: a YAML file of the zones, the objects, and which of them must go where."""


class BehaviourSettings(BehaviourChoice):
    """What a deployed robot does."""

    first_mask_wait: float = Field(5.0, ge=0, le=600)
    """The most seconds that an arm holds still for a first mask from a model, or in a behaviour.
    A search holds each of its views for half as long."""
    search: bool = True
    """Whether a deployed arm searches for a target that it does not see from home or has lost."""
    duration: float = Field(10.0, gt=0, le=86_400)
    """For follow: how many seconds to follow the target, once it is reached."""
    standoff: float = Field(0.2, ge=0.15, le=0.5)
    """For follow: the distance in metres to keep from the tool point to the target's centre."""
    place: Annotated[tuple[float, ...], BeforeValidator(_numbers)] | None = None
    """For pick-and-place: x,y on the table, or x,y,z on a higher surface, in metres in the base
    frame. In the simulator the default is beneath the tool's home."""
    attempts: int = Field(3, ge=1, le=10)
    """For pick-and-place and sort: how many grasps to try."""
    sorter: PolicyPath = Field(Path(TRAY_TASK), validate_default=True)
    """For sort: the tray-sort policy that chooses the order and the zones."""
