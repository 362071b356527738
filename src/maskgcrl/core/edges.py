"""The edges of a mask's box as the camera sees them, and which are the target's own."""

from itertools import product

import cv2
import numpy as np

from maskgcrl.core.arrays import Bools, Floats, Mask
from maskgcrl.core.camera import Pinhole
from maskgcrl.core.poses import into_frame, rotation
from maskgcrl.core.robots import Arm

FINGER_FRACTION = 0.8
"""Fingers may occlude what lies past this fraction of the way from the optical axis to the tool."""
_MIN_HAND_FRACTION = 0.4
_MOUNT_ERROR_M, _MOUNT_ERROR_RAD = 0.01, 0.05


def edges_of(mask: Mask, camera: Pinhole) -> tuple[Floats, Bools] | None:
    """The mask's left, top, right and bottom on the plane z = 1, and which are inside the image."""
    x, y, width, height = cv2.boundingRect(mask)
    if width == 0:
        return None
    pixels, size = np.array([x, y, x + width, y + height]), np.tile(mask.shape[::-1], 2)
    edges = (2 * pixels / size - 1) * np.tile(camera.half_extent, 2)
    return edges, (pixels > 0) & (pixels < size)


def project_tool(tool_m: Floats) -> Floats:
    """The tool point on the plane z = 1. One that is not ahead lies far outside any image."""
    projected: Floats = tool_m[:2] / max(tool_m[2], 1e-3)
    return projected


def compute_hand_fraction(arm: Arm) -> float:
    """As `FINGER_FRACTION`, for the palm too, and allowing for an error in the camera's mount."""
    depth_m, width_m, height_m = arm.gripper.palm_size_m
    hand, camera = rotation(2, arm.gripper.yaw_rad)[:3, :3], arm.rig.camera.matrix()
    tool = project_tool(arm.tool_in_camera())
    length = max(float(np.linalg.norm(tool)), 1e-9)
    fraction = FINGER_FRACTION
    for x_m, y_m in product((-depth_m / 2, depth_m / 2), (-width_m / 2, width_m / 2)):
        corner_m = into_frame(camera, hand @ [x_m, y_m, height_m])
        if corner_m[2] > 0:
            tangent = (corner_m[:2] @ tool / length - _MOUNT_ERROR_M) / corner_m[2]
            fraction = min(fraction, float(tangent - _MOUNT_ERROR_RAD) / length)
    return max(fraction, _MIN_HAND_FRACTION)


def behind_fingers(edges: Floats, tool_m: Floats, fraction: float = FINGER_FRACTION) -> Bools:
    """Which edges of boxes on the plane z = 1, (..., 4), may be the fingers' outline rather than
    the target's. `tool_m` is in the camera's frame."""
    tips = project_tool(tool_m)
    beyond = edges[..., [[0, 1], [2, 1], [2, 3], [0, 3]]] @ tips > fraction * tips @ tips
    hidden: Bools = beyond & beyond[..., [3, 0, 1, 2]]
    return hidden
