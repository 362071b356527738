"""Linear layers in 8-bit integers, which halve a transformer's time on an x86 without bfloat16."""

import torch
from torch import Tensor, nn

_ZERO = 128
_TOP_WEIGHT = 63
"""AVX2 adds two products in 16 bits, which weights of a full 8 bits would overflow."""


class IntegerLinear(nn.Module):
    """Each token has a scale of its own, since a few of a vision transformer's dwarf the rest."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weight = layer.weight.detach()
        self._scales = weight.abs().amax(dim=1).clamp(min=1e-12) / _TOP_WEIGHT
        integers = (weight / self._scales[:, None]).round().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(integers, None)
        self._zeros, self._bias = torch.zeros(len(weight), dtype=torch.long), layer.bias.detach()

    def forward(self, tokens: Tensor) -> Tensor:
        step = tokens.abs().amax(dim=-1, keepdim=True).clamp_(min=1e-12) / (_ZERO - 1)
        integers = (tokens / step).add_(_ZERO + 0.5).to(torch.uint8)
        weights = self._packed, self._scales, self._zeros
        sums = torch.ops.onednn.qlinear_pointwise(
            integers, 1.0, _ZERO, *weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self._bias, sums, step, out=sums)


def suits(device: torch.device, dtype: torch.dtype) -> bool:
    is_x86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    return device.type == "cpu" and dtype == torch.float32 and is_x86


def convert(network: nn.Module) -> None:
    """Replace its linear layers."""
    for name, layer in list(network.named_modules()):
        if isinstance(layer, nn.Linear):
            network.set_submodule(name, IntegerLinear(layer))
