"""Images into a model, and boxes out. The processors of `transformers` are several times slower."""

import numpy as np
import torch

from maskgcrl.core.arrays import Floats, Image, Vector3

Normalisation = tuple[Vector3, Vector3]
CLIP: Normalisation = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)
SIGLIP: Normalisation = (0.5, 0.5, 0.5), (0.5, 0.5, 0.5)
IMAGENET: Normalisation = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def pixel_values(image: Image, normalisation: Normalisation, device: torch.device) -> torch.Tensor:
    """(1, 3, H, W)."""
    mean, deviation = 255 * torch.tensor(normalisation, device=device)[..., None, None]
    planes = torch.from_numpy(image).to(device).permute(2, 0, 1)
    values: torch.Tensor = (planes - mean) / deviation
    return values[None]


def corners(boxes: torch.Tensor, height: float, width: float) -> Floats:
    """Boxes in pixels, from centres and sizes as shares of an image, (N, 4)."""
    centre, size = np.split(boxes.float().cpu().numpy(), 2, axis=1)
    pixels: Floats = np.hstack([centre - size / 2, centre + size / 2]) * ([width, height] * 2)
    return pixels
