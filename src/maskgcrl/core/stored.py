"""Safetensors files with a versioned JSON header: the form of policies and checkpoints."""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save

from maskgcrl.core.arrays import Array
from maskgcrl.core.errors import UserError
from maskgcrl.core.files import expanded, replacing
from maskgcrl.core.schema import CONFIG

FORMAT_VERSION = 2
READABLE_VERSIONS = range(1, FORMAT_VERSION + 1)
POLICY_FILE = "policy.safetensors"
SERVO = Path("servo")
"""Stands for the controller that has learned nothing, wherever a policy is asked for."""


def write(path: Path, kind: str, header: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    fields = {"kind": kind, "format_version": FORMAT_VERSION, **header}
    text = json.dumps(fields | {"tensors_crc32": _compute_checksum(arrays)})
    metadata = {"maskgcrl": text, "crc32": str(zlib.crc32(text.encode()))}
    with replacing(path) as partial:
        partial.write_bytes(save(dict(arrays), metadata=metadata))


def read_header(path: Path, kind: str) -> dict[str, Any]:
    """Version 1 has no checksums. The records that parse a header migrate its other changes."""
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
        header = json.loads(text := metadata.get("maskgcrl", "{}"))
    except (OSError, SafetensorError, ValueError) as error:
        raise UserError(f"Cannot read the {kind} file {path}: {error}") from None
    if header.get("kind") != kind:
        raise UserError(f"{path} is not a maskgcrl {kind} file.")
    if (version := header.get("format_version")) not in READABLE_VERSIONS:
        raise UserError(
            f"{path} has format version {version}, and this maskgcrl reads versions up to "
            f"{FORMAT_VERSION}. Upgrade maskgcrl."
        )
    if version > 1 and metadata.get("crc32") != str(zlib.crc32(text.encode())):
        raise UserError(f"{path} is damaged: its header does not match its checksum.")
    return dict(header)


def read(path: Path, kind: str) -> tuple[dict[str, Any], dict[str, Array]]:
    header, arrays = read_header(path, kind), load_file(path)
    if header["format_version"] > 1 and header["tensors_crc32"] != _compute_checksum(arrays):
        raise UserError(f"{path} is damaged: its tensors do not match their checksum.")
    return header, arrays


def _compute_checksum(arrays: Mapping[str, Array]) -> int:
    checksum = 0
    for name, array in sorted(arrays.items()):
        checksum = zlib.crc32(f"{name} {array.dtype} {array.shape}".encode(), checksum)
        checksum = zlib.crc32(np.ravel(array).data, checksum)
    return checksum


def shipped_policies() -> dict[str, Path]:
    return {path.stem: path for path in sorted((CONFIG / "policies").glob("*.safetensors"))}


def located_policy(policy: Path) -> Path:
    """The absolute path. A shipped policy's name means that policy, unless such a path exists."""
    if policy == SERVO and not policy.exists():
        return SERVO
    if not policy.exists() and (shipped := shipped_policies().get(str(policy))):
        return shipped
    return expanded(policy).absolute()


def policy_path(policy: Path) -> Path:
    """The file that a user means by a policy file, a run folder or a shipped policy's name."""
    policy = located_policy(policy)
    if policy == SERVO:
        raise UserError("servo has no weights, so it can be run but not trained. Give a policy.")
    path = policy / POLICY_FILE if policy.is_dir() else policy
    if not path.is_file():
        raise UserError(
            f"There is no policy at {path}. Give a policy file, a run folder or a shipped policy: "
            f"{', '.join(shipped_policies())} or {SERVO}."
        )
    return path
