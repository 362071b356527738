"""The settings of the open-vocabulary detector. Needs no torch to import."""

from typing import Literal

from pydantic import Field

from maskgcrl.core.schema import Record
from maskgcrl.core.settings import Names


class OpenVocabSettings(Record):
    """The open-vocabulary detector."""

    detector_model: str = Field("google/owlvit-base-patch32", min_length=1)
    """An OWL-ViT, OWLv2 or Grounding DINO model, by name or folder."""
    checker_model: str = Field("google/siglip2-base-patch16-224", min_length=1)
    """The SigLIP model, by name or folder, that judges a close-up of each box; or none."""
    silhouette_model: str = Field("facebook/sam2.1-hiera-tiny", min_length=1)
    """For mask_shape silhouette: a SAM 2 model, by name or folder."""
    detector_device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where the models run."""
    detector_threshold: float | None = Field(None, gt=0, lt=1)
    """The score that the target needs. Each kind of model has its own default."""
    others: Names = ()
    """Other objects in view, whose names compete with the target's for each box."""
