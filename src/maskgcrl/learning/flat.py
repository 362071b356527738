"""Parameters as one flat tensor, so that Adam, averaging and clipping are a few operations each.

With small networks the cost of an update is the number of operations, not their size.
"""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from maskgcrl.learning.compute import Compiler, skip_compilation

_BETA1, _BETA2, _EPSILON = 0.9, 0.999, 1e-8


def flatten(parameters: Iterable[Tensor]) -> Tensor:
    """One tensor that the parameters are, from now on, views of."""
    parameters = list(parameters)
    flat = torch.cat([parameter.detach().flatten() for parameter in parameters])
    bind_parameters(parameters, flat)
    return flat


def bind_parameters(parameters: Iterable[Tensor], flat: Tensor) -> None:
    """Make `parameters` consecutive views of `flat`, from its start."""
    offset = 0
    for parameter in parameters:
        parameter.data = flat[offset : offset + parameter.numel()].view_as(parameter)
        offset += parameter.numel()


def compute_bias_correction(step: int) -> tuple[float, float]:
    """The scale and the offset of Adam's denominator at `step`, counted from 1.

    m̂ / (√v̂ + ε) = m / (scale·√v + offset).
    """
    mean_correction = 1 - _BETA1**step
    return mean_correction / (1 - _BETA2**step) ** 0.5, mean_correction * _EPSILON


class FlatAdam:
    """Its steps take `compute_bias_correction` as tensors, so that a CUDA graph can replay them."""

    def __init__(
        self,
        parameters: Iterable[Tensor],
        learning_rate: float,
        gradient_norm: float = 0,
        weight_limit: float = 0,
        compiler: Compiler = skip_compilation,
    ) -> None:
        """Gradients are clipped to `gradient_norm` and weights to ±`weight_limit`, unless 0."""
        self._parameters = list(parameters)
        self._learning_rate = learning_rate
        self._gradient_norm = gradient_norm
        self._weight_limit = weight_limit
        self.weights = flatten(self._parameters)
        self.mean = torch.zeros_like(self.weights)
        self.square = torch.zeros_like(self.weights)
        self.apply_gradients = compiler(self._apply_gradients)

    def minimise(
        self, output: Tensor, correction: Sequence[Tensor], output_gradient: Tensor | None = None
    ) -> None:
        """`output` is the loss, unless `output_gradient` gives the loss's gradient at `output`.

        A parameter that `output` does not depend on has a zero gradient.
        """
        gradients = torch.autograd.grad(
            output, self._parameters, output_gradient, materialize_grads=True
        )
        self.apply_gradients(gradients, correction)

    def _apply_gradients(self, gradients: Sequence[Tensor], correction: Sequence[Tensor]) -> None:
        gradient = torch.cat([part.reshape(-1) for part in gradients])
        if self._gradient_norm:
            gradient *= (self._gradient_norm / gradient.norm()).clamp_(max=1)
        self.mean.lerp_(gradient, 1 - _BETA1)
        self.square.lerp_(gradient.square_(), 1 - _BETA2)
        scale, offset = correction
        denominator = self.square.sqrt().mul_(scale).add_(offset)
        self.weights.addcdiv_(self.mean, denominator, value=-self._learning_rate)
        if self._weight_limit:
            self.weights.clamp_(-self._weight_limit, self._weight_limit)
