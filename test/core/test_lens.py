import math

import cv2
import numpy as np
import pytest

from maskgcrl.core.camera import Pinhole
from maskgcrl.core.devices import Intrinsics
from maskgcrl.core.errors import UserError
from maskgcrl.core.framing import Framing, intrinsics_of
from maskgcrl.core.task import make_task
from maskgcrl.core.vision.lens import fit_task_to_camera

TASK = make_task({"task": "ur10e-reach"})
TARGET_RAY = np.array([0.2, -0.15])


def create_camera(height, width, fovy_deg):
    return intrinsics_of(Pinhole(height, width, fovy_deg)), height, width


def render_target(intrinsics, height, width):
    rows, columns = np.mgrid[:height, :width]
    x, y = (columns - intrinsics.cx) / intrinsics.fx, (rows - intrinsics.cy) / intrinsics.fy
    return 255 * (np.hypot(x - TARGET_RAY[0], y - TARGET_RAY[1]) < 0.08).astype(np.uint8)


@pytest.mark.parametrize("task_name", ["ur10e-reach", "create3-navigate"])
@pytest.mark.parametrize(
    ("camera", "expected_fovy_deg", "expected_width"),
    [
        (create_camera(480, 848, 42), 42, 159),
        (create_camera(480, 848, 57), 57, 159),
        (create_camera(480, 640, 75), 75, 120),
        (create_camera(848, 480, 69), 69, 50),
        (
            (Intrinsics(600, 630, 339.5, 219.5), 480, 640),
            math.degrees(2 * math.atan(220 / 630)),
            128,
        ),
    ],
    ids=["D435", "D405", "4:3", "portrait", "off-centre"],
)
def test_task_takes_the_cameras_view_and_rays_keep_their_angles(
    task_name, camera, expected_fovy_deg, expected_width
):
    pinhole = fit_task_to_camera(make_task({"task": task_name}), camera).camera
    assert (pinhole.height, pinhole.width) == (90, expected_width)
    assert pinhole.fovy_deg == pytest.approx(expected_fovy_deg)
    moments = cv2.moments(Framing(pinhole, *camera).mask(render_target(*camera)))
    centre_px = np.array([moments["m10"], moments["m01"]]) / moments["m00"] + 0.5
    ray = (centre_px - [pinhole.width / 2, pinhole.height / 2]) / pinhole.focal_px
    np.testing.assert_allclose(ray, TARGET_RAY, atol=0.005)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"fovy": 40}, (120, 40)),
        ({"fovy": 80}, (120, 57)),
        ({"image_width": 180}, (180, 39.8)),
    ],
)
def test_explicit_settings_crop_the_view_and_never_widen_it(settings, expected):
    task = make_task({"task": "ur10e-reach"} | settings)
    pinhole = fit_task_to_camera(task, create_camera(480, 640, 57), settings).camera
    assert (pinhole.width, pinhole.fovy_deg) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("scale", [1, 5])
def test_simulators_camera_changes_nothing(scale):
    assert fit_task_to_camera(TASK, create_camera(90 * scale, 160 * scale, 65)) is TASK


@pytest.mark.parametrize("settings", [{"action": "joints"}, {"agent": "rgb-mask"}])
def test_task_that_depends_on_its_lens_keeps_it(settings):
    task = make_task({"task": "ur10e-reach"} | settings)
    assert fit_task_to_camera(task, create_camera(480, 848, 42)) is task


@pytest.mark.parametrize("intrinsics", [Intrinsics(0, 0, 0, 0), Intrinsics(600, 600, 700, 240)])
def test_invalid_intrinsics_are_refused(intrinsics):
    with pytest.raises(UserError, match="Calibrate"):
        fit_task_to_camera(TASK, (intrinsics, 480, 640))
