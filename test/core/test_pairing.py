import numpy as np
import pytest

from maskgcrl.core.pairing import JOINT_TOLERANCE_NS, JointHistory, Pairer

MS = 10**6


def history(*stamps_ms):
    """A joint that turns at 1 rad/s."""
    joints = JointHistory()
    for stamp in stamps_ms:
        joints.add(stamp * MS, np.array([stamp / 1000]), np.ones(1))
    return joints


@pytest.mark.parametrize("stamp_ms", [100, 104, 110, 139, 285, 330])
def test_joints_are_estimated_near_a_sample(stamp_ms):
    joints = history(100, 110, 50, 300).at(stamp_ms * MS, JOINT_TOLERANCE_NS)
    assert joints == pytest.approx([stamp_ms / 1000])


@pytest.mark.parametrize("stamp_ms", [99, 141, 269, 331])
def test_joints_are_unknown_far_from_one(stamp_ms):
    assert history(100, 110, 300).at(stamp_ms * MS, JOINT_TOLERANCE_NS) is None


def test_only_pieces_of_one_stamp_make_an_instant_and_time_goes_forward():
    pairer = Pairer(["mask", "reward"], exact_joints=False)
    pairer.add("mask", 1, "mask 1")
    pairer.add("reward", 2, "reward 2")
    assert pairer.take() is None
    pairer.add("mask", 2, "mask 2")
    assert pairer.take() == (2, {"mask": "mask 2", "reward": "reward 2"})
    for piece in ("mask", "reward"):
        pairer.add(piece, 1, "late")
    assert pairer.take() is None


def test_lock_step_waits_for_the_joints_of_the_very_stamp():
    pairer = Pairer(["mask", "joints"], exact_joints=True)
    pairer.joints.add(10, np.zeros(1), np.ones(1))
    pairer.add("mask", 11, "mask")
    assert pairer.take() is None
    pairer.joints.add(11, np.ones(1), np.ones(1))
    assert pairer.take()[1]["joints"] == [1]


def test_pieces_that_never_find_a_partner_are_forgotten():
    pairer = Pairer(["mask", "reward"], exact_joints=False)
    for stamp in range(1000):
        pairer.add("mask", stamp, None)
    pairer.add("reward", 0, None)
    assert pairer.take() is None
    pairer.add("reward", 999, None)
    assert pairer.take()[0] == 999
