"""Fits a few capsules that contain a triangle mesh.

Parallel planes cut the mesh into slabs, chosen for the smallest union of the slabs' capsules. A
capsule is convex, so it contains a slab of the solid if it contains the slab's vertices.
"""

from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
import trimesh

from maskgcrl.core.arrays import Floats

MAX_CAPSULES = 3
_CAPSULE_PENALTY = 1.08
"""Each further capsule costs the safety filter time, and must shrink the union by this factor."""
_SURFACE_SAMPLE_COUNT, _VOLUME_SAMPLE_COUNT = 1500, 4000
_LENGTHWISE_CUTS = (0.14, 0.21, 0.28, 0.4, 0.5, 0.6, 0.72, 0.79, 0.86)
_CROSSWISE_CUTS = (0.2, 0.35, 0.5, 0.65, 0.8)
_RADIUS_FACTORS = np.array([1.001, 1.04, 1.1, 1.2, 1.35])[:, None, None]
_RESOLUTION_M = 1e-4


class FittedCapsule(NamedTuple):
    start_m: Floats
    end_m: Floats
    radius_m: float

    def measure_axis_distances(self, points: Floats) -> Floats:
        axis, offsets = self.end_m - self.start_m, points - self.start_m
        offsets -= np.clip(offsets @ axis / (axis @ axis + 1e-18), 0, 1)[:, None] * axis
        return np.asarray(np.sqrt(np.einsum("ij,ij->i", offsets, offsets)))


class _Slabs(NamedTuple):
    cost: float
    normal: Floats
    bounds_m: tuple[float, ...]
    """The planes' offsets along `normal`, ascending, with one beyond each end of the mesh."""


def _spread_directions(count: int) -> Floats:
    """Unit vectors on a Fibonacci spiral over the upper hemisphere."""
    index = np.arange(count)
    height, azimuth = (index + 0.5) / count, index * np.pi * (3 - np.sqrt(5))
    radius = np.sqrt(1 - height**2)
    return np.column_stack([radius * np.cos(azimuth), radius * np.sin(azimuth), height])


_COARSE_DIRECTIONS = np.vstack([np.eye(3), _spread_directions(24)])
_FINE_DIRECTIONS = np.vstack([np.eye(3), _spread_directions(120)])


def fit_capsules(triangles: Floats) -> list[FittedCapsule]:
    """Up to `MAX_CAPSULES` capsules whose union contains `triangles` (count, 3, 3)."""
    points = sample_surface(triangles, _SURFACE_SAMPLE_COUNT)
    principal_axes = _find_principal_axes(points)
    local_points = points @ principal_axes.T
    padding_m = 0.3 * np.ptp(local_points[:, 1])
    low_m, high_m = local_points.min(axis=0) - padding_m, local_points.max(axis=0) + padding_m
    rng = np.random.default_rng(0)
    probes = rng.uniform(low_m, high_m, (_VOLUME_SAMPLE_COUNT, 3)) @ principal_axes
    # A link's parts tend to be aligned with its frame.
    longest, *others = np.eye(3)[np.argsort(-np.abs(principal_axes[0]))]
    cuts = [(longest, _LENGTHWISE_CUTS), *((normal, _CROSSWISE_CUTS) for normal in others)]
    if abs(longest @ principal_axes[0]) < 0.98:
        cuts.append((principal_axes[0], _CROSSWISE_CUTS))
    candidates = [_find_best_slabs(points, probes, *cut) for cut in cuts]
    slabs = min(candidates, key=lambda candidate: candidate.cost)
    pieces = [
        _clip(_clip(triangles, slabs.normal, start_m), -slabs.normal, -end_m)
        for start_m, end_m in pairwise(slabs.bounds_m)
    ]
    return [_fit_exactly(piece.reshape(-1, 3)) for piece in pieces if len(piece)]


def _to_mesh(triangles: Floats) -> trimesh.Trimesh:
    faces = np.arange(3 * len(triangles)).reshape(-1, 3)
    return trimesh.Trimesh(triangles.reshape(-1, 3), faces, process=False)


def _clip(triangles: Floats, normal: Floats, offset_m: float) -> Floats:
    """The part of the triangles where `point @ normal >= offset_m`."""
    mesh = _to_mesh(triangles)
    vertices, faces, _ = trimesh.intersections.slice_faces_plane(  # type: ignore[no-untyped-call]
        mesh.vertices, mesh.faces, normal, normal * offset_m
    )
    return np.asarray(vertices[faces])


