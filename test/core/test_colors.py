import numpy as np
import pytest

from maskgcrl.core.colors import COLORS, RGB, color_mask
from maskgcrl.core.errors import UserError


@pytest.mark.parametrize("light", [1.0, 0.75])
@pytest.mark.parametrize("color", COLORS)
def test_each_colour_finds_its_own_patch_and_no_other(color, light):
    found = [
        name
        for name, rgb in RGB.items()
        if color_mask(np.full((2, 2, 3), 255 * light * np.array(rgb), np.uint8), color).any()
    ]
    assert found == [color]


def test_only_the_largest_patch_is_kept_and_red_wraps_round_the_hues():
    image, expected = np.full((20, 30, 3), 128, np.uint8), np.zeros((20, 30), np.uint8)
    image[5:10, 5:10], image[10:15, 5:10] = (220, 30, 10), (220, 10, 30)
    image[0, 0] = image[12:, 25:] = 220, 10, 10
    expected[5:15, 5:10] = 255
    assert (color_mask(image, "red") == expected).all()


def test_an_unknown_colour_names_the_nearest():
    with pytest.raises(UserError, match=r"'gren'.*Did you mean 'green'.*Valid: red"):
        color_mask(np.zeros((2, 2, 3), np.uint8), "gren")
