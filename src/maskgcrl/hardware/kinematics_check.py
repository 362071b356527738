"""Compares the flange pose that a controller reports with the description's kinematics."""

from typing import NamedTuple

import numpy as np

from maskgcrl.core.arrays import Floats
from maskgcrl.core.errors import UserError
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.robots import Arm
from maskgcrl.hardware.handeye import separation

# These allow for a factory calibration. A UR5e's and a UR10e's flanges are at least 24 mm apart.
MAX_POSITION_ERROR_M = 0.02
MAX_ORIENTATION_ERROR_DEG = 2.0


class FlangeError(NamedTuple):
    """The difference between the controller's flange pose and the description's."""

    position_m: float
    orientation_deg: float

    def __str__(self) -> str:
        return f"{self.position_m * 1000:.1f} mm and {self.orientation_deg:.1f}°"


def check_kinematics(arm: Arm, joints: Floats, tcp_pose: Floats, tcp_offset: Floats) -> FlangeError:
    """Raise `UserError` if `arm` does not describe the robot that reported these values.

    `tcp_pose` (4, 4) is in the controller's base frame at `joints`, and `tcp_offset` (4, 4) is the
    controller's TCP in its flange frame.
    """
    reported = arm.compute_controller_base() @ tcp_pose @ np.linalg.inv(tcp_offset)
    expected = Kinematics(arm).flange(joints) @ arm.compute_controller_flange()
    error = FlangeError(*separation(expected, reported))
    if not (
        error.position_m <= MAX_POSITION_ERROR_M
        and error.orientation_deg <= MAX_ORIENTATION_ERROR_DEG
    ):
        raise UserError(
            f"The controller's flange pose differs from that of the description {arm.name!r} by "
            f"{error}; the limit is {FlangeError(MAX_POSITION_ERROR_M, MAX_ORIENTATION_ERROR_DEG)}."
            " Give the connected arm's own description as robot: its shipped name, or its URDF."
        )
    return error
