import numpy as np
import pytest
import trimesh

from maskgcrl.core.errors import UserError
from maskgcrl.core.schema import write_yaml
from maskgcrl.core.task import make_task
from maskgcrl.evaluation.environments import vector_env
from maskgcrl.sim.scattering import ScatteredLayout, estimate_reach


def test_reach_is_near_the_makers_figure():
    assert estimate_reach(make_task({"robot": "panda"}).robot) == pytest.approx(0.855, abs=0.04)


def test_targets_spread_over_the_home_view():
    task = make_task({"task": "ur10e-reach", "layout": "scattered", "fovy": 42})
    env = vector_env(task, 40)
    env.reset()
    targets_m = np.array([scene.target_in_camera() for scene in env.scenes])
    image_points = targets_m[:, :2] / targets_m[:, 2:] / task.camera.half_extent
    assert np.abs(image_points).max() < 1.15
    # The upper half of this view is beyond the arm's reach.
    assert (np.ptp(image_points, axis=0) > [1.5, 0.7]).all()


def test_objects_that_do_not_fit_are_left_off():
    task, separations_m = make_task({}), 0.6 * (1 - np.eye(12))
    layout = ScatteredLayout(task.robot, task.camera)
    positions_m = layout.sample_positions(separations_m, np.random.default_rng(0))
    count = len(positions_m)
    assert 1 < count < 12
    distances_m = np.linalg.norm(positions_m[:, None] - positions_m, axis=2)
    assert (distances_m >= separations_m[:count, :count]).all()


def test_view_without_reachable_table_is_refused():
    task = make_task({"layout": "scattered"})
    rig = task.robot.rig.model_copy(update={"home_rad": (0, -0.875, 0, -2.29, 0, 3.3, 0.78)})
    with pytest.raises(UserError, match="sees no part of the table"):
        vector_env(task.copy_with(task.robot.model_copy(update={"rig": rig})), 1)


@pytest.mark.parametrize("layout", ["row", "scattered"])
def test_large_meshes_stand_at_true_size(tmp_path, layout):
    trimesh.creation.box((0.3, 0.04, 0.03)).export(tmp_path / "bar.stl")
    objects = {f"bar {index}": {"mesh": "bar.stl", "color": "red"} for index in range(12)}
    write_yaml(tmp_path / "objects.yaml", objects)
    given = {"object_file": tmp_path / "objects.yaml", "targets": "bar 0", "layout": layout}
    env = vector_env(make_task(given | {"task": "ur10e-reach"}), 1)
    for _ in range(10):
        env.reset()
    model = env.scenes[0].model
    assert 2 * model.geom_aabb[model.body("object/bar 0").geomadr[0], 3:].max() == pytest.approx(
        0.3
    )
