"""Runs each check in a process of its own, because a native library can crash or hang in import."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from importlib import import_module

from maskgcrl.core.errors import UserError
from maskgcrl.doctor.findings import DoctorSettings, Finding, Findings

PATIENCE_S = 120.0
_REINSTALL = "Reinstall the package at fault, or run `pip check` for versions that conflict."
_CHOOSE_RMW = "Install the RMW that RMW_IMPLEMENTATION names, or unset that variable."
_EXTRAS = ("franka", "ur", "realsense", "models")
_MODULES = {
    **{"ros": "middleware", "torch": "software", "mujoco": "software"},
    **dict.fromkeys(_EXTRAS, "extras"),
    **{"rig": "files", "policy": "files", "camera": "devices", "robot": "devices"},
}
"""The module of this package that has each subject's `check_` function."""


def examine(settings: DoctorSettings) -> Iterator[tuple[str, Finding]]:
    """Each finding with its subject. Files and devices are looked at only if they are named."""
    named = {"rig": settings.rig, "policy": settings.policy, "camera": settings.camera}
    named["robot"] = settings.robot or settings.robot_ip or settings.namespace
    for subject in _MODULES:
        if named.get(subject, True):
            for finding in check_apart(subject, settings):
                yield subject, finding


def check_apart(subject: str, settings: DoctorSettings, patience_s: float = PATIENCE_S) -> Findings:
    command = [sys.executable, "-P", "-m", __name__, subject, json.dumps(settings.given())]
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "OPENBLAS_NUM_THREADS": "1"}
    try:
        child = subprocess.run(
            command, env=environment, input=b"", capture_output=True, timeout=patience_s
        )
    except subprocess.TimeoutExpired as late:
        output, trouble = late.stdout or b"", f"did not end within {patience_s:g} s"
        errors = ""
    else:
        output, code = child.stdout, child.returncode
        errors = child.stderr.decode(errors="replace").strip()
        last_words = errors.rpartition("\n")[2]
        cause = signal.strsignal(-code) if code < 0 else last_words or f"code {code}"
        trouble = f"crashed ({cause})" if code else ""
    # A library may print before the child has set its standard output aside.
    yield from (Finding(*json.loads(x)) for x in output.splitlines() if x.startswith(b'["'))
    if trouble:
        optional = subject in _EXTRAS and not (subject == "models" and settings.wants_model)
        # ROS ends the process if it cannot load the RMW that was chosen.
        mend = _CHOOSE_RMW if "RMW implementation" in errors else _REINSTALL
        yield Finding("note" if optional else "fail", f"The check {trouble}. {mend}")


def check(subject: str, settings: DoctorSettings) -> Findings:
    module = import_module(f"{__package__}.{_MODULES[subject]}")
    try:
        yield from getattr(module, f"check_{subject}")(settings)
    except UserError as error:
        yield Finding("fail", str(error))


def _serve(subject: str, given: str) -> None:
    with os.fdopen(os.dup(1), "w") as answers:
        os.dup2(2, 1)
        for finding in check(subject, DoctorSettings.parse(json.loads(given))):
            print(f"\n{json.dumps(finding)}", file=answers, flush=True)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
