import pytest

from maskgcrl.core.devices import Grip
from maskgcrl.core.feeling import Feeler, felt
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.robots import load_robot

ARM = load_robot("ur10e")
OPEN, HOLDING, FLICKER = Grip(0.085, False), Grip(0.0425, True), Grip(0.0425, False)
RAISED = ARM.home - [0, 0.2, 0.2, 0, 0, 0]


def test_the_lift_counts_from_the_grasp_through_a_flicker_of_the_flag():
    feel, tool = Feeler(ARM), Kinematics(ARM).tool
    for _ in range(10):
        assert felt(feel(OPEN, RAISED)) == [0, 0, 1, 0]
    feel(HOLDING, ARM.home)
    feel(FLICKER, RAISED)
    rise_m = tool(RAISED)[2] - tool(ARM.home)[2]
    assert felt(feel(HOLDING, RAISED)) == pytest.approx([1, 1, 0.5, rise_m]) and rise_m > 0.1


def test_a_hold_that_was_there_from_the_start_has_no_known_place():
    feel = Feeler(ARM)
    assert felt(feel(HOLDING, ARM.home))[:2] == [1, 1]
    assert feel.taken_at is None
