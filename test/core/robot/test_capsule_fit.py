import numpy as np
import pytest
import trimesh

from maskgcrl.core.robot.capsule_fit import MAX_CAPSULES, fit_capsules


def create_box(size, center=(0, 0, 0)):
    return trimesh.creation.box(size).apply_translation(center)


SOLIDS = {
    "plate": [create_box([0.3, 0.2, 0.002])],
    "elbow": [create_box([0.4, 0.05, 0.05]), create_box([0.05, 0.05, 0.3], [0.175, 0, 0.15])],
    "separate": [create_box([0.05] * 3), create_box([0.05] * 3, [0.3, 0.3, 0])],
}


@pytest.mark.parametrize("name", SOLIDS)
def test_capsules_contain_surface_and_interior(name):
    mesh = trimesh.util.concatenate(SOLIDS[name])
    capsules, rng = fit_capsules(mesh.triangles), np.random.default_rng(0)
    interior = [rng.uniform(*box.bounds, (2000, 3)) for box in SOLIDS[name]]
    points = np.vstack(
        [mesh.vertices, trimesh.sample.sample_surface(mesh, 5000, seed=1)[0], *interior]
    )
    excess_m = [capsule.measure_axis_distances(points) - capsule.radius_m for capsule in capsules]
    assert len(capsules) <= MAX_CAPSULES
    assert np.min(excess_m, axis=0).max() <= 0


def test_elbow_gets_one_thin_capsule_for_each_leg():
    capsules = fit_capsules(trimesh.util.concatenate(SOLIDS["elbow"]).triangles)
    assert max(capsule.radius_m for capsule in capsules) < 0.05


def test_rotated_capsule_is_recovered():
    mesh = trimesh.creation.capsule(height=0.4, radius=0.05)
    mesh.apply_transform(trimesh.transformations.euler_matrix(0.4, 0.7, 0.2))
    (capsule,) = fit_capsules(mesh.triangles)
    assert capsule.radius_m == pytest.approx(0.05, abs=0.003)
    assert np.linalg.norm(capsule.end_m - capsule.start_m) == pytest.approx(0.4, abs=0.01)
