import base64
import io
import json
import re
import shutil
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from maskgcrl.cli.main import main
from maskgcrl.core.episodes import Outcome
from maskgcrl.core.schema import write_yaml
from maskgcrl.evaluation.report.charts import median_run
from maskgcrl.evaluation.report.reading import read_sections
from maskgcrl.evaluation.smoothing import running_mean
from maskgcrl.evaluation.trials import summarise

STORED = Path(__file__).parent.parent / "stored/version-1"
NAME = "_<b>a & $b^$</b>"


class Page(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.tags, self.sources, self.texts = set(), [], []
        self.feed((folder / "report.html").read_text())
        self.text = "|".join(self.texts)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for key, value in attributes if key in ("src", "href")]

    def handle_data(self, data):
        self.texts += [data.strip()] if data.strip() else []

    def pictures(self, kind):
        found = (re.fullmatch(f"data:image/{kind};base64,(.*)", x) for x in self.sources)
        return [base64.b64decode(match[1]) for match in found if match]


@pytest.fixture
def sweep(tmp_path):
    """Four seeds of which three are finished, with 10, 2 and 6 successes in 10 trials."""
    (tmp_path / "maskgcrl-sweep").mkdir()
    experiment = {"title": NAME, "tasks": ["franka-reach"], "variants": {NAME: {}}, "seeds": 4}
    write_yaml(tmp_path / "maskgcrl-sweep/a.yaml", experiment)
    for seed, successes in enumerate([10, 2, 6]):
        (run := tmp_path / f"franka-reach/_-b-a-b-b/seed-{seed}").mkdir(parents=True)
        write_yaml(run / "settings.yaml", {"seed": seed, "steps": 50, "envs": 1})
        outcomes = [Outcome(i, [NAME, "egg"][i % 2], 5, -1.0, i < successes) for i in range(10)]
        (run / "results.json").write_text(json.dumps({"train": summarise(outcomes)}))
        rows = [f"{x.episode},egg,5,-1,{x.success:d},{5 * x.episode},1\n" for x in outcomes]
        header = "episode,target,steps,return,success,total_steps,seconds\n"
        (run / "episodes.csv").write_text("".join([header, *rows, "10,eg"]))
    run.with_name("seed-3.log").write_text("$ maskgcrl train\nmaskgcrl: Learning gave a NaN.\n")
    return tmp_path


def test_a_sweeps_page_pools_seeds_names_the_unfinished_and_keeps_text_as_text(sweep):
    assert main(["report", str(sweep)]) == 0
    page = Page(sweep)
    assert f"{NAME}|trained objects|60.0%|18 of 30|42.3% to 75.4%|100%, 20.0%, 60.0%|5" in page.text
    assert "egg|trained objects|9 of 15" in page.text
    assert "seed 3: Learning gave a NaN." in page.text
    assert "a failure on trained objects, seed 2. It cannot be filmed" in page.text
    assert not page.tags & {"b", "script"}
    assert all(source.startswith("data:") for source in page.sources)
    (chart,) = page.pictures(r"svg\+xml")
    assert NAME in ElementTree.fromstring(chart).itertext()
    (some,) = read_sections(sweep)[0].comparisons[0].variants.values()
    assert median_run(some, "success").settings["seed"] == 2


def test_a_runs_page_films_its_trials(tmp_path):
    words = ["--steps", "24", "--episode-steps", "4", "--trials", "2", "--out", str(tmp_path)]
    assert main(["train", "franka-reach", *words]) == 0
    assert main(["report", str(tmp_path)]) == 0
    page = Page(tmp_path)
    assert "Geometry only" in page.text
    assert "mask: a failure on unseen objects, seed 0" in page.texts
    (video,) = page.pictures("webp")
    assert Image.open(io.BytesIO(video)).n_frames == 5


def test_a_run_of_the_first_format_has_a_page(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    assert main(["report", str(tmp_path)]) == 0
    assert Page(tmp_path).pictures(r"svg\+xml")


def test_mistakes_are_named(sweep, capsys):
    assert main(["report", str(sweep / "franka-reach")]) == 1
    assert "neither a run nor a sweep" in capsys.readouterr().err
    next(sweep.rglob("results.json")).write_text("{")
    assert main(["report", str(sweep)]) == 1
    assert "results.json is not as its run wrote it" in capsys.readouterr().err


def test_a_running_mean_is_the_mean_of_each_window():
    values = np.random.default_rng(0).normal(size=30)
    expected = [values[max(i - 6, 0) : i + 1].mean() for i in range(30)]
    assert running_mean(values, 7) == pytest.approx(expected)
