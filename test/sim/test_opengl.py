import numpy as np
import pytest
from peers.opengl import skip_without_opengl

from maskgcrl.core.boxes import box_of
from maskgcrl.core.colors import color_mask
from maskgcrl.core.task import make_task
from maskgcrl.sim.opengl import GlCamera, enlarged
from maskgcrl.sim.raycast import RayCamera
from maskgcrl.sim.scenes import make_scenes


@pytest.mark.parametrize(
    ("name", "target"), [("franka-reach", "green block"), ("create3-navigate", "green")]
)
def test_it_sees_what_the_rays_see_where_they_see_it(name, target):
    skip_without_opengl()
    (scene,) = make_scenes(task := make_task({"task": name}))
    pinhole, compared = enlarged(task.camera), 0
    cameras = GlCamera(scene.model, pinhole), RayCamera(scene.model, pinhole)
    for seed in range(6):
        scene.reset(target, [], np.random.default_rng(seed))
        drawn, cast = (camera.image(scene.camera_view) for camera in cameras)
        assert drawn.shape == (450, 800, 3)
        if (box := box_of(color_mask(cast, "green"))) is not None:
            np.testing.assert_allclose(box_of(color_mask(drawn, "green")), box, atol=2)
            compared += 1
    assert compared
    cameras[0].redecorate(np.random.default_rng(1))
    assert (cameras[0].image(scene.camera_view) != drawn).any()
