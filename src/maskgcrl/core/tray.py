"""The tray, its tableware and its zones, and scenes of them.

The tray's frame has its origin at the tray's middle, x to the right and y away from the zones.
"""

import json
import math
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from maskgcrl.core.arrays import Array, Floats, Vector3
from maskgcrl.core.colors import RGB
from maskgcrl.core.errors import UserError, unknown
from maskgcrl.core.schema import Record

HALF_TRAY_M = np.array([0.55, 0.425])
ZONE_M = 0.22
GAP_M = 0.03
_MOST_BYTES = 1 << 16
_ROUNDS = 5000
SceneSet = Literal["train", "held-out"]
SCENE_COUNTS: dict[SceneSet, int] = {"train": 1000, "held-out": 200}


class Kind(NamedTuple):
    color: str
    size_m: Vector3
    """Length, width and height."""
    is_round: bool


KINDS = {
    "plate": Kind("blue", (0.2, 0.2, 0.022), True),
    "cup": Kind("red", (0.08, 0.08, 0.09), True),
    "tissue": Kind("yellow", (0.12, 0.1, 0.015), False),
    "bowl": Kind("green", (0.14, 0.14, 0.06), True),
    "spoon": Kind("magenta", (0.16, 0.036, 0.016), False),
}
ZONES_XY_M = np.array([(ZONE_M * (i - 2), ZONE_M / 2 - HALF_TRAY_M[1]) for i in range(len(KINDS))])
_LARGEST_FIRST = sorted(KINDS, key=lambda name: -KINDS[name].size_m[0])


def _known(name: str) -> str:
    if name not in KINDS:
        raise unknown("tableware", name, KINDS)
    return name


KindName = Annotated[str, AfterValidator(_known)]
Share = Annotated[float, Field(ge=0, le=1)]


class Spot(Record):
    """A zone, or an object without its turn."""

    name: KindName
    xy_m: tuple[float, float]
    rgb: tuple[Share, Share, Share]

    @model_validator(mode="after")
    def _is_on_the_tray(self) -> Self:
        if abs(self.xy_m[0]) > HALF_TRAY_M[0] or abs(self.xy_m[1]) > HALF_TRAY_M[1]:
            raise ValueError(f"{self.xy_m} is off the tray, which spans ±{HALF_TRAY_M.tolist()} m.")
        return self


class Piece(Spot):
    yaw_rad: float = 0.0


class TrayScene(Record):
    objects: tuple[Piece, ...] = Field(min_length=1)
    zones: tuple[Spot, ...]

    @model_validator(mode="after")
    def _has_one_of_each(self) -> Self:
        if sorted(zone.name for zone in self.zones) != sorted(KINDS):
            raise ValueError(f"There must be one zone for each of {', '.join(KINDS)}.")
        if len({piece.name for piece in self.objects}) < len(self.objects):
            raise ValueError("A scene holds at most one object of a kind.")
        return self

    @classmethod
    def read_json(cls, path: Path) -> Self:
        if path.stat().st_size > _MOST_BYTES:
            raise UserError(f"{path} is larger than the limit of 64 KiB for a scene.")
        try:
            values = json.loads(path.read_bytes())
        except (ValueError, RecursionError) as error:
            raise UserError(f"{path} is not valid JSON: {error}") from None
        return cls.parse(values, path)


def half_box_m(name: str, yaw_rad: float) -> tuple[float, float]:
    """Half the sides of an object's bounding box along the tray's axes."""
    _, (length, width, _), is_round = KINDS[name]
    cos, sin = (1.0, 0.0) if is_round else (abs(math.cos(yaw_rad)), abs(math.sin(yaw_rad)))
    return (cos * length + sin * width) / 2, (sin * length + cos * width) / 2


def make_scene(seed: int, scene_set: SceneSet, number: int, color_jitter: float) -> TrayScene:
    """All five objects clear of the zones and of each other. Each set has a stream of its own."""
    rng = np.random.default_rng([seed, scene_set == "held-out", number])
    yaws = rng.uniform(-np.pi, np.pi, len(KINDS)).round(4).tolist()
    colors = np.array([RGB[KINDS[name].color] for name in _LARGEST_FIRST])
    colors = (colors + rng.uniform(-color_jitter, color_jitter, colors.shape)).clip(0, 1).round(4)
    halves = np.array(list(map(half_box_m, _LARGEST_FIRST, yaws)))
    low = np.add(-HALF_TRAY_M, (0, ZONE_M))
    places = scatter(halves, low, HALF_TRAY_M, GAP_M, rng)
    columns = _LARGEST_FIRST, places.tolist(), colors.tolist(), yaws
    objects = [
        dict(zip(Piece.model_fields, row, strict=True)) for row in zip(*columns, strict=True)
    ]
    zones = [
        {"name": name, "xy_m": xy, "rgb": RGB[KINDS[name].color]}
        for name, xy in zip(KINDS, ZONES_XY_M.round(4).tolist(), strict=True)
    ]
    return TrayScene.parse({"objects": objects, "zones": zones})


def scatter(
    halves_m: Floats, low_m: Floats, high_m: Floats, gap_m: float, rng: np.random.Generator
) -> Floats:
    """The centres of boxes, (N, 2), drawn evenly from the layouts that keep `gap_m` between all."""
    needed = halves_m[:, None] + halves_m + gap_m
    needed[np.diag_indices(len(halves_m))] = 0
    for _ in range(_ROUNDS):
        layouts = rng.uniform(low_m + halves_m, high_m - halves_m, (16, *halves_m.shape)).round(6)
        apart: Array = np.abs(layouts[:, :, None] - layouts[:, None]) >= needed
        if (good := np.all(np.any(apart, axis=3), axis=(1, 2))).any():
            layout: Floats = layouts[good.argmax()]
            return layout
    raise UserError(f"There is no room for {len(halves_m)} such objects, {gap_m} m apart.")


def scene_files(folder: Path, scene_set: SceneSet) -> list[Path]:
    if not (files := sorted((folder / scene_set).glob("[!.]*.json"))):
        raise UserError(f"{folder / scene_set} holds no scenes. `maskgcrl scenes` writes them.")
    return files
