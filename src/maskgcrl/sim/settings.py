"""The settings of the world that a simulated graph runs in."""

from typing import Literal

from pydantic import Field

from maskgcrl.core.schema import Record

FOLLOW_SPEED_M_S = 0.05


class WorldSettings(Record):
    """The simulated world."""

    world: Literal["training", "transfer"] = "training"
    """The simulator as the policy learned in it, or for transfer with the camera off by 1 cm and
    3°, 80 ms of delay and other servo gains."""
    target_speed: float = Field(0.0, ge=0, le=1)
    """How fast the simulator slides an arm's target over the table, in m/s; 0.05 for follow."""


def get_world_defaults(behaviour: str) -> dict[str, float]:
    """The values of `WorldSettings` that `behaviour` implies."""
    return {"target_speed": FOLLOW_SPEED_M_S} if behaviour == "follow" else {}
