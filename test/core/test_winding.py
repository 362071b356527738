import math

import numpy as np
import pytest

from maskgcrl.core.errors import UserError
from maskgcrl.core.homing import Blocked, Homing
from maskgcrl.core.locating import is_home
from maskgcrl.core.robot.winding import check_unwound, find_nearest_home
from maskgcrl.core.robots import load_robot

UR10E = load_robot("ur10e")
WRIST_1, WRIST_3 = np.eye(6)[[3, 5]]
PERIOD_S = 0.04


def run_homing(homing, joints):
    """The final joint positions, and each joint's travel in radians."""
    travel_rad = np.zeros(len(joints))
    for step in range(1000):
        homing.passed(joints)
        if (velocity := homing(joints, step * PERIOD_S)) is None:
            return joints, travel_rad
        joints = joints + velocity * PERIOD_S
        travel_rad += np.abs(velocity) * PERIOD_S
    pytest.fail("Homing did not finish.")


@pytest.mark.parametrize("offset_rad", [0.0, 0.1])
@pytest.mark.parametrize("joint_index", [0, 3])
def test_homing_goes_to_the_nearest_equivalent_position(joint_index, offset_rad):
    wound_home = UR10E.home - math.tau * np.eye(6)[joint_index]
    joints, travel_rad = run_homing(Homing(UR10E, 0.4), wound_home + offset_rad)
    np.testing.assert_allclose(joints, wound_home, atol=0.003)
    assert travel_rad.max() <= offset_rad
    assert is_home(joints, UR10E.home)
    assert not is_home(joints + 0.1, UR10E.home)


def test_homing_undoes_its_own_rotation_of_more_than_half_a_revolution():
    arm = UR10E.model_copy(
        update={"rig": UR10E.rig.model_copy(update={"home_rad": tuple(UR10E.home - 2 * WRIST_3)})}
    )
    homing = Homing(arm, 1.0)
    for joints in np.linspace(arm.home, arm.home + 3.5 * WRIST_3, 100):
        homing.passed(joints)
    assert find_nearest_home(arm, joints)[5] == pytest.approx(math.tau - 2)
    np.testing.assert_allclose(run_homing(homing, joints)[0], arm.home, atol=0.003)


def test_homing_asks_to_unwind_if_the_nearest_position_is_outside_the_limits():
    with pytest.raises(Blocked, match="unwind wrist_3_joint from 344° to 0°"):
        run_homing(Homing(UR10E, 0.4), UR10E.home + 6.0 * WRIST_3)


def test_joint_with_less_than_a_revolution_of_range_has_one_home():
    panda = load_robot("panda")
    joints = np.append(panda.home[:6], -2.8)
    np.testing.assert_array_equal(find_nearest_home(panda, joints), panda.home)


def test_wound_start_is_refused_with_the_joints_name():
    check_unwound(UR10E, UR10E.home + 0.01)
    with pytest.raises(UserError, match="unwind wrist_1_joint from -185° to 175°"):
        check_unwound(UR10E, UR10E.home - math.tau * WRIST_1)
