"""Cutting any camera's view down to the one that a policy was trained with."""

import math

import cv2
import numpy as np

from maskgcrl.core.arrays import Array, Image, Mask
from maskgcrl.core.camera import Pinhole
from maskgcrl.core.devices import Intrinsics
from maskgcrl.core.errors import UserError

# A view may fall short of the policy's by this share, and is then stretched.
_SLACK = 0.03


class Framing:
    """Takes images and masks of any size that show the camera's whole view."""

    def __init__(self, wanted: Pinhole, intrinsics: Intrinsics, height: int, width: int) -> None:
        check_intrinsics(intrinsics, height, width)
        self._size = wanted.width, wanted.height
        size = np.array([width, height])
        centre = (np.array([intrinsics.cx, intrinsics.cy]) + 0.5) / size
        half = wanted.half_extent * [intrinsics.fx, intrinsics.fy] / size
        if (half > np.minimum(centre, 1 - centre) * (1 + _SLACK)).any():
            fovy = widest_fovy(wanted, intrinsics, height, width)
            raise UserError(
                f"The policy needs a vertical field of view of {wanted.fovy_deg:g}° at "
                f"{wanted.width}×{wanted.height}, and this camera covers {fovy:g}° at that shape. "
                f"Learn with fovy {fovy:g} or less, or use a wider camera."
            )
        self._window = np.clip([centre - half, centre + half], 0, 1)

    def image(self, image: Image) -> Image:
        return self._fit(image, cv2.INTER_AREA)

    def mask(self, mask: Mask) -> Mask:
        """Each pixel takes the value under its centre, as the simulator's rays do."""
        return self._fit(mask, cv2.INTER_NEAREST_EXACT)

    def _fit(self, pixels: Array, interpolation: int) -> Array:
        (left, top), (right, bottom) = np.rint(self._window * pixels.shape[1::-1]).astype(int)
        cut = pixels[top : max(bottom, top + 1), left : max(right, left + 1)]
        return cv2.resize(cut, self._size, interpolation=interpolation)


def check_intrinsics(intrinsics: Intrinsics, height: int, width: int) -> None:
    lens = intrinsics.fx, intrinsics.fy, intrinsics.cx, intrinsics.cy, height, width
    if not all(0 < value < math.inf for value in lens):
        raise UserError("The camera's CameraInfo holds no intrinsics. Calibrate the camera.")
    if not (intrinsics.cx < width - 0.5 and intrinsics.cy < height - 0.5):
        raise UserError(
            f"The camera's CameraInfo has its principal point ({intrinsics.cx:g}, "
            f"{intrinsics.cy:g}) outside its {width}×{height} image. Calibrate the camera."
        )


def compute_centred_extent(intrinsics: Intrinsics, height: int, width: int) -> tuple[float, float]:
    """The half width and half height, at z = 1, of the largest view around the optical axis."""
    return (
        min(intrinsics.cx + 0.5, width - intrinsics.cx - 0.5) / intrinsics.fx,
        min(intrinsics.cy + 0.5, height - intrinsics.cy - 0.5) / intrinsics.fy,
    )


def widest_fovy(shape: Pinhole, intrinsics: Intrinsics, height: int, width: int) -> float:
    """The largest vertical field of view, in whole degrees, that the camera fills at this shape."""
    half_width, half_height = compute_centred_extent(intrinsics, height, width)
    half = min(half_height, half_width * shape.height / shape.width)
    return float(math.floor(math.degrees(2 * math.atan(half)) + 0.01))


def intrinsics_of(camera: Pinhole) -> Intrinsics:
    focal = camera.focal_px
    return Intrinsics(focal, focal, (camera.width - 1) / 2, (camera.height - 1) / 2)
