"""CLIP text embeddings of objects' names, for the clip goal."""

from functools import cache

import torch

from maskgcrl.core.arrays import Floats
from maskgcrl.core.errors import UserError
from maskgcrl.core.observations import CLIP_SIZE
from maskgcrl.perception.models import pretrained


@cache
def embed(model_name: str, phrases: tuple[str, ...]) -> Floats:
    """A unit vector for each phrase, (len(phrases), 512)."""
    model = pretrained("AutoModel", model_name, "clip_model")
    tokenizer = pretrained("AutoTokenizer", model_name, "clip_model")
    if not hasattr(model, "text_projection"):
        raise UserError(f"{model_name} has no CLIP text tower. Give a CLIP or an OWL-ViT model.")
    tokens = tokenizer(list(phrases), padding=True, truncation=True, return_tensors="pt")
    with torch.no_grad():
        vectors = model.text_projection(model.text_model(**tokens).pooler_output)
    if vectors.shape[1] != CLIP_SIZE:
        raise UserError(f"{model_name} gives {vectors.shape[1]} numbers a text, not {CLIP_SIZE}.")
    return torch.nn.functional.normalize(vectors.float()).numpy()
