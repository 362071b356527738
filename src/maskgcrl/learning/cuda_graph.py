"""Runs a function of host arrays on a device, on a GPU as a replayed CUDA graph.

An update is hundreds of short kernels, and launching each from Python takes longer than running it.
"""

import gc
from collections import deque
from collections.abc import Callable, Hashable, Mapping
from typing import Any

import numpy as np
import torch

from maskgcrl.core.arrays import Array
from maskgcrl.learning.networks import Tensors

DeviceFunction = Callable[[Tensors, Any], Tensors]
"""Maps named inputs and a hashable `variant`, which selects branches, to named outputs."""

# Compilation, cuDNN's algorithm search and workspace allocation cannot be captured.
_WARMUP_CALLS = 2
# One launch runs while the next is queued. More would only let the host run ahead of the updates.
_MAX_PENDING_LAUNCHES = 2
_ALIGNMENT_BYTES = 16


class EagerRunner:
    """Calls `function` with `arrays` copied to `device`, together with the `resident` tensors."""

    def __init__(self, function: DeviceFunction, device: torch.device) -> None:
        self._function = function
        self._device = device

    def run(self, arrays: Mapping[str, Array], resident: Tensors, variant: Hashable) -> Tensors:
        inputs = {key: torch.from_numpy(array).to(self._device) for key, array in arrays.items()}
        return self._function(inputs | resident, variant)


class GraphRunner(EagerRunner):
    """Captures one graph for each variant, input shapes and set of resident tensors.

    `function` must not synchronize with the host. `run` only queues work on the current stream,
    and the next call with the same signature overwrites its outputs.
    """

    def __init__(self, function: DeviceFunction, device: torch.device) -> None:
        super().__init__(function, device)
        # cuBLAS has one workspace for each stream, which concurrent graphs must not share.
        self._capture_stream = torch.cuda.Stream(device)  # type: ignore[no-untyped-call]
        self._calls: dict[Hashable, _CapturedCall] = {}
        self._pending_launches: deque[torch.cuda.Event] = deque()

    def run(self, arrays: Mapping[str, Array], resident: Tensors, variant: Hashable) -> Tensors:
        shapes = tuple((array.shape, array.dtype) for array in arrays.values())
        signature = variant, shapes, tuple(tensor.data_ptr() for tensor in resident.values())
        if signature not in self._calls:
            self._calls[signature] = _CapturedCall(arrays, resident, self._device)
        if len(self._pending_launches) == _MAX_PENDING_LAUNCHES:
            self._pending_launches.popleft().synchronize()
        call = self._calls[signature]
        call.upload_inputs(arrays)
        outputs = call.launch(self._function, variant, self._capture_stream)
        self._pending_launches.append(torch.cuda.current_stream(self._device).record_event())
        return outputs


class _CapturedCall:
    """A graph and its inputs, which are views of one buffer so that one copy fills them all."""

    def __init__(
        self, arrays: Mapping[str, Array], resident: Tensors, device: torch.device
    ) -> None:
        self._byte_ranges: dict[str, slice] = {}
        offset = 0
        for key, array in arrays.items():
            self._byte_ranges[key] = slice(offset, offset + array.nbytes)
            offset += array.nbytes + -array.nbytes % _ALIGNMENT_BYTES
        self._buffer = torch.empty(offset, dtype=torch.uint8, device=device)
        self._inputs = dict(resident)
        for key, array in arrays.items():
            dtype = torch.from_numpy(np.empty(0, array.dtype)).dtype
            self._inputs[key] = self._buffer[self._byte_ranges[key]].view(dtype).view(array.shape)
        self._graph = torch.cuda.CUDAGraph()
        self._outputs: Tensors = {}
        self._call_count = 0

    def upload_inputs(self, arrays: Mapping[str, Array]) -> None:
        staging = torch.empty(len(self._buffer), dtype=torch.uint8, pin_memory=True)
        staging_bytes = staging.numpy()
        for key, array in arrays.items():
            staging_bytes[self._byte_ranges[key]].view(array.dtype)[:] = array.reshape(-1)
        self._buffer.copy_(staging, non_blocking=True)

    def launch(
        self, function: DeviceFunction, variant: Hashable, capture_stream: torch.cuda.Stream
    ) -> Tensors:
        self._call_count += 1
        if self._call_count <= _WARMUP_CALLS:
            capture_stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(capture_stream):
                outputs = function(self._inputs, variant)
            torch.cuda.current_stream().wait_stream(capture_stream)
            return outputs
        if self._call_count == _WARMUP_CALLS + 1:
            # Collecting another graph in the middle of a capture would invalidate the capture.
            gc.collect()
            with torch.cuda.graph(self._graph, stream=capture_stream):
                self._outputs = function(self._inputs, variant)
        self._graph.replay()
        return self._outputs
