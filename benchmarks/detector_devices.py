"""The open-vocabulary detector's networks on each device: latency, and error against float32.

The architectures are the default models', with seeded random weights, so nothing is downloaded
and the figures say nothing of how well they detect. The reference is the CPU without quantization.
"""

import json
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np
import torch
import transformers

from maskgcrl.core.arrays import Array
from maskgcrl.core.boxes import filled
from maskgcrl.perception import integers, open_vocab
from maskgcrl.perception.detection import Detector
from maskgcrl.perception.settings import OpenVocabSettings

PHRASES = ("red apple", "cup", "green block")
NOISE = np.random.default_rng(0).integers(256, size=(30, 53, 3), dtype=np.uint8)
IMAGE = cv2.resize(NOISE, (848, 480), interpolation=cv2.INTER_CUBIC)
BOX = np.array([300.0, 150, 460, 330])
CPU_THREADS = 2


def save_random_models(directory: Path) -> dict[str, str]:
    """Returns the settings that name them."""
    torch.manual_seed(0)
    # At the default scale, the random heads saturate every score and box.
    owl_config = transformers.OwlViTConfig(initializer_factor=0.02)
    networks = {
        "detector_model": transformers.OwlViTForObjectDetection(owl_config),
        "checker_model": transformers.SiglipModel(transformers.SiglipConfig()),
        "silhouette_model": transformers.Sam2Model(transformers.Sam2Config()),
    }
    networks["checker_model"].logit_scale.data.fill_(np.log(100))
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "a", "photo", "of", *" ".join(PHRASES).split()]
    tokenizer = transformers.BertTokenizer({word: index for index, word in enumerate(words)})
    for setting, network in networks.items():
        network.save_pretrained(directory / setting)
        tokenizer.save_pretrained(directory / setting)
    return {setting: str(directory / setting) for setting in networks}


def compute_outputs(detector: Detector) -> dict[str, Array]:
    boxes, scores = detector.model.look(IMAGE, PHRASES)
    return {
        "boxes_px": boxes,
        "scores": scores,
        "checker_probabilities": detector.checker.scores(IMAGE, BOX, PHRASES),
        "mask": detector.outliner(IMAGE, BOX)[filled(BOX, IMAGE.shape) > 0] / 255,
    }


def measure_errors(detector: Detector, expected: dict[str, Array]) -> dict[str, float]:
    """The largest difference in each output, and the fraction of the box's pixels that differ."""
    errors = {key: np.abs(x - expected[key]) for key, x in compute_outputs(detector).items()}
    errors["mask"] = errors["mask"].mean()
    return {key: float(f"{error.max():.2g}") for key, error in errors.items()}


def measure_ms(function: Callable[[], object], repeats: int) -> float:
    """The median. Each function returns host arrays, so it has waited for the GPU."""
    durations = []
    for _ in range(1 + repeats):
        start = time.perf_counter()
        function()
        durations.append(time.perf_counter() - start)
    return round(1000 * statistics.median(durations[1:]), 1)


def load_float32_detector(paths: dict[str, str], device: str) -> Detector:
    with (
        patch.object(open_vocab, "placement", return_value=(torch.device(device), torch.float32)),
        patch.object(integers, "suits", return_value=False),
    ):
        return open_vocab.load_detector(OpenVocabSettings(**paths), "silhouette")


def main() -> None:
    torch.set_num_threads(CPU_THREADS)
    with tempfile.TemporaryDirectory() as directory:
        paths = save_random_models(Path(directory))
        expected = compute_outputs(load_float32_detector(paths, "cpu"))
        print(json.dumps({"reference_std": {k: float(x.std()) for k, x in expected.items()}}))
        devices = {"cpu": 5}
        if torch.cuda.is_available():
            devices["cuda"] = 50
            errors = measure_errors(load_float32_detector(paths, "cuda"), expected)
            print(json.dumps({"device": "cuda, float32", "errors": errors}), flush=True)
        for device, repeats in devices.items():
            settings = OpenVocabSettings(**paths, detector_device=device)
            detector = open_vocab.load_detector(settings, "silhouette")
            stages = {
                "owl_vit": partial(detector.model.look, IMAGE, PHRASES),
                "siglip": partial(detector.checker.scores, IMAGE, BOX, PHRASES[:1]),
                "sam2": partial(detector.outliner, IMAGE, BOX),
            }
            latencies = {name: measure_ms(stage, repeats) for name, stage in stages.items()}
            errors = measure_errors(detector, expected)
            print(json.dumps({"device": device, "ms": latencies, "errors": errors}), flush=True)


if __name__ == "__main__":
    main()
