"""The mask paper's changes to camera images: colour, blur, and blending with photographs."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image as Picture
from PIL import ImageOps

from maskgcrl.core.arrays import Array, Floats, Image
from maskgcrl.core.camera import Pinhole
from maskgcrl.core.errors import UserError, require

MOST_PHOTOS = 5000
_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".webp")


def recolour(images: Sequence[Image], factors: Floats) -> list[Image]:
    """`factors` is (N, 4): each image's brightness, contrast, saturation and σ of blur."""
    kornia, torch = require("kornia", "sim2real"), require("torch", "sim2real")
    brightness, contrast, saturation, sigma = torch.tensor(factors.T, dtype=torch.float32)
    batch = torch.from_numpy(np.stack(images)).permute(0, 3, 1, 2).contiguous() / 255
    batch = kornia.enhance.adjust_brightness_accumulative(batch, brightness)
    batch = kornia.enhance.adjust_contrast_with_mean_subtraction(batch, contrast)
    batch = kornia.enhance.adjust_saturation_with_gray_subtraction(batch, saturation)
    batch = kornia.filters.gaussian_blur2d(batch, 5, sigma[:, None].expand(-1, 2))
    return list((255 * batch).round().byte().permute(0, 2, 3, 1).contiguous().numpy())


def blend(image: Image, photo: Image, share: float) -> Image:
    """`share` is the simulated image's."""
    return np.asarray(cv2.addWeighted(image, share, photo, 1 - share, 0), np.uint8)


def read_photos(folder: Path, camera: Pinhole) -> Array:
    """The photographs in and below `folder`, cropped to the camera's size: (N, H, W, 3)."""
    paths = sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in _SUFFIXES and not path.name.startswith(".")
    )
    if not paths:
        raise UserError(f"{folder} is not a folder with photographs ({', '.join(_SUFFIXES)}).")
    if len(paths) > MOST_PHOTOS:
        raise UserError(f"{folder} holds {len(paths):,} photographs; the limit is {MOST_PHOTOS:,}.")
    return np.stack([_read(path, (camera.width, camera.height)) for path in paths])


def _read(path: Path, size: tuple[int, int]) -> Image:
    try:
        with Picture.open(path) as photo:
            photo.draft("RGB", size)
            return np.asarray(ImageOps.fit(ImageOps.exif_transpose(photo).convert("RGB"), size))
    except (OSError, Picture.DecompressionBombError) as error:
        raise UserError(f"Cannot read the photograph {path}: {error}") from None
