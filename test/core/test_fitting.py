import numpy as np
import pytest

from maskgcrl.behaviours.grab import pointing_down
from maskgcrl.core.fitting import OutlineFit
from maskgcrl.core.poses import Pose, rotation, translation


def tangents(camera, centre, radii):
    """The inward normals of the four planes that box an ellipsoid in, from its dual conic."""
    rotation, seen = camera[:3, :3], (centre - camera[:3, 3]) @ camera[:3, :3]
    conic = rotation.T @ radii @ radii.T @ rotation - np.outer(seen, seen)
    normals = []
    for axis in (0, 1):
        low, high = sorted(np.roots([conic[2, 2], -2 * conic[axis, 2], conic[axis, axis]]))
        normals += [np.eye(3)[axis] - [0, 0, low], [0, 0, high] - np.eye(3)[axis]]
    return normals / np.linalg.norm(normals, axis=1, keepdims=True)


@pytest.mark.parametrize("seed", range(5))
def test_a_swing_round_an_object_finds_its_centre_and_narrow_side_through_a_crooked_camera(seed):
    rng = np.random.default_rng(seed)
    centre, narrow = np.array([0.5, 0.1, 0.03]), rng.uniform(0, np.pi)
    radii = rotation(2, narrow)[:3, :3] * [0.02, 0.045, 0.03]
    shift, turn = (x / np.linalg.norm(x) for x in rng.normal(size=(2, 3)))
    error = Pose(xyz_m=tuple(0.01 * shift), rpy_rad=tuple(np.radians(3) * turn)).matrix()
    fit = OutlineFit(0.0, centre + 0.1)
    for share in np.linspace(0, 1, 200):
        camera = pointing_down(centre, 0) @ rotation(0, 1 - share) @ rotation(2, 1.2 * share)
        camera = camera @ translation((0, -0.06, 0.25 * share - 0.5))
        fit.touch(camera, tangents(camera @ error, centre, radii), 0.012)
    assert np.linalg.norm((fit.solid.centre - centre)[:2]) < 0.01
    headings = narrow + np.array([0, np.pi / 2])
    sides = fit.solid.extent(np.column_stack([np.cos(headings), np.sin(headings), [0, 0]]))
    np.testing.assert_allclose(sides, [0.02, 0.045], atol=0.006)
