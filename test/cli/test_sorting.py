import json

import cv2
import mujoco
import numpy as np
import pytest
from PIL import Image

from maskgcrl.cli.main import main
from maskgcrl.core.schema import read_yaml
from maskgcrl.core.tray import TrayScene, make_scene


def evaluate(capsys, *words):
    capsys.readouterr()
    assert main(["eval", *map(str, words), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    out = tmp_path_factory.mktemp("tray") / "scènes 1.0"
    assert main(["scenes", "--out", str(out), "--train", "2", "--held-out", "3"]) == 0
    return out


def test_a_resumed_run_learns_every_rule_and_places_the_unseen_tissue(tmp_path, capsys):
    train = ["train", "tray-sort", "--out", str(tmp_path)]
    rules = ["--rules", "standard,partial,size,color", "--withheld", "tissue"]
    assert main([*train, *rules, "--steps", "2000", "--trials", "0"]) == 0
    assert main([*train, "--resume", "--color-reward"]) == 1
    assert "color_reward False, not True" in capsys.readouterr().err
    assert main([*train, "--resume", "--steps", "9000", "--trials", "8"]) == 0
    assert read_yaml(tmp_path / "settings.yaml")["shuffle_zones"]
    results = json.loads((tmp_path / "results.json").read_text())
    assert list(results) == ["train", "train-shuffled", "unseen", "unseen-shuffled"]
    assert "tissue" not in results["train"]["by_object"]
    assert Image.open(tmp_path / "animation.gif").n_frames > 30
    result = evaluate(capsys, tmp_path, "--objects", "unseen", "--shuffle-zones", "--seed", 9)
    assert result["trials"] == 800 and result["withheld_rate"] >= 0.99
    assert [x["success_rate"] >= 0.99 for x in result["by_rule"].values()] == [True] * 4
    assert result["placement_distance_m"] < 0.01


def test_episodes_and_objects_are_counted_apart(capsys):
    shipped = evaluate(capsys, "tray-sort", "--rules", "standard")
    assert (shipped["trials"], shipped["success_rate"], shipped["mean_steps"]) == (200, 1, 10)
    confused = evaluate(capsys, "tray-sort", "--rules", "standard", "--color-jitter", 0.7)
    right = sum(counts["successes"] for counts in confused["by_object"].values())
    assert confused["success_rate"] + 0.2 < confused["correct_zone_rate"] == right / 1000 < 1


def test_the_paper_agent_trains_on_exported_scenes_and_is_tried_on_them(scenes, tmp_path):
    words = ["--agent", "paper", "--features", "--color-reward", "--steps", "200", "--warmup", "64"]
    assert (
        main(["train", "tray-sort", *words, "--scenes", str(scenes), "--out", str(tmp_path)]) == 0
    )
    assert json.loads((tmp_path / "results.json").read_text())["train"]["trials"] == 3


def test_an_exported_scene_is_the_same_in_its_four_files(scenes, capsys):
    stem = scenes / "held-out" / "scene-00002"
    scene = TrayScene.read_json(stem.with_suffix(".json"))
    assert scene == make_scene(0, "held-out", 2, 0.15)
    model = mujoco.MjModel.from_xml_path(f"{stem}.xml")
    data = mujoco.MjData(model)
    mujoco.mj_step(model, data, 100)
    view, labelled = (cv2.imread(f"{stem}{end}.png")[..., ::-1] for end in ("", "-labelled"))
    assert view.shape == labelled.shape == (480, 640, 3) and (view != labelled).any()
    for piece in scene.objects:
        assert data.body(piece.name).xpos == pytest.approx([*piece.xy_m, 0], abs=0.005)
        x, y = np.multiply(piece.xy_m, 240 / np.tan(np.radians(13)) / 2)
        pixel = view[int(240 - y), int(320 + x)]
        assert pixel / pixel.max() == pytest.approx(np.divide(piece.rgb, max(piece.rgb)), abs=0.03)
    loaded = evaluate(capsys, "tray-sort", "--scenes", scenes)
    assert loaded == evaluate(capsys, "tray-sort", "--trials", 12, "--color-jitter", 0.15)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("train tray-sort --goal clip --speed 1", "goal, speed: not for tray-sort"),
        ("train franka-reach --withheld cup", "withheld: not for franka-reach"),
        ("train tray-sort --agent mask", "Valid: paper, sets"),
        ("train tray-sort --withheld tisue", "Did you mean 'tissue'"),
        ("train tray-sort --withheld plate,cup,tissue,bowl,spoon", "nothing to train on"),
        ("train tray-sort --rules size,size", "twice"),
        ("train tray-sort --scenes nowhere", "holds no scenes"),
        ("train tray-sort --policy tray-sort --agent paper", "agent sets, not paper"),
        ("train tray-sort --policy ur10e-reach", "task ur10e-reach, not tray-sort"),
        ("eval tray-sort --objects unseen", "Nothing was withheld"),
        ("eval ur10e-reach --shuffle-zones", "not for ur10e-reach"),
        ("up ur10e_deploy policy:=tray-sort", "not a robot's policy"),
        ("scenes", "out: is required"),
    ],
)
def test_mistakes_are_named_and_write_nothing(tmp_path, monkeypatch, capsys, words, message):
    monkeypatch.chdir(tmp_path)
    assert main(words.split()) == 1
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_scenes_are_neither_overwritten_nor_counted_twice(scenes, capsys):
    assert main(["scenes", "--out", str(scenes)]) == 1
    assert main(["eval", "tray-sort", "--scenes", str(scenes), "--trials", "13"]) == 1
    error = capsys.readouterr().err
    assert "never overwritten" in error and "scenes for 12 trials" in error
