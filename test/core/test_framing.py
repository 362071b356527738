import cv2
import numpy as np
import pytest

from maskgcrl.core.camera import Pinhole
from maskgcrl.core.devices import Intrinsics
from maskgcrl.core.errors import UserError
from maskgcrl.core.framing import Framing, intrinsics_of, widest_fovy

POLICY = Pinhole(90, 160, 50)


def spot(lens, height, width):
    """A disc round the ray (0.3, −0.2, 1)."""
    rows, columns = np.mgrid[:height, :width]
    x, y = (columns - lens.cx) / lens.fx, (rows - lens.cy) / lens.fy
    return 255 * (np.hypot(x - 0.3, y + 0.2) < 0.1).astype(np.uint8)


@pytest.mark.parametrize(
    ("lens", "size"),
    [
        (Intrinsics(430, 430, 423.5, 239.5), (480, 848)),
        (Intrinsics(300, 330, 340, 220), (480, 640)),
        (Intrinsics(200, 200, 239.5, 423.5), (848, 480)),
    ],
    ids=["wider", "4:3 and off centre", "upright"],
)
def test_any_camera_gives_the_mask_that_the_policy_s_own_would(lens, size):
    framed = Framing(POLICY, lens, *size).mask(spot(lens, *size))
    expected = spot(intrinsics_of(POLICY), 90, 160)
    np.testing.assert_allclose(cv2.boundingRect(framed), cv2.boundingRect(expected), atol=1)


def test_the_policy_s_own_camera_is_left_as_it_is():
    image = np.random.default_rng(0).integers(256, size=(90, 160, 3), dtype=np.uint8)
    assert (Framing(POLICY, intrinsics_of(POLICY), 90, 160).image(image) == image).all()


def test_a_narrow_camera_is_refused_with_a_field_of_view_that_fits():
    narrow = Intrinsics(610, 610, 319.5, 239.5), 480, 640
    fovy = widest_fovy(POLICY, *narrow)
    with pytest.raises(UserError, match=f"Learn with fovy {fovy:g} or less"):
        Framing(POLICY, *narrow)
    Framing(Pinhole(90, 160, fovy), *narrow)


@pytest.mark.parametrize("focal", [0.0, np.nan])
def test_an_uncalibrated_camera_is_refused(focal):
    with pytest.raises(UserError, match="Calibrate"):
        Framing(POLICY, Intrinsics(focal, focal, 320, 240), 480, 640)
