"""Tests download nothing, so those of the real detector run only where it is cached."""

from importlib.util import find_spec
from pathlib import Path

import matplotlib
import pytest

from maskgcrl.perception.settings import OpenVocabSettings

PHOTOGRAPH = Path(matplotlib.get_data_path(), "sample_data", "grace_hopper.jpg")


def _is_cached(name):
    if not find_spec("transformers"):
        return False
    from huggingface_hub import try_to_load_from_cache

    return isinstance(try_to_load_from_cache(name, "model.safetensors"), str)


def _needs(*settings):
    names = [getattr(OpenVocabSettings(), setting) for setting in settings]
    return pytest.mark.skipif(not all(map(_is_cached, names)), reason=f"Needs {names} in the cache")


needs_owl_vit = _needs("detector_model")
needs_detector = _needs("detector_model", "checker_model")
needs_sam = _needs("silhouette_model")
