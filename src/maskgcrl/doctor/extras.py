"""The optional packages. Their absence is a note: a check that needs one fails by itself."""

import ctypes
from pathlib import Path
from typing import Literal

from maskgcrl.core.errors import UserError, require
from maskgcrl.doctor.findings import DoctorSettings, Finding, Findings


def _extra(module: str, extra: str, purpose: str) -> Finding:
    try:
        version = getattr(require(module, extra), "__version__", "")
    except UserError as error:
        return Finding("note", f"Needed only for {purpose}. {error}")
    return Finding("ok", f"{module} {version}".strip() + " imports.")


def check_franka(_: DoctorSettings) -> Findings:
    yield _extra("franky", "franka", "a real Franka")


def check_ur(_: DoctorSettings) -> Findings:
    yield _extra("rtde_control", "ur", "a real UR")


def check_realsense(_: DoctorSettings) -> Findings:
    yield _extra("pyrealsense2", "realsense", "a RealSense camera")
    try:
        ctypes.CDLL("libusb-1.0.so.0")
    except OSError:
        yield Finding("note", "pyrealsense2 needs libusb. Run: sudo apt install libusb-1.0-0")
    else:
        yield Finding("ok", "libusb-1.0 loads.")


def check_models(settings: DoctorSettings) -> Findings:
    yield model_finding(settings.clip_model, "fail" if settings.wants_model else "note")


def model_finding(name: str, if_absent: Literal["note", "fail"]) -> Finding:
    """The runner turns the model hub off, so that only the cache and folders are read."""
    if (
        library := _extra("transformers", "models", "the clip goal and the open-vocab detector")
    ).status != "ok":
        return library._replace(status=if_absent)

    from maskgcrl.perception.text import embed

    is_folder = Path(name).is_dir()
    try:
        embed(name, ("a photo of an apple",))
    except ValueError as error:
        if is_folder or "Cannot load" not in str(error):
            reason = str(error).splitlines()[0].rstrip(" :.")
            return Finding(if_absent, f"{reason}. Give a whole CLIP or OWL-ViT model.")
        return Finding(
            if_absent,
            f"The clip goal's model {name} is neither a folder nor in the local cache. Train with "
            "that goal once while online, or give the model's folder as --clip-model.",
        )
    return Finding("ok", f"{name} loads from {'its folder' if is_folder else 'the local cache'}.")
