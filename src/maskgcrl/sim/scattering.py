"""The scattered layout: objects stand anywhere on the table that the camera sees from home."""

import numpy as np

from maskgcrl.core.arrays import Floats
from maskgcrl.core.camera import Pinhole
from maskgcrl.core.clearance import tool_bounds
from maskgcrl.core.errors import UserError
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.poses import into_frame
from maskgcrl.core.rig import TYPICAL_CENTRE_M
from maskgcrl.core.robots import Arm

MIN_RADIUS_M = 0.3
"""From the base's axis."""
MIN_AREA_M2 = 0.01
_GRID_STEP_M = 0.02
_REACH_SAMPLE_COUNT = 256


def estimate_reach(arm: Arm) -> float:
    """The flange's greatest distance from the shoulder, in metres, over a fixed sample of poses."""
    lower, upper = arm.joint_limits_rad
    joints = np.random.default_rng(0).uniform(lower, upper, (_REACH_SAMPLE_COUNT, len(lower)))
    kinematics = Kinematics(arm)
    links = kinematics.links(joints)
    flanges_m = links[:, -1, :3] @ kinematics.flange_in_last_link[:, 3]
    return float(np.linalg.norm(flanges_m - links[:, 1, :3, 3], axis=1).max())


class ScatteredLayout:
    """Positions are uniform over the table in view, within the workspace box and in reach."""

    def __init__(self, arm: Arm, camera: Pinhole) -> None:
        kinematics, reach_m = Kinematics(arm), estimate_reach(arm)
        low_m, high_m = (corner.clip(-reach_m, reach_m) for corner in tool_bounds(arm.rig))
        x_m, y_m = np.meshgrid(*(np.arange(low_m[i], high_m[i], _GRID_STEP_M) for i in range(2)))
        z_m = np.full(x_m.size, arm.rig.table_height_m + TYPICAL_CENTRE_M)
        points_m = np.column_stack([x_m.ravel(), y_m.ravel(), z_m])
        local_m = into_frame(kinematics.camera(arm.home), points_m)
        is_in_view = (np.abs(local_m[:, :2]) < local_m[:, 2:] * camera.half_extent).all(axis=1)
        points_m = points_m[is_in_view]
        shoulder_m = kinematics.links(arm.home)[1, :3, 3]
        is_in_reach = np.linalg.norm(points_m - shoulder_m, axis=1) < reach_m
        is_in_reach &= np.linalg.norm(points_m[:, :2], axis=1) > MIN_RADIUS_M
        self._grid_m = points_m[is_in_reach, :2]

    def is_usable(self) -> bool:
        return len(self._grid_m) * _GRID_STEP_M**2 >= MIN_AREA_M2

    def sample_positions(self, separations_m: Floats, rng: np.random.Generator) -> Floats:
        """(N, 2), at least `separations_m` (N, N) apart. Objects that do not fit are left off."""
        if not self.is_usable():
            raise UserError(
                "From home the camera sees no part of the table that the arm can reach inside its "
                "workspace box, so the scattered layout is empty. Check home_rad and camera."
            )
        candidates_m = self._grid_m + rng.uniform(-0.5, 0.5, 2) * _GRID_STEP_M
        positions_m = np.zeros((0, 2))
        for index, row_m in enumerate(separations_m):
            distances_m = np.linalg.norm(candidates_m[:, None] - positions_m, axis=2)
            free_m = candidates_m[(distances_m >= row_m[:index]).all(axis=1)]
            if not len(free_m):
                break
            positions_m = np.vstack([positions_m, rng.choice(free_m)])
        return positions_m
