"""What depends on the index of a SAC update: which networks it trains, and its scalars."""

from typing import Generic, NamedTuple, TypeVar

from maskgcrl.learning.flat import compute_bias_correction
from maskgcrl.learning.settings import SacSettings

_CRITIC_ONLY_UPDATES = 1000
_Scalar = TypeVar("_Scalar")


class Phase(NamedTuple):
    """The branches of an update. Each combination is a CUDA graph of its own."""

    trains_encoder: bool
    trains_actor: bool
    updates_targets: bool


class Scalars(NamedTuple, Generic[_Scalar]):
    """Floats on the host, and tensors inside the update. Scales and offsets are Adam's."""

    critic_scale: _Scalar
    critic_offset: _Scalar
    actor_scale: _Scalar
    actor_offset: _Scalar
    target_entropy: _Scalar
    averaging_rate: _Scalar


class UpdateSchedule:
    """Update indices count from 1. A `trained_actor` and its encoder are frozen at first."""

    def __init__(self, settings: SacSettings, action_count: int, trained_actor: bool) -> None:
        self._settings = settings
        self._action_count = action_count
        self._frozen_updates = _CRITIC_ONLY_UPDATES if trained_actor else 0

    def get_phase(self, index: int) -> Phase:
        updates_targets = index % self._settings.actor_every == 0
        return Phase(
            trains_encoder=index > self._frozen_updates,
            trains_actor=updates_targets and self._count_actor_steps(index) > 0,
            updates_targets=updates_targets,
        )

    def compute_scalars(self, index: int) -> Scalars[float]:
        settings = self._settings
        actor_step = max(self._count_actor_steps(index), 1)
        cooling_fraction = min(index / settings.cooling_updates, 1.0)
        entropy_per_axis = settings.entropy - cooling_fraction * settings.entropy_drop
        return Scalars(
            *compute_bias_correction(index),
            *compute_bias_correction(actor_step),
            target_entropy=entropy_per_axis * self._action_count,
            # The average's window is short at first, so that it soon forgets the initial weights.
            averaging_rate=max(1 - settings.averaging, 20 / (actor_step + 19)),
        )

    def _count_actor_steps(self, index: int) -> int:
        return (index - self._frozen_updates) // self._settings.actor_every
