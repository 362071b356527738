"""An actor and critics for trays, which see objects and zones as sets of any order and size.

An empty hand chooses among the objects, and a full one among the zones. One small perceptron
scores each candidate from how it compares with the held object, so nothing is tied to a slot, a
kind or a colour. Which comparison matters under which rule is learned from the reward.
"""

import torch
from torch import Tensor, nn

from maskgcrl.core.arrays import Floats
from maskgcrl.core.sorting import RULES
from maskgcrl.core.trays import MEMBER
from maskgcrl.learning.networks import LOG_STD_RANGE, Heads, Tensors, Valuer, squashed
from maskgcrl.learning.settings import NetworkSettings

_PRESENT, _WANTED, _HELD, _X, _Y, _AREA, _RED = range(7)
# The columns of `candidates`.
_PLACE, _THERE, _TO_DO, _TRAITS = slice(0, 2), 2, slice(3, 4), slice(4, None)
_TRAIT_COUNT = 2 + 3 + 4 + len(RULES)
_ACTIONS, _UNUSED, _GRIP = 4, 2, 3
_ABSENT = -1e4


def candidates(state: Tensor) -> Tensor:
    """(trays, slots, columns), from the sets agent's observation."""
    rule, members = state[:, None, : len(RULES)], state[:, len(RULES) :]
    members = members.reshape(len(state), 2, -1, len(MEMBER))
    # Each member's rank in its own set, from the left and from the smallest.
    keys = members[..., [_X, _AREA]]
    ranks = ((keys[:, :, None] < keys[:, :, :, None]) * members[:, :, None, :, :1]).sum(dim=3)
    objects, zones = torch.cat([members, ranks], dim=3).unbind(dim=1)
    held = (objects * objects[..., _HELD, None]).sum(dim=1, keepdim=True)
    holding = held[..., _HELD, None]
    them = torch.where(holding > 0, zones, objects)
    colors = (them - held)[..., _RED : _RED + 3].abs() * holding
    apart = (them[..., -2:, None] - held[..., None, -2:]).abs().flatten(2)
    to_do = objects[..., _WANTED, None].mean(dim=1, keepdim=True)
    columns = [them[..., [_X, _Y, _PRESENT]], to_do, them[..., _WANTED, None], holding]
    columns += [colors, apart / (1 + apart), rule]
    return torch.cat([column.expand(*them.shape[:2], -1) for column in columns], dim=2)


class SetActor(nn.Module):
    """A mixture with one squashed Gaussian at each candidate."""

    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        self.heads = Heads(1, _TRAIT_COUNT, 1 + 2 * _ACTIONS, settings, last_gain=0.01)
        self.reach: Tensor
        self.spread: Tensor
        self.register_buffer("reach", torch.tensor([0.02, 0.02, 1, 1]), persistent=False)
        self.register_buffer("spread", torch.tensor([-3.0, -3, 0, 0]), persistent=False)

    def _mixture(self, them: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Each candidate's log weight, and its mean and log standard deviation before the tanh."""
        outputs = self.heads.forward(them[..., _TRAITS].flatten(0, 1)).view(*them.shape[:2], -1)
        score, shift, log_std = torch.split(outputs, [1, _ACTIONS, _ACTIONS], dim=2)
        place = nn.functional.pad(them[..., _PLACE].clamp(-0.999, 0.999).atanh(), (0, 2))
        log_weight = score[..., 0].masked_fill(them[..., _THERE] == 0, _ABSENT).log_softmax(dim=1)
        return log_weight, place + self.reach * shift, (log_std + self.spread).clamp(*LOG_STD_RANGE)

    def forward(
        self, them: Tensor, features: Tensor | None, noise: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The likeliest candidate's Gaussian, or one drawn by the noise of the unused z axis."""
        log_weight, mean, log_std = self._mixture(them)
        chosen = _drawn(log_weight, noise)
        return mean[chosen], log_std[chosen]

    def sample(self, them: Tensor, features: Tensor | None, noise: Tensor) -> tuple[Tensor, Tensor]:
        log_weight, mean, log_std = self._mixture(them)
        chosen = _drawn(log_weight, noise)
        action, log_prob = squashed(mean[chosen], log_std[chosen], noise)
        return action, log_prob + log_weight[chosen]

    def assess(
        self, them: Tensor, features: Tensor | None, noise: Tensor, value_of: Valuer
    ) -> tuple[Tensor, Tensor]:
        """Exact over the candidates, since a draw among them has no gradient."""
        log_weight, mean, log_std = self._mixture(them)
        action, log_prob = squashed(mean, log_std, noise[:, None])
        weight = log_weight.exp()
        return (weight * value_of(action)).sum(1), (weight * (log_prob + log_weight)).sum(1)


def _drawn(log_weight: Tensor, noise: Tensor | None) -> tuple[Tensor, Tensor]:
    rows = torch.arange(len(log_weight), device=log_weight.device)
    if noise is None:
        return rows, log_weight.argmax(dim=1)
    uniform = torch.special.ndtr(noise[:, _UNUSED, None]).clamp(1e-6, 1 - 1e-5)
    return rows, (log_weight.exp().cumsum(dim=1)[:, :-1] < uniform).sum(dim=1)


class SetCritics(nn.Module):
    """They value an action by the candidate nearest to it, and by how far off that it is."""

    def __init__(self, settings: NetworkSettings, count: int) -> None:
        super().__init__()
        self.heads = Heads(count, _TRAIT_COUNT + 5, 1, settings, last_gain=1.0)

    def forward(self, them: Tensor, features: Tensor | None, action: Tensor) -> Tensor:
        """(count, trays), or (count, trays, tries) for several actions on each tray."""
        tries = action.reshape(len(them), -1, _ACTIONS)
        with torch.no_grad():
            far = (tries[:, :, None, :2] - them[:, None, :, _PLACE]).square().sum(dim=3)
            nearest = (far + _ABSENT * (them[:, None, :, _THERE] - 1)).argmin(dim=2, keepdim=True)
        near = them.take_along_dim(nearest, dim=1)
        off = tries[..., :2] - near[..., _PLACE]
        closeness = (-8 * (off.square().sum(dim=2, keepdim=True) + 1e-8).sqrt()).exp()
        columns = near[..., _TO_DO], near[..., _TRAITS], off, 2 * closeness, tries[..., _GRIP:]
        values = self.heads.forward(torch.cat(columns, dim=2).flatten(0, 1))
        return values.reshape(-1, *action.shape[:-1])


class SetNetwork(nn.Module):
    """What `PolicyNetwork` is to the other agents."""

    encoder, feature_size = None, 0

    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        self._settings, self.actor = settings, SetActor(settings)

    def critics(self, count: int) -> SetCritics:
        return SetCritics(self._settings, count)

    def vector(self, observation: Tensors) -> Tensor:
        return candidates(observation["state"])

    def forward(self, observation: Tensors, noise: Floats | None = None) -> tuple[Tensor, Tensor]:
        drawn = None if noise is None else torch.as_tensor(noise, device=self.actor.heads.device)
        return self.actor.forward(self.vector(observation), None, drawn)
