"""Which pixels a set of oriented boxes covers, so that rays are cast through those alone.

A box's silhouette is the intersection of at most six half-spaces through the lens, also when the
box extends behind the lens. In each image row that intersection is one span of columns.
"""

from itertools import permutations, product

import numpy as np

from maskgcrl.core.arrays import Array, Floats
from maskgcrl.core.camera import Pinhole

_EDGE_COUNT = 6
_REGION_WEIGHTS = np.array([9, 3, 1])
# Keeps the coverage conservative under rounding, and a flat box invertible.
_MARGIN_M = 1e-6


def _build_silhouette_table() -> Floats:
    """(27, edges × 3, 4): maps the lens (x, y, z, 1) to the silhouette planes' inward normals.

    Coordinates are those in which the box is the cube ±1. The first axis is the lens's region:
    below, inside or above the cube on each axis. A silhouette edge has exactly one visible face.
    """
    table = np.zeros((27, _EDGE_COUNT, 3, 4))
    for region_index, region in enumerate(product((-1, 0, 1), repeat=3)):
        normals = []
        for (i, j), side in product(permutations(range(3), 2), (-1, 1)):
            if region[i] and region[j] != side:
                normal = np.zeros((3, 4))
                normal[i, j], normal[i, 3] = region[i] * side, -region[i]
                normal[j, i], normal[j, 3] = -region[i] * side, side
                normals.append(normal)
        # Four edges are repeated to fill six. From inside, zero normals exclude nothing.
        if normals:
            table[region_index] = (normals * 2)[:_EDGE_COUNT]
    return table.reshape(27, -1, 4)


_SILHOUETTE_TABLE = _build_silhouette_table()


def find_covered_pixels(
    pinhole: Pinhole, rotations: Floats, lens_m: Floats, half_sizes_m: Floats
) -> Array:
    """Sorted flat indices of the pixels whose central ray meets a box.

    `rotations` (boxes, 3, 3) take the camera's axes to each box's. `lens_m` (boxes, 3) is the
    lens's position from each box's centre, along that box's axes.
    """
    height, width, box_count = pinhole.height, pinhole.width, len(lens_m)
    half_sizes_m = half_sizes_m + _MARGIN_M
    lens = np.ones((box_count, 4, 1))
    lens[:, :3, 0] = position = lens_m / half_sizes_m
    regions = (np.sign(np.trunc(position)) @ _REGION_WEIGHTS).astype(np.intp) + 13
    normals = (_SILHOUETTE_TABLE.take(regions, axis=0) @ lens).reshape(box_count, _EDGE_COUNT, 3)
    # Each plane keeps a·x + b·y + c·focal ≥ 0, with x and y in pixels from the image's centre.
    a, b, c = (normals @ (rotations / half_sizes_m[:, :, None])).T
    is_lower_bound = a >= 0
    inverse = -1 / np.where(a == 0, 1e-30, a)
    slope = b * inverse
    intercept = (c * pinhole.focal_px + 1e-12) * inverse + (width - 1) / 2

    # Upper bounds are negated, so that one maximum over the edges gives both ends of each span.
    lines = np.empty((_EDGE_COUNT, 2, box_count, 2))
    lines[:, 0, :, 0] = slope * is_lower_bound
    lines[:, 0, :, 1] = intercept * is_lower_bound
    lines[:, 1, :, 0] = lines[:, 0, :, 0] - slope
    lines[:, 1, :, 1] = np.where(is_lower_bound, -width, -intercept)
    rows = np.ones((2, height))
    rows[0] = np.arange(height) - (height - 1) / 2
    bounds = (lines.reshape(-1, 2) @ rows).reshape(_EDGE_COUNT, 2, box_count * height).max(axis=0)
    starts = np.ceil(np.maximum(bounds[0], 0))
    lengths = np.floor(np.minimum(-bounds[1], width - 1)) + 1 - starts

    (spans,) = (lengths > 0).nonzero()
    lengths = lengths.take(spans).astype(np.intp)
    starts = starts.take(spans).astype(np.intp) + spans % height * width
    pixels = (starts + lengths - lengths.cumsum()).repeat(lengths)
    covered = np.zeros(height * width, bool)
    covered[pixels + np.arange(len(pixels))] = True
    return covered.nonzero()[0]
