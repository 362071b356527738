"""Where updates run, in what precision, and whether they are compiled."""

import gc
import warnings
from collections.abc import Callable
from typing import Any, Protocol, TypeVar, cast

import psutil
import torch

from maskgcrl.core.errors import UserError
from maskgcrl.learning.settings import SacSettings

# Below this width, casting the weights costs more than the faster products save.
_BFLOAT16_WIDTH = 256
# A shorter run does not recover the time that compilation takes.
_MIN_COMPILED_UPDATES = 20_000
_Function = TypeVar("_Function", bound=Callable[..., Any])


class Compiler(Protocol):
    def __call__(self, function: _Function) -> _Function: ...


def choose_device(settings: SacSettings, sees_pixels: bool) -> torch.device:
    if settings.device == "cuda" and not torch.cuda.is_available():
        raise UserError("The device is cuda, but this torch finds no GPU. Choose cpu or auto.")
    requested = settings.device == "cuda" or (settings.device == "auto" and sees_pixels)
    return torch.device("cuda" if requested and torch.cuda.is_available() else "cpu")


def choose_dtype(
    settings: SacSettings, device: torch.device, width: int, sees_pixels: bool
) -> torch.dtype:
    if settings.precision != "auto":
        return torch.bfloat16 if settings.precision == "bfloat16" else torch.float32
    large = sees_pixels or width >= _BFLOAT16_WIDTH
    return torch.bfloat16 if large and _native_bfloat16(device) else torch.float32


def _native_bfloat16(device: torch.device) -> bool:
    """Other processors emulate it, more slowly than they compute float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


def choose_compiler(settings: SacSettings, device: torch.device, sees_pixels: bool) -> Compiler:
    """`compile_function` or `skip_compilation`, according to `settings.compilation`."""
    is_long_run = settings.steps * settings.updates_per_step >= _MIN_COMPILED_UPDATES
    is_worthwhile = device.type == "cuda" and sees_pixels and is_long_run
    if settings.compilation == "never" or (settings.compilation == "auto" and not is_worthwhile):
        return skip_compilation
    try:
        compile_function(lambda x: x + 1)(torch.zeros(2, device=device))
    except RuntimeError as error:
        reason = str(error).strip().partition("\n")[0]
        message = f"torch.compile needs a C++ compiler and Python's headers, and failed: {reason}"
        if settings.compilation == "always":
            raise UserError(f"{message}\nInstall them, or set compilation to never.") from None
        print(f"{message}\nUpdates run uncompiled, which is slower.", flush=True)
        return skip_compilation
    return compile_function


def compile_function(function: _Function) -> _Function:
    # Output layers are in full float32 on purpose.
    warnings.filterwarnings("ignore", "TensorFloat32 tensor cores")
    return cast(_Function, torch.compile(function, dynamic=False))


def skip_compilation(function: _Function) -> _Function:
    return function


def get_free_bytes(device: torch.device) -> int:
    """The memory that new tensors on `device` can take."""
    if device.type != "cuda":
        return int(psutil.virtual_memory().available)
    # An earlier run in this process may have left its replay in torch's cache.
    gc.collect()
    torch.cuda.empty_cache()
    return torch.cuda.mem_get_info(device)[0]


def use_threads(threads: int) -> None:
    torch.set_num_threads(threads or min(psutil.cpu_count(logical=False) or 1, _allowed_cores()))
    # Adam's averages of dead units decay into denormal numbers, which are very slow.
    torch.set_flush_denormal(True)


def _allowed_cores() -> int:
    return len(psutil.Process().cpu_affinity() or [0])
