"""Loading pretrained models, by name or from a folder."""

from typing import Any

import torch
from safetensors import SafetensorError

from maskgcrl.core.errors import UserError, require


def pretrained(kind: str, name: str, setting: str, **options: Any) -> Any:
    """`transformers.<kind>.from_pretrained`. `setting` is where the user gave the name."""
    transformers = require("transformers", "models")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()

    def load(local_files_only: bool) -> Any:
        loaded = getattr(transformers, kind).from_pretrained(
            name, local_files_only=local_files_only, **options
        )
        # Given a model's configuration alone, transformers makes a tokenizer that knows no word.
        if kind == "AutoTokenizer" and len(loaded) <= len(loaded.all_special_tokens):
            raise OSError("its tokenizer's files are missing.")
        return loaded

    try:
        try:
            # A robot's network often has no way out, and asking the hub first would stall.
            return load(local_files_only=True)
        except (OSError, ValueError):
            return load(local_files_only=False)
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise UserError(
            f"Cannot load the model {name}: {error}\nWithout a connection to huggingface.co, "
            f"copy the model's folder to this computer and give its path as {setting}."
        ) from None


def placement(device: str) -> tuple[torch.device, torch.dtype]:
    """Where `auto`, `cpu` or `cuda` is, and bfloat16 if that processor does not emulate it."""
    if device == "cuda" and not torch.cuda.is_available():
        raise UserError("The detector's device is cuda, but this torch finds no GPU.")
    on_gpu = device != "cpu" and torch.cuda.is_available()
    if on_gpu:
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.device("cuda" if on_gpu else "cpu"), torch.bfloat16 if native else torch.float32
