"""The array types of the modules' interfaces, and a fast cross product."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Image = NDArray[np.uint8]
"""RGB, (H, W, 3)."""
Mask = NDArray[np.uint8]
"""(H, W): 255 on the target, 0 elsewhere."""
Observation = dict[str, Array]
Vector3 = tuple[float, float, float]

_NEXT_AXIS, _PREVIOUS_AXIS = np.array([1, 2, 0]), np.array([2, 0, 1])


def cross(u: Floats, v: Floats) -> Floats:
    """`np.cross` of (..., 3) vectors, without its argument handling, which dominates on few."""
    product: Floats = u.take(_NEXT_AXIS, -1) * v.take(_PREVIOUS_AXIS, -1)
    product -= u.take(_PREVIOUS_AXIS, -1) * v.take(_NEXT_AXIS, -1)
    return product
