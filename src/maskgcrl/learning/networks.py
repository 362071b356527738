"""The actor and the critics."""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn

from maskgcrl.core.arrays import Floats
from maskgcrl.core.observations import Layout
from maskgcrl.learning.encoders import DESIGNS, Encoder, pixels
from maskgcrl.learning.settings import NetworkSettings

LOG_STD_RANGE = -10.0, 2.0
VECTOR_KEYS = ("state", "geometry")
Tensors = dict[str, Tensor]
Valuer = Callable[[Tensor], Tensor]
"""The critics' value of actions."""


def squashed(mean: Tensor, log_std: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
    """The action for this standard normal noise, and its log probability."""
    action = torch.addcmul(mean, log_std.exp(), noise).tanh()
    squash = (1.000001 - action * action).log()
    constant = noise.shape[-1] * math.log(2 * math.pi) / 2
    return action, -constant - torch.addcmul(log_std + squash, noise, noise, value=0.5).sum(-1)


class Heads(nn.Module):
    """`count` perceptrons with two hidden layers, which run as one batched product."""

    def __init__(
        self, count: int, inputs: int, outputs: int, settings: NetworkSettings, last_gain: float
    ) -> None:
        super().__init__()
        self._count, self._width = count, (settings.width,)
        sizes = inputs, settings.width, settings.width, outputs
        self._layers: list[list[Tensor]] = []
        for layer, gain in enumerate((math.sqrt(2), math.sqrt(2), last_gain)):
            weight = torch.empty(count, sizes[layer], sizes[layer + 1])
            for matrix in weight:
                nn.init.orthogonal_(matrix, gain)
            bias = torch.zeros(count, 1, sizes[layer + 1])
            tensors = {"weight": weight, "bias": bias}
            if settings.norm_gain and layer < 2:
                tensors |= {"norm_gain": torch.ones_like(bias), "norm_bias": bias.clone()}
            self._layers.append([nn.Parameter(tensor) for tensor in tensors.values()])
            for name, parameter in zip(tensors, self._layers[-1], strict=True):
                setattr(self, f"{name}{layer}", parameter)

    @property
    def device(self) -> torch.device:
        return self._layers[0][0].device

    def level(self, output: float) -> None:
        """Give nearly this output for every input."""
        weight, bias = self._layers[2]
        weight.data.mul_(0.01)
        bias.data.fill_(output)

    def forward(self, inputs: Tensor) -> Tensor:
        """(batch, inputs) to (count, batch, outputs). The output layer computes in float32."""
        x = inputs.expand(self._count, -1, -1)
        for weight, bias, *norm in self._layers[:2]:
            x = torch.layer_norm(torch.baddbmm(bias, x, weight), self._width)
            x = (torch.addcmul(norm[1], x, norm[0]) if norm else x).relu_()
        weight, bias = self._layers[2]
        if not torch.is_autocast_enabled(x.device.type):
            return torch.baddbmm(bias, x, weight)
        # bfloat16 would round a value near -100 to a multiple of 0.5, half of a step's reward.
        with torch.autocast(x.device.type, enabled=False):
            return torch.baddbmm(bias, x.float(), weight)


class Reader(nn.Module):
    """Joins an observation's vector with its own projection of the convolutions' features."""

    def __init__(
        self, layouts: dict[str, Layout], features: int, settings: NetworkSettings
    ) -> None:
        super().__init__()
        self.size = sum(layouts[key].shape[0] for key in VECTOR_KEYS if key in layouts)
        if features:
            linear = nn.Linear(features, settings.latent)
            nn.init.orthogonal_(linear.weight)
            self.projection = nn.Sequential(linear, nn.LayerNorm(settings.latent), nn.Tanh())
            self.size += settings.latent

    def join(self, vector: Tensor, features: Tensor | None) -> Tensor:
        return vector if features is None else torch.cat([vector, self.projection(features)], dim=1)


class Actor(nn.Module):
    def __init__(
        self, layouts: dict[str, Layout], features: int, actions: int, settings: NetworkSettings
    ) -> None:
        super().__init__()
        self.reader = Reader(layouts, features, settings)
        self.heads = Heads(1, self.reader.size, 2 * actions, settings, last_gain=0.01)

    def forward(self, vector: Tensor, features: Tensor | None) -> tuple[Tensor, Tensor]:
        """The mean and the log standard deviation of the action before its tanh."""
        mean, log_std = self.heads.forward(self.reader.join(vector, features))[0].chunk(2, dim=1)
        return mean, log_std.clamp(*LOG_STD_RANGE)

    def sample(
        self, vector: Tensor, features: Tensor | None, noise: Tensor
    ) -> tuple[Tensor, Tensor]:
        return squashed(*self.forward(vector, features), noise)

    def assess(
        self, vector: Tensor, features: Tensor | None, noise: Tensor, value_of: Valuer
    ) -> tuple[Tensor, Tensor]:
        """Estimates of the mean value and log probability of its actions, with their gradients."""
        action, log_prob = self.sample(vector, features, noise)
        return value_of(action), log_prob


class Critics(nn.Module):
    def __init__(
        self,
        layouts: dict[str, Layout],
        features: int,
        actions: int,
        settings: NetworkSettings,
        count: int,
    ) -> None:
        super().__init__()
        self.reader = Reader(layouts, features, settings)
        self.heads = Heads(count, self.reader.size + actions, 1, settings, last_gain=1.0)

    def forward(self, vector: Tensor, features: Tensor | None, action: Tensor) -> Tensor:
        """Each critic's value, (count, batch)."""
        inputs = torch.cat([self.reader.join(vector, features), action], dim=1)
        return self.heads.forward(inputs).squeeze(2)


class PolicyNetwork(nn.Module):
    """All that acting needs: the convolutions, if the agent sees pixels, and the actor."""

    def __init__(self, layouts: dict[str, Layout], actions: int, settings: NetworkSettings) -> None:
        super().__init__()
        self._layouts, self._actions, self._settings = layouts, actions, settings
        self._gain = settings.input_gain
        self.encoder = Encoder(DESIGNS[settings.encoder], layouts) if "image" in layouts else None
        self.feature_size = self.encoder.size if self.encoder else 0
        self.actor = Actor(layouts, self.feature_size, actions, settings)

    def critics(self, count: int) -> Critics:
        """New ones, which take what the actor takes."""
        return Critics(self._layouts, self.feature_size, self._actions, self._settings, count)

    def vector(self, observation: Tensors) -> Tensor:
        if "geometry" not in observation:
            return observation["state"]
        return torch.cat([observation["state"], self._gain * observation["geometry"]], dim=1)

    def forward(self, observation: Tensors, noise: Floats | None = None) -> tuple[Tensor, Tensor]:
        """The Gaussian to act by. Only an actor that has several needs the action's `noise`."""
        features = self.encoder(pixels(observation)) if self.encoder else None
        return self.actor.forward(self.vector(observation), features)
