"""OWL-ViT and OWLv2, which score each image patch against a vector for each phrase."""

from functools import lru_cache
from typing import Any

import numpy as np
import torch

from maskgcrl.core.arrays import Floats, Image
from maskgcrl.core.images import resized
from maskgcrl.perception import integers, tensors
from maskgcrl.perception.detection import Thresholds
from maskgcrl.perception.prompts import with_article


class Owl:
    """The network. It learned on squares with the image at the top left and padding elsewhere."""

    def __init__(
        self, model: Any, tokenizer: Any, device: torch.device, dtype: torch.dtype
    ) -> None:
        self._model, self._tokenizer = model.to(device), tokenizer
        self._device, self._dtype = device, dtype
        self._towers, vision = getattr(model, model.config.model_type), model.config.vision_config
        self._side, self._patch = vision.image_size, vision.patch_size
        # The heads stay in float32: bfloat16 would round a box to steps of three pixels.
        for layer in self._towers.vision_model.modules():
            if isinstance(layer, torch.nn.Linear):
                layer.to(dtype)
        if integers.suits(device, dtype):
            integers.convert(self._towers.vision_model.encoder)
        self._vector = lru_cache(1024)(self._encode)

    def _encode(self, phrase: str) -> torch.Tensor:
        tokens = self._tokenizer(
            f"a photo of {with_article(phrase)}",
            truncation=True,
            max_length=self._model.config.text_config.max_position_embeddings,
            return_tensors="pt",
        )
        text = self._towers.text_model(input_ids=tokens.input_ids.to(self._device))
        vector: torch.Tensor = self._towers.text_projection(text.pooler_output)[0]
        return vector

    def _whole(
        self, image: Image, phrases: tuple[str, ...], multiple: int, padding: int
    ) -> tuple[Floats, Floats]:
        """`look` at the image, scaled to the square and padded to a multiple of some pixels."""
        scale = self._side / max(image.shape[:2])
        height, width = (max(round(side * scale), 1) for side in image.shape[:2])
        margins = (0, -height % multiple), (0, -width % multiple), (0, 0)
        padded = np.pad(resized(image, height, width), margins, constant_values=padding)
        boxes, scores = self._corner(padded, phrases)
        return boxes / scale, scores

    @torch.inference_mode()
    def _corner(self, image: Image, phrases: tuple[str, ...]) -> tuple[Floats, Floats]:
        """Run on the square's top left patches alone, which `image` fills."""
        model, vision, count = self._model, self._towers.vision_model, self._side // self._patch
        grid = torch.arange(count**2, device=self._device).view(count, count)
        places = grid[: image.shape[0] // self._patch, : image.shape[1] // self._patch].flatten()
        pixels, embeddings = (
            tensors.pixel_values(image, tensors.CLIP, self._device),
            vision.embeddings,
        )
        with torch.autocast(self._device.type, self._dtype, enabled=self._dtype != torch.float32):
            positions = embeddings.position_embedding.weight
            patches = embeddings.patch_embedding(pixels)[0].flatten(1).T + positions[1:][places]
            tokens = torch.cat([embeddings.class_embedding + positions[:1], patches])[None]
            tokens = vision.encoder(inputs_embeds=vision.pre_layernorm(tokens))[0]
        tokens = vision.post_layernorm(tokens.float())
        features = model.layer_norm(tokens[:, 1:] * tokens[:, :1])
        queries = torch.stack([self._vector(phrase) for phrase in phrases])[None]
        scores = model.class_predictor(features, queries)[0][0].sigmoid()
        boxes = (model.box_head(features)[0] + model.box_bias.to(self._device)[places]).sigmoid()
        return tensors.corners(boxes, self._side, self._side), scores.cpu().numpy()


class OwlVit(Owl):
    """Leaving out the padding halves the work on a wide image."""

    thresholds = Thresholds(find=0.1, keep=0.004)

    def look(self, image: Image, phrases: tuple[str, ...]) -> tuple[Floats, Floats]:
        return self._whole(image, phrases, self._patch, padding=128)


class OwlV2(Owl):
    thresholds = Thresholds(find=0.2, keep=0.1)

    def look(self, image: Image, phrases: tuple[str, ...]) -> tuple[Floats, Floats]:
        return self._whole(image, phrases, self._side, padding=0)
