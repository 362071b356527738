"""The models that look at one box: the checker and the outliner."""

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from peers.models import needs_sam

from maskgcrl.core.boxes import box_of, filled, iou
from maskgcrl.perception import integers, siglip, tensors
from maskgcrl.perception.close_ups import close_up
from maskgcrl.perception.models import placement, pretrained
from maskgcrl.perception.sam import Sam, for_close_ups
from maskgcrl.perception.settings import OpenVocabSettings

transformers = pytest.importorskip("transformers")


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(0, 600), st.integers(0, 300), st.integers(20, 390), st.integers(20, 190))
def test_a_close_up_shows_the_whole_box_where_its_transform_says(left, top, width, height):
    box = np.array([left, top, left + width, top + height], float) + 4
    near, transform = close_up(np.dstack([filled(box, (500, 1000))] * 3), box, 160, 1.6)
    wanted = box.reshape(2, 2) @ transform[:, :2] + transform[:, 2]
    seen = box_of(np.uint8(near[..., 0] > 127))
    np.testing.assert_allclose(seen, wanted.ravel(), atol=2.5)


@torch.no_grad()
def test_the_checker_gives_the_shares_of_siglips_own_logits_and_encodes_text_once(monkeypatch):
    torch.manual_seed(0)
    small = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1}
    small |= {"num_attention_heads": 2}
    text = {**small, "vocab_size": 8, "max_position_embeddings": 6}
    network = transformers.SiglipModel(
        transformers.SiglipConfig(text_config=text, vision_config=small)
    ).eval()
    network.logit_scale.fill_(2.0)
    network.logit_bias.fill_(-6.0)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "duck", "cup"]
    tokenizer = transformers.BertTokenizer({word: i for i, word in enumerate(words)})
    image = np.random.default_rng(0).integers(256, size=(160, 160, 3), dtype=np.uint8)
    tokens = tokenizer(["a duck", "a cup"], padding="max_length", max_length=6, return_tensors="pt")
    pixels = tensors.pixel_values(image, tensors.SIGLIP, cpu := torch.device("cpu"))
    logits = network(tokens.input_ids, pixels, interpolate_pos_encoding=True).logits_per_image[0]
    wanted = logits.exp() / (logits.exp().sum() + np.exp(-6))

    monkeypatch.setattr(siglip, "FORMS", ["{}"])
    monkeypatch.setattr(integers, "suits", lambda *_: False)
    checker, encodings = siglip.Siglip(network, tokenizer, cpu), []
    network.text_model.register_forward_hook(lambda *_: encodings.append(1))
    for _ in range(2):
        scores = checker.scores(image, np.array([30.0, 30, 130, 130]), ("duck", "cup"))
        np.testing.assert_allclose(scores, wanted, atol=1e-5)
    assert len(encodings) == 2 and abs(scores[0] - scores[1]) > 1e-3


@pytest.mark.parametrize(
    ("first", "score"), [([0.6, 0.1], 0.6), ([0.4, 0.1], 0.9), ([0.3, 0.4], 0.3)]
)
def test_only_a_target_that_leads_but_falls_short_gets_a_second_close_up(first, score):
    checker, answers = object.__new__(siglip.Siglip), iter([first, [0.9, 0.0]])
    checker._shares = lambda *_: np.array(next(answers))
    image, box = np.zeros((90, 160, 3), np.uint8), np.array([30.0, 30, 60, 60])
    assert checker.scores(image, box, ("duck", "cup"))[0] == score


@needs_sam
def test_the_real_sam_outlines_a_triangle_within_its_box():
    name = OpenVocabSettings().silhouette_model
    config = for_close_ups(pretrained("Sam2Config", name, "silhouette_model"))
    sam = Sam(pretrained("Sam2Model", name, "silhouette_model", config=config), *placement("auto"))
    image = np.random.default_rng(0).integers(100, 140, size=(240, 320, 3), dtype=np.uint8)
    cv2.fillPoly(image, [np.array([[200, 20], [310, 40], [220, 110]])], (200, 20, 20))
    truth = np.uint8(255) * (image[..., 1] == 20)
    mask = sam(image, box_of(truth))
    assert (mask & truth).sum() > 0.9 * (mask | truth).sum()
    assert iou(box_of(mask), box_of(truth)) > 0.85
