"""Meshes of a plate, a cup, a tissue, a bowl and a spoon."""

from functools import cache

import numpy as np
import trimesh
from trimesh import creation

from maskgcrl.core.arrays import Vector3

# Radius and height, from the middle of the underside round to the middle of the inside.
_PROFILES = {
    "plate": ((0, 0), (6, 0), (7.2, 1.2), (10, 1.8), (10, 2.2), (7, 1.7), (5.8, 0.5), (0, 0.5)),
    "cup": ((0, 0), (2.9, 0), (4, 9), (3.6, 9), (2.5, 0.6), (0, 0.6)),
    "bowl": (
        *((0, 0), (3.4, 0), (5.5, 1.8), (6.7, 4), (7, 6), (6.5, 6)),
        *((6.2, 4.1), (5.1, 2.1), (3.2, 0.6), (0, 0.6)),
    ),
}
_SCOOP = ((0, 0), (1, 0.3), (1.8, 1.3), (1.6, 1.3), (0.9, 0.55), (0, 0.3))
_SECTIONS = 32


def _tissue() -> trimesh.Trimesh:
    """A folded sheet with creases."""
    sheet = creation.box((12, 10, 0.6)).subdivide().subdivide().subdivide()
    x, y, z = sheet.vertices.T
    creases = np.abs(np.sin(0.55 * x + 0.3 * y)) + 0.5 * np.abs(np.sin(0.7 * y - 0.2 * x))
    return trimesh.Trimesh(np.column_stack([x, y, z + (z > 0) * creases]), sheet.faces)


def _spoon() -> trimesh.Trimesh:
    scoop = creation.revolve(
        np.array(_SCOOP), sections=_SECTIONS, transform=np.diag([1.5, 1, 1, 1])
    )
    handle = creation.box((10.8, 1.2, 0.5)).apply_translation((-7.9, 0, 1.15))
    whole: trimesh.Trimesh = scoop + handle
    return whole


@cache
def mesh(name: str, size_m: Vector3) -> trimesh.Trimesh:
    """Of this length, width and height, centred over the origin and standing on z = 0."""
    if name in _PROFILES:
        shape = creation.revolve(np.array(_PROFILES[name], float), sections=_SECTIONS)
    else:
        shape = {"tissue": _tissue, "spoon": _spoon}[name]()
    low, high = shape.bounds
    foot = np.append((low + high)[:2] / 2, low[2])
    return trimesh.Trimesh((shape.vertices - foot) * size_m / (high - low), shape.faces)
