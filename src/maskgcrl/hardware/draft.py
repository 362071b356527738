"""What a user has guided so far, kept in a folder until the rig file is written."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from maskgcrl.core.arrays import Floats, Image
from maskgcrl.core.errors import UserError
from maskgcrl.core.files import replacing
from maskgcrl.core.schema import Record, write_yaml

Joints = tuple[float, ...]


class Poses(Record):
    """Joint positions only, so that a corrected tool offset or board size needs no new guiding."""

    robot: str
    table: Joints = ()
    views: dict[int, Joints] = {}  # noqa: RUF012
    """By the view's number."""
    home: Joints = ()
    box: tuple[Joints, ...] = ()
    done: tuple[str, ...] = ()
    """The steps that the user has finished."""


class Draft:
    """Every change is on the disk before the method that makes it returns."""

    def __init__(self, out: Path, robot: str) -> None:
        self.folder = out.with_name(f"{out.name}.draft")
        self.candidate = self.folder / "rig.yaml"
        self._file = self.folder / "poses.yaml"
        self.poses = Poses.read(self._file) if self.started else Poses(robot=robot)
        if self.poses.robot != robot:
            raise UserError(
                f"{self.folder} holds the poses of a {self.poses.robot}, not of a {robot}. "
                "Delete it, or choose another --out."
            )

    @property
    def started(self) -> bool:
        return self._file.exists()

    def change(self, **changes: Any) -> None:
        self.poses = Poses.parse(dict(self.poses) | changes)
        self.folder.mkdir(parents=True, exist_ok=True)
        with replacing(self._file) as partial:
            write_yaml(partial, self.poses.model_dump(mode="json"))

    def add_view(self, joints: Floats, image: Image) -> int:
        number = max(self.poses.views, default=0) + 1
        self.folder.mkdir(parents=True, exist_ok=True)
        png = cv2.imencode(".png", cv2.cvtColor(image, cv2.COLOR_RGB2BGR))[1]
        with replacing(self._picture(number)) as partial:
            partial.write_bytes(png.tobytes())
        self.change(views=self.poses.views | {number: joints.tolist()})
        return number

    def image(self, number: int) -> Image:
        path = self._picture(number)
        if not path.is_file() or (bgr := cv2.imread(str(path))) is None:
            raise UserError(f"Cannot read {path}. Type `drop {number}`.")
        return np.asarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), np.uint8)

    def discard(self) -> None:
        for path in (self._file, self.candidate, *self.folder.glob("view-*.png")):
            path.unlink(missing_ok=True)
        # Whatever else the user has put there stays.
        with suppress(OSError):
            self.folder.rmdir()

    def _picture(self, number: int) -> Path:
        return self.folder / f"view-{number}.png"
