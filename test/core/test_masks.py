import numpy as np
import pytest

from maskgcrl.core import masks


def test_two_corner_pixels_as_a_box_and_as_a_silhouette():
    silhouette, box = np.zeros((2, 10, 20), np.uint8)
    silhouette[2, 10] = silhouette[5, 19] = box[2:6, 10:] = 255
    assert (masks.shaped(silhouette, "box") == box).all()
    assert (masks.shaped(silhouette, "silhouette") == silhouette).all()
    assert (masks.area(box), masks.area(silhouette)) == (40 / 200, 2 / 200)
    assert masks.geometry(silhouette) == pytest.approx((0.5, -0.2, 0.5, 0.4, 0.1, 1))


def test_an_empty_mask_stays_empty_and_a_full_one_is_centred():
    empty = np.zeros((10, 20), np.uint8)
    assert not masks.shaped(empty, "box").any()
    assert masks.geometry(empty) == (0,) * masks.GEOMETRY_SIZE
    assert masks.geometry(empty + 255) == (0, 0, 1, 1, 1, 1)
