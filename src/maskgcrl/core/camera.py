"""A pinhole camera with square pixels. Its frame has x right, y down and z forward."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from maskgcrl.core.arrays import Floats


@dataclass(frozen=True)
class Pinhole:
    height: int
    width: int
    fovy_deg: float

    @cached_property
    def focal_px(self) -> float:
        return float(self.height / 2 / np.tan(np.radians(self.fovy_deg) / 2))

    @cached_property
    def half_extent(self) -> Floats:
        """The x and y of the image's lower right corner on the plane z = 1."""
        return np.array([side / 2 / self.focal_px for side in (self.width, self.height)])
