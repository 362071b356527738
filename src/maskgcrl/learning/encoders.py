"""Convolutions over an observation's pixels."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from maskgcrl.core.errors import UserError
from maskgcrl.core.observations import Layout

PIXEL_KEYS = ("image", "target_image")
# A processor convolves a few images at a time, so that each layer finds its input in the cache.
_CHUNK_VALUES = 1_500_000


@dataclass(frozen=True)
class Design:
    layers: tuple[tuple[int, int, int], ...]
    """Channels, kernel size and stride of each unpadded convolution."""
    normalised: bool


DESIGNS = {
    "paper": Design(((32, 5, 2), (32, 5, 2), (64, 3, 2), (64, 3, 2)), normalised=True),
    "nature": Design(((32, 8, 4), (64, 4, 2), (64, 3, 1)), normalised=False),
    "small": Design(((16, 2, 2), (16, 3, 2)), normalised=False),
}


class ChannelNorm(nn.LayerNorm):
    """LayerNorm over each pixel's channels."""

    def forward(self, input: Tensor) -> Tensor:
        weight, bias = self.weight.to(input.dtype), self.bias.to(input.dtype)
        with torch.autocast(input.device.type, enabled=False):
            last = functional.layer_norm(input.permute(0, 2, 3, 1), weight.shape, weight, bias)
        return last.permute(0, 3, 1, 2)


class Encoder(nn.Module):
    """Maps `pixels(observation)` to (batch, size) features."""

    def __init__(self, design: Design, layouts: dict[str, Layout]) -> None:
        super().__init__()
        channels = sum(layouts[key].shape[0] for key in PIXEL_KEYS if key in layouts)
        _, height, width = layouts["image"].shape
        self.layers = nn.Sequential()
        for depth, (outputs, kernel, stride) in enumerate(design.layers, start=1):
            convolution = nn.Conv2d(channels, outputs, kernel, stride)
            nn.init.orthogonal_(convolution.weight, 2**0.5)
            self.layers.append(convolution)
            if depth < len(design.layers):
                self.layers.extend([ChannelNorm(outputs)] if design.normalised else [])
                self.layers.append(nn.LeakyReLU(inplace=True))
            channels = outputs
            height, width = (height - kernel) // stride + 1, (width - kernel) // stride + 1
        if min(height, width) < 1:
            raise UserError(
                f"Images of {layouts['image'].shape[1:]} are too small for this encoder."
            )
        self.size = channels * height * width

    def forward(self, images: Tensor) -> Tensor:
        rows = len(images) if images.is_cuda else max(_CHUNK_VALUES // images[0].numel(), 1)
        chunks = [self._features(chunk) for chunk in torch.split(images, rows)]
        return chunks[0] if len(chunks) == 1 else torch.cat(chunks)

    def _features(self, images: Tensor) -> Tensor:
        dtype = torch.bfloat16 if torch.is_autocast_enabled(images.device.type) else torch.float32
        # Convolutions are several times faster with each pixel's channels side by side.
        scaled = images.to(dtype, memory_format=torch.channels_last).sub_(127.5).mul_(1 / 255)
        features: Tensor = self.layers(scaled)
        return features.permute(0, 2, 3, 1).flatten(1)


def pixels(observation: dict[str, Tensor]) -> Tensor:
    """The observation's images as one (batch, channels, H, W) tensor of bytes."""
    images = [observation[key] for key in PIXEL_KEYS if key in observation]
    return images[0] if len(images) == 1 else torch.cat(images, dim=1)