def _find_best_slabs(
    points: Floats, probes: Floats, normal: Floats, fractions: tuple[float, ...]
) -> _Slabs:
    """The count of `probes` inside a union of capsules estimates its volume."""
    heights_m = points @ normal
    offsets_m = (heights_m.min() + np.ptp(heights_m) * np.array(fractions)).tolist()
    first_m, last_m = heights_m.min() - 1, heights_m.max() + 1
    covered = {}
    for start_m, end_m in combinations([first_m, *offsets_m, last_m], 2):
        slab = points[(start_m <= heights_m) & (heights_m <= end_m)]
        covered[start_m, end_m] = np.zeros(len(probes), bool)
        if len(slab):
            capsule = _fit_coarsely(slab)
            covered[start_m, end_m] = capsule.measure_axis_distances(probes) < capsule.radius_m
    candidates = []
    for cut_count in range(MAX_CAPSULES):
        for inner_m in combinations(offsets_m, cut_count):
            bounds_m = (first_m, *inner_m, last_m)
            count = np.any([covered[slab] for slab in pairwise(bounds_m)], axis=0).sum()
            candidates.append(_Slabs(count * _CAPSULE_PENALTY**cut_count, normal, bounds_m))
    return min(candidates, key=lambda candidate: candidate.cost)


def sample_surface(triangles: Floats, count: int) -> Floats:
    """`count` points that are uniform over the area, and the extreme vertices."""
    mesh = _to_mesh(triangles)
    samples = trimesh.sample.sample_surface(mesh, count, seed=0)[0]
    return np.vstack([samples, _find_extremes(triangles.reshape(-1, 3), _COARSE_DIRECTIONS)])


def _find_principal_axes(points: Floats) -> Floats:
    """The rows are unit vectors, in order of decreasing variance."""
    centered = points - points.mean(axis=0)
    return np.asarray(np.linalg.eigh(centered.T @ centered)[1].T[::-1])


def _find_extremes(points: Floats, directions: Floats) -> Floats:
    """The points that lie furthest along and against each direction."""
    block_size = max(1, 2_000_000 // len(points))
    indices = []
    for start in range(0, len(directions), block_size):
        heights = directions[start : start + block_size] @ points.T
        indices += [heights.argmin(axis=1), heights.argmax(axis=1)]
    return np.asarray(points[np.unique(np.concatenate(indices))])


def _fit_coarsely(points: Floats) -> FittedCapsule:
    axes = np.vstack([_find_principal_axes(points), _COARSE_DIRECTIONS])
    return _fit_along_axes(_find_extremes(points, axes), axes, centering_steps=0)


def _fit_exactly(points: Floats) -> FittedCapsule:
    """The result is rounded to `_RESOLUTION_M`, and then its radius is grown to hold `points`."""
    extremes = _find_extremes(points, _FINE_DIRECTIONS)
    axes = np.vstack([_find_principal_axes(extremes), _FINE_DIRECTIONS])
    capsule = _fit_along_axes(extremes, axes, centering_steps=20)
    start_m, end_m = np.round([capsule.start_m, capsule.end_m], 4)
    distance_m = FittedCapsule(start_m, end_m, 0.0).measure_axis_distances(points).max()
    return FittedCapsule(start_m, end_m, round(float(distance_m + _RESOLUTION_M), 4))


def _fit_along_axes(points: Floats, axes: Floats, centering_steps: int) -> FittedCapsule:
    """The smallest capsule around `points` that is parallel to one of the unit `axes`."""
    reference = np.eye(3)[np.abs(axes).argmin(axis=1)]
    first = reference - axes * (reference * axes).sum(axis=1, keepdims=True)
    first /= np.linalg.norm(first, axis=1, keepdims=True)
    second = np.cross(axes, first)
    # Each row is one axis's cross-section, as complex numbers.
    section, heights = first @ points.T + 1j * (second @ points.T), axes @ points.T
    center = (section.real.min(axis=1) + section.real.max(axis=1)) / 2
    center = center + 0.5j * (section.imag.min(axis=1) + section.imag.max(axis=1))
    rows = np.arange(len(axes))
    for step in range(centering_steps):
        # Bădoiu and Clarkson's iteration towards the smallest enclosing circle.
        furthest = section[rows, np.abs(section - center[:, None]).argmax(axis=1)]
        center += (furthest - center) / (12 + 3 * step)
    squares = np.abs(section - center[:, None]) ** 2
    radii = np.sqrt(squares.max(axis=1, keepdims=True)) * _RADIUS_FACTORS + 1e-9
    cap_heights = np.sqrt(radii**2 - squares)
    low, high = (heights + cap_heights).min(axis=2), (heights - cap_heights).max(axis=2)
    lengths, radii = np.maximum(high - low, 0), radii[..., 0]
    volumes = np.pi * radii**2 * (lengths + 4 / 3 * radii)
    best = np.unravel_index(volumes.argmin(), volumes.shape)
    row = best[1]
    midpoint = center[row].real * first[row] + center[row].imag * second[row]
    midpoint += axes[row] * (low[best] + high[best]) / 2
    half = axes[row] * lengths[best] / 2
    return FittedCapsule(midpoint - half, midpoint + half, radii[best])
