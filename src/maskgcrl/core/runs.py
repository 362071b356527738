"""Claiming a run folder: never an existing one, unless to resume it."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from maskgcrl.core.errors import UserError
from maskgcrl.core.schema import read_yaml

SETTINGS_FILE = "settings.yaml"
EPISODES_FILE = "episodes.csv"
RESULTS_FILE, ANIMATION_FILE, CURVE_FILE = "results.json", "animation.gif", "curve.png"
CHECKPOINT_FILE = Path("checkpoint", "learner.safetensors")


def default_folder(task: str) -> Path:
    return Path("runs", f"{task}-{datetime.now():%Y%m%d-%H%M%S}").absolute()


def read_settings(path: Path) -> dict[str, Any]:
    """A settings file. That of a version 1 run does not name its action space, which is joints."""
    values = read_yaml(path)
    is_run_settings = path.name == SETTINGS_FILE and path.with_name(EPISODES_FILE).exists()
    return {"action": "joints", **values} if is_run_settings and "robot" in values else values


def check_folder(folder: Path, resume: bool) -> None:
    resumable = (folder / CHECKPOINT_FILE).is_file()
    if resume and not resumable:
        raise UserError(f"{folder} holds no run to resume. Start one, in a new folder.")
    if not resume and folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        way = "Resume it, or choose another" if resumable else "Choose another folder"
        raise UserError(f"{folder} exists, and is never overwritten. {way}.")


def refuse_changes(stored: Mapping[str, Any], given: Mapping[str, Any], whose: str) -> None:
    """Refuse each value in `given` that differs from the one in `stored`."""
    changed = [
        f"{key} {value}, not {given[key]}"
        for key, value in stored.items()
        if given.get(key, value) != value
    ]
    if changed:
        raise UserError(
            f"{whose} was trained with {'; '.join(changed)}. "
            "Use its settings, or train anew with yours."
        )
