import cv2
import numpy as np
import pytest
from peers.ur_kinematics import compute_tcp_pose

from maskgcrl.core.errors import UserError
from maskgcrl.core.robots import load_robot
from maskgcrl.core.schema import write_yaml
from maskgcrl.hardware.kinematics_check import check_kinematics

TCP_OFFSET = [0.02, -0.01, 0.2, 0.4, 0.1, -1.2]
JOINT_SAMPLES = np.random.default_rng(0).uniform(-np.pi, np.pi, (50, 6))


def convert_to_matrix(pose):
    rotation = cv2.Rodrigues(np.array(pose[3:]))[0]
    return np.block([[rotation, np.reshape(pose[:3], (3, 1))], [np.eye(4)[3]]])


def check_against_model(arm, model, joints, calibration_error=0.0):
    tcp_pose = compute_tcp_pose(model, joints, TCP_OFFSET, calibration_error)
    return check_kinematics(arm, joints, convert_to_matrix(tcp_pose), convert_to_matrix(TCP_OFFSET))


@pytest.mark.parametrize(
    ("robot", "model", "other_model"), [("ur5e", "UR5", "UR10"), ("ur10e", "UR10", "UR5")]
)
def test_only_the_described_model_passes_in_any_pose(robot, model, other_model):
    arm = load_robot(robot)
    for joints in JOINT_SAMPLES:
        assert check_against_model(arm, model, joints).position_m < 1e-6
        assert check_against_model(arm, model, joints, calibration_error=0.001).position_m > 1e-4
        with pytest.raises(UserError, match="flange pose differs"):
            check_against_model(arm, other_model, joints)


def test_rig_may_select_other_frames_than_the_controllers(tmp_path):
    rig = load_robot("ur10e").rig.model_dump(mode="json")
    rig |= {"base_frame": "base_link", "flange_frame": "flange"}
    write_yaml(rig_file := tmp_path / "rig.yaml", rig)
    error = check_against_model(load_robot("ur10e", rig_file), "UR10", JOINT_SAMPLES[0])
    assert error == pytest.approx((0, 0), abs=1e-4)
