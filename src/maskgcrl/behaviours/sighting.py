"""What one frame tells of an object on the table: its place and its colour."""

from dataclasses import dataclass

import cv2
import numpy as np

from maskgcrl.core.arrays import Floats, Image, Mask
from maskgcrl.core.camera import Pinhole

_RIM_COLORS = 64
_LEAST_FALL = 0.1


@dataclass(frozen=True)
class Sighting:
    xy_m: Floats
    """Where the ray through the mask's middle meets the table, in the base frame."""
    rgb: Floats


def sight(mask: Mask, image: Image, camera: Pinhole, pose: Floats, table_m: float) -> Sighting:
    """`pose` is the camera's, and the mask is not empty."""
    x, y, width, height = cv2.boundingRect(mask)
    middle = np.array([x + (width - camera.width) / 2, y + (height - camera.height) / 2])
    ray = pose[:3, :3] @ np.append(middle / camera.focal_px, 1)
    depth_m = (pose[2, 3] - table_m) / max(-ray[2], _LEAST_FALL)
    return Sighting((pose[:3, 3] + depth_m * ray)[:2], _color(mask, image))


def _color(mask: Mask, image: Image) -> Floats:
    """A box holds background too: take the lit side of what is least like all around it."""
    rim = cv2.dilate(mask, np.ones((7, 7))) > cv2.dilate(mask, np.ones((3, 3)))
    pixels = image[mask > 0] / 255
    if rim.any():
        # A few of the rim's colours stand for all, so that a large box costs no more a pixel.
        around = image[rim][:: max(int(rim.sum()) // _RIM_COLORS, 1)] / 255
        unlike = np.linalg.norm(pixels[:, None] - around, axis=2).min(axis=1)
        pixels = pixels[unlike >= unlike.max() / 2]
    light = pixels.sum(axis=1)
    rgb: Floats = np.median(pixels[light >= np.median(light)], axis=0)
    return rgb
