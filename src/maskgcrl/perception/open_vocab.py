"""Loads the models that the settings name, each with its adapter."""

from collections.abc import Callable, Collection
from typing import Any

from maskgcrl.core.errors import UserError
from maskgcrl.core.files import expanded
from maskgcrl.core.masks import MaskShape
from maskgcrl.perception.detection import Detector, Model, Thresholds
from maskgcrl.perception.grounding_dino import GroundingDino
from maskgcrl.perception.models import placement, pretrained
from maskgcrl.perception.owl import OwlV2, OwlVit
from maskgcrl.perception.sam import Sam, for_close_ups
from maskgcrl.perception.settings import OpenVocabSettings
from maskgcrl.perception.siglip import Siglip

_ADAPTERS: dict[str, Callable[..., Model]] = {
    "owlvit": OwlVit,
    "owlv2": OwlV2,
    "grounding-dino": GroundingDino,
}


def load_detector(settings: OpenVocabSettings, shape: MaskShape = "box") -> Detector:
    device, dtype = placement(settings.detector_device)
    kind, load = _source(settings, "detector_model", _ADAPTERS)
    network = load("AutoModelForZeroShotObjectDetection").float()
    detector = Detector(_ADAPTERS[kind](network, load("AutoTokenizer"), device, dtype))
    if settings.checker_model.lower() != "none":
        _, load = _source(settings, "checker_model", ["siglip"])
        detector.checker = Siglip(load("AutoModel", dtype=dtype), load("AutoTokenizer"), device)
    if shape == "silhouette":
        _, load = _source(settings, "silhouette_model", ["sam2", "sam2_video"])
        network = load("Sam2Model", config=for_close_ups(load("Sam2Config")))
        detector.outliner = Sam(network.float(), device, dtype)
    if find := settings.detector_threshold:
        judge = detector.checker or detector.model
        judge.thresholds = Thresholds(find, min(find, judge.thresholds.keep))
    return detector


def _source(
    settings: OpenVocabSettings, setting: str, kinds: Collection[str]
) -> tuple[str, Callable[..., Any]]:
    """The kind of model that the setting names, and a loader of its parts by their classes."""
    name = str(expanded(getattr(settings, setting)))
    kind = pretrained("AutoConfig", name, setting).model_type
    if kind not in kinds:
        raise UserError(f"{name} is a {kind} model, and {setting} takes: {', '.join(kinds)}.")
    return kind, lambda part, **options: pretrained(part, name, setting, **options)
