import json
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from peers.models import PHOTOGRAPH, needs_detector

from maskgcrl.cli.main import main
from maskgcrl.perception.footage import Recorder, read_image, read_video


def detect(capsys, *words):
    assert main(["detect", *map(str, words), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def red_square(left):
    image = np.full((96, 128, 3), 150, np.uint8)
    image[32:64, left : left + 32] = 220, 10, 10
    return image


@needs_detector
def test_the_real_model_on_a_photograph(capsys, tmp_path):
    face = detect(capsys, PHOTOGRAPH, "--prompt", "A human FACE.", "--out", tmp_path / "seen.png")
    x0, y0, x1, y1 = face["box"]
    assert face["found"] and 130 < x0 < 220 < 310 < x1 < 400 and 60 < y0 < 190 < 290 < y1 < 380
    assert read_image(tmp_path / "seen.png").shape == read_image(PHOTOGRAPH).shape
    absent = detect(capsys, PHOTOGRAPH, "--prompt", "banana")
    assert (absent["found"], absent["box"]) == (False, None)


def test_a_video_gives_its_last_box_and_an_overlay_of_each_frame(capsys, tmp_path):
    recorder, out = Recorder(video := tmp_path / "in.avi"), tmp_path / "out.mp4"
    for frame in range(5):
        recorder.add(red_square(16 * frame), frame * 40_000_000)
    recorder.close()
    result = detect(capsys, video, "--prompt", "red block", "--detector", "color", "--out", out)
    assert (result["frames"], result["frames_found"]) == (5, 5)
    np.testing.assert_allclose(result["box"], [64, 32, 96, 64], atol=2)
    assert [stamp_ns for _, stamp_ns in read_video(out)] == [i * 40_000_000 for i in range(5)]


def test_a_cameras_overlay_has_its_rate_however_long_the_detector_took_to_load(
    capsys, tmp_path, monkeypatch
):
    stamps_ms = iter([0, 40, *range(8000, 9000, 40)])
    camera = SimpleNamespace(
        read=lambda: SimpleNamespace(image=red_square(0), stamp_ns=next(stamps_ms) * 10**6),
        close=lambda: None,
    )
    monkeypatch.setattr("maskgcrl.cli.detect.open_camera", lambda *_: camera)
    words = "--prompt", "red", "--detector", "color", "--frames", 3, "--out", tmp_path / "out.mp4"
    assert detect(capsys, 0, *words)["frames_found"] == 3
    assert [stamp for _, stamp in read_video(words[-1])] == [0, 40_000_000, 80_000_000]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["red.png"], "names nothing"),
        (["nowhere.png", "--prompt", "red"], "no camera or file"),
        (["text.png", "--prompt", "red"], "neither an image nor a video"),
        (["~nobody-here.png", "--prompt", "red"], "no camera or file"),
        (["red.png", "--prompt", "red", "--others", "cup"], "only detector open-vocab"),
        (["red.png", "--prompt", "thing"], "needs a colour"),
        (["red.png", "--prompt", "red", "--out", "red.png"], "would overwrite"),
        (["red.png", "--prompt", "red", "--out", "red.txt"], "Name a .png"),
        (["red.png", "--prompt", "red", "--out", "no/red.png"], "no folder"),
    ],
)
def test_mistakes_are_named(capsys, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    cv2.imwrite("red.png", red_square(0))
    (tmp_path / "text.png").write_text("words")
    assert main(["detect", *words, "--detector", "color"]) == 1
    assert message in capsys.readouterr().err
