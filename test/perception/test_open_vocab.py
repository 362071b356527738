"""Each adapter against the model's own forward pass, on the real architecture with small random
weights. These tests say nothing of how well OWLv2 and Grounding DINO detect."""

import numpy as np
import pytest
import torch
from peers.gpu import DEVICES

from maskgcrl.core.errors import UserError
from maskgcrl.perception import integers, open_vocab, tensors
from maskgcrl.perception.detection import Detector, Thresholds
from maskgcrl.perception.models import pretrained
from maskgcrl.perception.settings import OpenVocabSettings

transformers = pytest.importorskip("transformers")
PHRASES = ("red apple", "cup")
WORDS = {"[PAD]": 0, "[UNK]": 100, "[CLS]": 101, "[SEP]": 102, ".": 1012}
WORDS |= {word: 200 + i for i, word in enumerate(["a", "photo", "of", "red", "apple", "cup"])}
SMALL = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1}
SMALL |= {"num_attention_heads": 2}


def configuration(kind):
    text = {**SMALL, "vocab_size": 1100}
    if kind != "grounding-dino":
        vision = {**SMALL, "image_size": 64, "patch_size": 16}
        return transformers.AutoConfig.for_model(
            kind, text_config=text, vision_config=vision, projection_dim=32, initializer_factor=0.1
        )
    backbone = transformers.SwinConfig(
        embed_dim=8, depths=[1] * 4, num_heads=[1] * 4, out_indices=[3, 4], patch_size=16
    )
    return transformers.GroundingDinoConfig(
        backbone_config=backbone,
        text_config={"model_type": "bert", **text},
        d_model=32,
        encoder_layers=1,
        decoder_layers=2,
        encoder_ffn_dim=32,
        decoder_ffn_dim=32,
        num_queries=10,
    )


@pytest.fixture(scope="module", params=["owlvit", "owlv2", "grounding-dino"])
def saved(request, tmp_path_factory):
    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("model")
    kind = transformers.AutoModelForZeroShotObjectDetection
    network = kind.from_config(configuration(request.param)).eval()
    network.save_pretrained(folder)
    names = {number: word for word, number in WORDS.items()}
    tokenizer = transformers.BertTokenizer({names.get(i, f"w{i}"): i for i in range(1100)})
    tokenizer.save_pretrained(folder)
    return folder, network, tokenizer


def load(folder, **settings):
    settings |= {"detector_model": str(folder), "checker_model": "none"}
    return open_vocab.load_detector(OpenVocabSettings(**settings)).model


def noise(height, width):
    return np.random.default_rng(0).integers(256, size=(height, width, 3), dtype=np.uint8)


@pytest.mark.parametrize("device", DEVICES)
@torch.no_grad()
def test_the_adapter_gives_what_the_models_own_forward_pass_does(saved, monkeypatch, device):
    (folder, network, tokenizer), cpu = saved, torch.device("cpu")
    monkeypatch.setattr(open_vocab, "placement", lambda _: (torch.device(device), torch.float32))
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    monkeypatch.setattr(integers, "suits", lambda *_: False)
    if network.config.model_type == "grounding-dino":
        image, tokens = noise(800, 900), tokenizer("red apple. cup.", return_tensors="pt")
        output = network(pixel_values=tensors.pixel_values(image, tensors.IMAGENET, cpu), **tokens)
        logits = torch.stack([output.logits[0, :, 1:3].amax(1), output.logits[0, :, 4]], 1)
    else:
        image, texts = noise(64, 64), [f"a photo of a {phrase}" for phrase in PHRASES]
        tokens = tokenizer(texts, padding=True, return_tensors="pt")
        pixels = tensors.pixel_values(image, tensors.CLIP, cpu)
        output = network(tokens.input_ids, pixels, tokens.attention_mask)
        logits = output.logits[0]
    boxes, scores = load(folder).look(image, PHRASES)
    wanted = transformers.image_transforms.center_to_corners_format(output.pred_boxes[0]).numpy()
    np.testing.assert_allclose(boxes, wanted * (image.shape[1::-1] * 2), atol=0.01)
    np.testing.assert_allclose(scores, logits.sigmoid(), atol=1e-4)
    assert scores.std() > 1e-3


@pytest.mark.parametrize("device", DEVICES)
def test_text_is_encoded_once_and_any_shape_of_image_does(saved, device):
    model, encodings = load(saved[0], detector_device=device, detector_threshold=0.002), []
    assert model.thresholds == (0.002, 0.002)
    for name, module in model._model.named_modules():
        if name.endswith(("text_model", "text_backbone.backbone")):
            module.register_forward_hook(lambda *_: encodings.append(1))
    model.look(noise(45, 80), PHRASES)
    once = len(encodings)
    boxes, scores = model.look(noise(70, 33), PHRASES)
    assert len(encodings) == once > 0
    assert scores.shape == (len(boxes), 2) and np.isfinite(boxes).all()


def test_a_missing_or_unsuitable_model_says_what_to_do(tmp_path):
    with pytest.raises(UserError, match="give its path as detector_model"):
        load(tmp_path)
    transformers.BertConfig().save_pretrained(tmp_path)
    with pytest.raises(UserError, match="is a bert model"):
        load(tmp_path)


def test_a_folder_without_the_tokenizer_is_refused(saved, tmp_path):
    saved[1].save_pretrained(tmp_path)
    with pytest.raises(UserError, match="Cannot load the model"):
        load(tmp_path)


def test_what_the_cache_lacks_is_asked_of_the_hub(monkeypatch):
    """With a model's configuration cached and its tokenizer not, transformers raises ValueError."""

    def from_pretrained(name, local_files_only):
        if local_files_only:
            raise ValueError("Unrecognized configuration class")
        return f"{name}, downloaded"

    monkeypatch.setattr(transformers.AutoConfig, "from_pretrained", from_pretrained)
    assert pretrained("AutoConfig", "model", "detector_model") == "model, downloaded"


@pytest.mark.skipif(not integers.suits(torch.device("cpu"), torch.float32), reason="Needs AVX2")
@torch.no_grad()
def test_integer_layers_keep_small_tokens_beside_huge_ones_and_never_overflow():
    torch.manual_seed(0)
    layer, tokens = torch.nn.Linear(256, 64), torch.randn(1, 5, 256)
    layer.weight[0], tokens[0, 0], tokens[0, 1], tokens[0, 2] = 1.0, 1000.0, 0.0, -7.0
    wanted = layer(tokens)
    error = (integers.IntegerLinear(layer)(tokens) - wanted).norm(dim=2) / wanted.norm(dim=2)
    assert error.max() < 0.02


def test_a_box_that_another_phrase_fits_better_is_not_the_target():
    class Fixed:
        thresholds = Thresholds(0.2, 0.1)

        def look(self, image, phrases):
            boxes = [[0, 0, 10, 10], [1, 0, 10, 10], [20, 0, 30, 10], [40, 0, 99, 10]]
            scores = [[0.5, 0.1], [0.3, 0.6], [0.3, 0.1], [0.15, 0.0]]
            return np.array(boxes, float), np.array(scores)

    found, beaten, faint = Detector(Fixed()).detect(noise(20, 50), PHRASES)
    assert (found.found, found.box[0]) == (True, 20)
    assert (beaten.found, beaten.rival) == (False, "cup")
    assert (faint.found, faint.rival, faint.box[2]) == (False, "", 50)
