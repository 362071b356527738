"""SAM 2 as an outliner. It sees a close-up of the box, at a sixteenth of its usual pixels."""

from typing import Any

import cv2
import numpy as np
import torch

from maskgcrl.core.arrays import Floats, Image, Mask
from maskgcrl.core.boxes import filled
from maskgcrl.perception import tensors
from maskgcrl.perception.close_ups import close_up

_SIDE_PX, _SPAN = 256, 1.5


def for_close_ups(config: Any) -> Any:
    config.prompt_encoder_config.image_size = _SIDE_PX
    config.vision_config.backbone_feature_sizes = [[_SIDE_PX // step] * 2 for step in (4, 8, 16)]
    return config


class Sam:
    def __init__(self, model: Any, device: torch.device, dtype: torch.dtype) -> None:
        self._model, self._device, self._dtype = model.to(device), device, dtype

    def __call__(self, image: Image, box: Floats) -> Mask:
        near, transform = close_up(image, box, _SIDE_PX, _SPAN)
        corners = box.reshape(2, 2) @ transform[:, :2] + transform[:, 2]
        halved = self._dtype != torch.float32
        with torch.inference_mode(), torch.autocast(self._device.type, self._dtype, enabled=halved):
            output = self._model(
                pixel_values=tensors.pixel_values(near, tensors.IMAGENET, self._device),
                input_boxes=torch.tensor(corners, device=self._device).float().view(1, 1, 4),
                multimask_output=False,
            )
        logits = cv2.resize(output.pred_masks[0, 0, 0].float().cpu().numpy(), near.shape[:2])
        whole = cv2.warpAffine(
            logits, transform, image.shape[1::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        )
        mask: Mask = filled(box, image.shape) * np.greater(whole, 0)
        return mask
