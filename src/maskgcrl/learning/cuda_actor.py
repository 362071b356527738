"""Action sampling on a GPU, concurrently with the updates."""

import numpy as np
import torch

from maskgcrl.core.arrays import Floats, Observation
from maskgcrl.learning.cuda_graph import GraphRunner
from maskgcrl.learning.networks import PolicyNetwork, Tensors, squashed


class CudaActor:
    """Runs `network` on a high-priority stream, so that an action never waits for an update.

    It reads the weights while queued updates write them. An action therefore comes from weights
    that are up to two updates old, and possibly from two successive versions.
    """

    def __init__(self, network: PolicyNetwork, device: torch.device) -> None:
        self._network = network
        self._stream = torch.cuda.Stream(device, priority=-1)  # type: ignore[no-untyped-call]
        self._stream.wait_stream(torch.cuda.current_stream(device))
        self._runner = GraphRunner(self._compute_action, device)

    def sample_action(self, observation: Observation, noise: Floats) -> Floats:
        """Actions in ±1, (robots, axes), for standard normal `noise` of the same shape."""
        arrays = observation | {"noise": noise.astype(np.float32)}
        with torch.cuda.stream(self._stream):
            return self._runner.run(arrays, {}, None)["action"].cpu().numpy()

    def _compute_action(self, inputs: Tensors, _variant: None) -> Tensors:
        with torch.no_grad():
            return {"action": squashed(*self._network.forward(inputs), inputs["noise"])[0]}
