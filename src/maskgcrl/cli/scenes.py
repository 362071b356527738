"""`maskgcrl scenes`."""

from argparse import ArgumentParser
from typing import Any

from pydantic import Field
from rich.progress import track

from maskgcrl.cli.flags import add_flags
from maskgcrl.core import runs
from maskgcrl.core.settings import UserPath
from maskgcrl.core.sorting import SceneSettings
from maskgcrl.core.tray import SCENE_COUNTS, SceneSet, make_scene


class ExportSettings(SceneSettings):
    """The scenes."""

    out: UserPath
    """The folder to write, which must be new."""
    seed: int = Field(0, ge=0, lt=2**32)
    """Gives the scenes that tray-sort has with this seed."""
    train: int = Field(SCENE_COUNTS["train"], ge=0, le=100_000)
    """How many scenes to train on."""
    held_out: int = Field(SCENE_COUNTS["held-out"], ge=0, le=100_000)
    """How many scenes to hold out."""


def declare(parser: ArgumentParser) -> None:
    parser.usage = "maskgcrl scenes --out DIR [options]"
    add_flags(parser, ExportSettings)


def run(arguments: dict[str, Any]) -> int:
    settings = ExportSettings.parse(arguments)
    runs.check_folder(settings.out, resume=False)

    from maskgcrl.sim.tray_model import export_meshes, export_scene

    export_meshes(settings.out)
    counts: dict[SceneSet, int] = {"train": settings.train, "held-out": settings.held_out}
    for scene_set, count in counts.items():
        (settings.out / scene_set).mkdir()
        for number in track(range(count), scene_set, transient=True):
            scene = make_scene(settings.seed, scene_set, number, settings.color_jitter)
            export_scene(scene, settings.out / scene_set / f"scene-{number:05d}")
    print(f"{sum(counts.values()):,} scenes are in {settings.out}")
    return 0
