from pathlib import Path

import numpy as np
import pytest

from maskgcrl.core.errors import UserError
from maskgcrl.core.robots import load_robot
from maskgcrl.hardware.franka_models import check_description, fr3_speed_limit, model_of_library


@pytest.mark.parametrize(("model", "other"), [("panda", "fr3"), ("fr3", "panda")])
def test_neither_models_limits_pass_for_the_others(model, other):
    check_description(load_robot(model).model_copy(update={"name": "mine"}), model)
    with pytest.raises(UserError, match=f"Use the robot '{model}'"):
        check_description(load_robot(other).model_copy(update={"name": model}), model)


def test_the_library_names_the_model():
    assert model_of_library("/lib/libfranka-0a1b2c3d.so.0.9.2") == "panda"
    assert model_of_library("/lib/libfranka.so.0.10.0") == "fr3"
    with pytest.raises(UserError, match="Cannot tell"):
        model_of_library("/lib/libfranky.so")


def test_the_installed_wheel_shows_its_version():
    franky = pytest.importorskip("franky")
    model = model_of_library(Path("/proc/self/maps").read_text())
    assert model == "fr3" or not hasattr(franky.Robot, "model_urdf")


@pytest.mark.parametrize("sign", [1, -1])
def test_the_fr3s_speed_is_just_legal_at_the_end_of_the_horizon(sign):
    position = load_robot("fr3").home
    position[1] = sign * 1.7
    speed = fr3_speed_limit(position, np.full(7, sign), 0.1)[1]
    assert speed == pytest.approx(np.sqrt(5.17 * (1.7918 - 1.7 - 0.1 * speed)) - 0.2)
    position[1] = sign * 1.9
    assert fr3_speed_limit(position, np.full(7, sign), 0.1)[1] == 0
    assert fr3_speed_limit(position, np.full(7, -sign), 0.1)[1] > 2
