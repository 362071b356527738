"""SigLIP as a checker. A detector finds objects of 50 pixels well, but names them badly."""

from functools import lru_cache
from typing import Any

import torch
from torch.nn.functional import normalize

from maskgcrl.core.arrays import Floats, Image
from maskgcrl.perception import integers, tensors
from maskgcrl.perception.close_ups import close_up
from maskgcrl.perception.detection import Thresholds
from maskgcrl.perception.prompts import BACKGROUND, with_article

FORMS = "{}", "a photo of {}.", "{} on a table, seen from above.", "a 3d rendering of {}."
_SIDE_PX, _SPAN, _TIGHT_SPAN = 160, 1.6, 1.2
_UNNAMED = -6.0
"""The logit that stands for every object that no phrase names."""
_BACKGROUND_HANDICAP = 2.0
"""Every close-up shows some table and shadow."""


class Siglip:
    thresholds = Thresholds(find=0.5, keep=0.1)

    def __init__(self, model: Any, tokenizer: Any, device: torch.device) -> None:
        self._model, self._tokenizer, self._device = model.to(device), tokenizer, device
        if integers.suits(device, model.dtype):
            integers.convert(model.vision_model.encoder)
            integers.convert(model.text_model.encoder)
        self._vector = lru_cache(1024)(self._encode)

    def _encode(self, phrase: str) -> torch.Tensor:
        # It learned on texts that are padded to the full length, with no attention mask.
        tokens = self._tokenizer(
            [form.format(with_article(phrase)) for form in FORMS],
            padding="max_length",
            truncation=True,
            max_length=self._model.config.text_config.max_position_embeddings,
            return_tensors="pt",
        )
        vectors = self._model.text_model(tokens.input_ids.to(self._device)).pooler_output
        return normalize(normalize(vectors.float()).sum(dim=0), dim=0)

    def scores(self, image: Image, box: Floats, phrases: tuple[str, ...]) -> Floats:
        """Each phrase's share. What is left of 1 is for an object that none of them names."""
        shares = self._shares(close_up(image, box, _SIDE_PX, _SPAN).image, phrases)
        if shares.argmax() or shares[0] >= self.thresholds.find:
            return shares
        # The target leads, but not by enough. Its surroundings may be what is in doubt.
        tight = self._shares(close_up(image, box, _SIDE_PX, _TIGHT_SPAN).image, phrases)
        return tight if tight[0] > shares[0] else shares

    @torch.inference_mode()
    def _shares(self, near: Image, phrases: tuple[str, ...]) -> Floats:
        model = self._model
        pixels = tensors.pixel_values(near, tensors.SIGLIP, self._device).to(model.dtype)
        seen = model.vision_model(pixels, interpolate_pos_encoding=True).pooler_output
        cosines = torch.stack(list(map(self._vector, phrases))) @ normalize(seen.float())[0]
        logits = (cosines * model.logit_scale.float().exp() + model.logit_bias).cpu()
        logits[1:] -= _BACKGROUND_HANDICAP * torch.tensor([p in BACKGROUND for p in phrases[1:]])
        return torch.cat([logits, torch.tensor([_UNNAMED])]).softmax(dim=0)[:-1].numpy()
