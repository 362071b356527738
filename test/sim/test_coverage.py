import numpy as np

from maskgcrl.core.camera import Pinhole
from maskgcrl.sim.coverage import find_covered_pixels

PINHOLE = Pinhole(21, 34, 80)


def run_slab_test(rotation, lens_m, half_size_m):
    """Whether each pixel's ray meets the box."""
    y, x = np.mgrid[:21, :34] + 0.5
    pixels = np.stack([x - 17, y - 10.5, np.full(x.shape, PINHOLE.focal_px)], axis=-1)
    rays = pixels.reshape(-1, 1, 3) @ rotation.T
    with np.errstate(divide="ignore"):
        distances = (np.array([-half_size_m, half_size_m]) - lens_m) / rays
    return distances.max(axis=1).min(axis=1) >= distances.min(axis=1).max(axis=1).clip(0)


def test_coverage_matches_the_slab_test_for_boxes_ahead_behind_and_around_the_lens():
    rng, pixel_counts = np.random.default_rng(0), set()
    for index in range(400):
        rotations = np.linalg.qr(rng.normal(size=(2, 3, 3)))[0]
        if index % 4 == 0:
            # Edges parallel to the rows give planes that bound no column.
            rotations[:] = np.eye(3)
        lens_m, half_sizes_m = rng.normal(0, 0.4, (2, 3)), rng.uniform(0.02, 0.4, (2, 3))
        hits = np.any(list(map(run_slab_test, rotations, lens_m, half_sizes_m)), axis=0)
        covered = find_covered_pixels(PINHOLE, rotations, lens_m, half_sizes_m)
        assert np.isin(np.flatnonzero(hits), covered).all()
        assert len(covered) <= hits.sum() + 1
        pixel_counts.add(len(covered))
    assert {0, 21 * 34} < pixel_counts and len(pixel_counts) > 100


def test_no_boxes_cover_no_pixels():
    no_vectors = np.zeros((0, 3))
    assert not find_covered_pixels(PINHOLE, np.zeros((0, 3, 3)), no_vectors, no_vectors).size
