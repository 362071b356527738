"""Grounding DINO, which reads all phrases as one caption and scores each box for each token."""

from functools import lru_cache
from typing import Any

import torch

from maskgcrl.core.arrays import Floats, Image
from maskgcrl.core.errors import UserError
from maskgcrl.core.images import resized
from maskgcrl.perception import tensors
from maskgcrl.perception.detection import Thresholds

_SHORTER_SIDE, _LONGER_SIDE = 800, 1333


class _Remembering(torch.nn.Module):
    """The text backbone, run only when the caption changes. Its output ignores the image."""

    def __init__(self, backbone: torch.nn.Module) -> None:
        super().__init__()
        self.backbone, self._ids, self._output = backbone, list[list[int]](), None

    def forward(self, input_ids: torch.Tensor, *arguments: Any, **options: Any) -> Any:
        if (ids := input_ids.tolist()) != self._ids:
            self._output, self._ids = self.backbone(input_ids, *arguments, **options), ids
        return self._output


class GroundingDino:
    thresholds = Thresholds(find=0.35, keep=0.25)

    def __init__(
        self, model: Any, tokenizer: Any, device: torch.device, dtype: torch.dtype
    ) -> None:
        self._model, self._tokenizer = model.to(device), tokenizer
        self._device, self._dtype = device, dtype
        model.model.text_backbone = _Remembering(model.model.text_backbone)
        self._caption = lru_cache(64)(self._tokenize)

    def _tokenize(self, phrases: tuple[str, ...]) -> tuple[Any, list[slice]]:
        """The tokens of "apple. cup.", and each phrase's span among them."""
        tokens = self._tokenizer(". ".join(phrases) + ".", return_tensors="pt")
        ids, stop = tokens.input_ids[0].tolist(), self._tokenizer.convert_tokens_to_ids(".")
        if len(ids) > (most := self._model.config.max_text_len):
            raise UserError(f"Grounding DINO reads at most {most} tokens. List fewer objects.")
        stops = [place for place, token in enumerate(ids) if token == stop]
        spans = [slice(start + 1, end) for start, end in zip([0, *stops], stops, strict=False)]
        return tokens.to(self._device), spans

    def look(self, image: Image, phrases: tuple[str, ...]) -> tuple[Floats, Floats]:
        (tokens, spans), (height, width) = self._caption(phrases), image.shape[:2]
        scale = min(_SHORTER_SIDE / min(height, width), _LONGER_SIDE / max(height, width))
        image = resized(image, max(round(scale * height), 1), max(round(scale * width), 1))
        pixels = tensors.pixel_values(image, tensors.IMAGENET, self._device)
        halved = self._dtype != torch.float32
        with torch.inference_mode(), torch.autocast(self._device.type, self._dtype, enabled=halved):
            output = self._model(pixel_values=pixels, **tokens)
        by_token = output.logits[0].float().sigmoid()
        scores = torch.stack([by_token[:, span].amax(dim=1) for span in spans], dim=1)
        return tensors.corners(output.pred_boxes[0], height, width), scores.cpu().numpy()
