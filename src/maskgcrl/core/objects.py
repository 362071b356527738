"""The objects that can be targets: the shipped ones, and users' own from mesh files."""

import unicodedata
from functools import cache
from itertools import dropwhile
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import Field, PositiveFloat, model_validator

from maskgcrl.core.arrays import Vector3
from maskgcrl.core.colors import COLORS, RGB, color_mask
from maskgcrl.core.errors import UserError, unknown
from maskgcrl.core.files import expanded
from maskgcrl.core.schema import CONFIG, Record, read_yaml

_SIZES = {"sphere": 1, "ellipsoid": 3, "box": 3, "cylinder": 2, "capsule": 2}


class Shape(Record):
    """A MuJoCo primitive, with its conventions: half sizes, in metres."""

    type: Literal["sphere", "ellipsoid", "box", "cylinder", "capsule"]
    size: tuple[PositiveFloat, ...]
    rgb: Vector3
    pos: Vector3 = (0.0, 0.0, 0.0)
    euler_deg: Vector3 = (0.0, 0.0, 0.0)
    fromto: tuple[float, float, float, float, float, float] | None = None

    @model_validator(mode="after")
    def _size_fits_type(self) -> Self:
        expected = 1 if self.fromto else _SIZES[self.type]
        if len(self.size) != expected:
            raise ValueError(f"size needs {expected} values here, not {len(self.size)}.")
        return self


class Item(Record):
    """One object. It stands on the table with its lowest point."""

    color: str
    """Its dominant colour, which the colour filter looks for."""
    mass_kg: float = Field(0.1, gt=0, le=10)
    shapes: tuple[Shape, ...] = ()
    mesh: Path | None = None
    """An STL or OBJ file, relative to the YAML file."""
    scale: PositiveFloat = 1.0
    """Metres per unit of the mesh: 0.001 for a file in millimetres."""
    euler_deg: Vector3 = (0.0, 0.0, 0.0)
    """A rotation that stands the mesh upright: [90, 0, 0] for a file with y up."""

    pick_scale: float = Field(1.0, gt=0, le=2)
    """Its size in the pick-up task, as a share of its own."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.color not in COLORS:
            raise unknown("colour", self.color, COLORS)
        if bool(self.shapes) == bool(self.mesh):
            raise ValueError("give either `mesh` or `shapes`.")
        return self

    def painted(self, color: str) -> Self:
        """With `color` in the place of its dominant colour."""
        if color == self.color:
            return self

        def paint(shape: Shape) -> Shape:
            pixel = (255 * np.array([[shape.rgb]])).astype(np.uint8)
            dominant = color_mask(pixel, self.color).any()
            return shape.model_copy(update={"rgb": RGB[color]}) if dominant else shape

        return self.model_copy(update={"color": color, "shapes": tuple(map(paint, self.shapes))})


def normal_name(text: str) -> str:
    """A name in the one spelling that is compared: lower case, single spaces."""
    return " ".join(unicodedata.normalize("NFC", text).replace("_", " ").lower().split())


def bare_name(text: str) -> str:
    """What is left without a leading article and punctuation: "The RED apple." is "red apple"."""
    kept = (
        letter if unicodedata.category(letter)[0] in "LMN" or letter in "-'" else " "
        for letter in unicodedata.normalize("NFKC", text)
    )
    words = filter(None, (part.strip("-'") for part in normal_name("".join(kept)).split()))
    return " ".join(dropwhile(("a", "an", "the").__contains__, words))


@cache
def shipped_objects() -> dict[str, Item]:
    return read_objects(CONFIG / "objects.yaml")


def read_objects(path: Path) -> dict[str, Item]:
    items: dict[str, Item] = {}
    for key, values in read_yaml(path).items():
        name, item = normal_name(str(key)), Item.parse(values, f"{path}, {key}")
        if name in items or not name or "," in name:
            raise UserError(f"{path}: {key!r} must be a name of its own, without a comma.")
        mesh = item.mesh and (path.parent / expanded(item.mesh)).resolve()
        items[name] = item.model_copy(update={"mesh": mesh})
    if not items:
        raise UserError(f"{path} names no objects.")
    return items
