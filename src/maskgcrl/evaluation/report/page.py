"""Putting the page together."""

import base64
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from maskgcrl.core.files import replacing
from maskgcrl.evaluation.report import tables
from maskgcrl.evaluation.report.charts import chart
from maskgcrl.evaluation.report.reading import Comparison, read_sections
from maskgcrl.evaluation.report.videos import videos
from maskgcrl.evaluation.sweep.experiment import Experiment

REPORT_FILE = "report.html"


def write_report(folder: Path, with_videos: bool) -> Path:
    sections = [
        (section, [_content(section.experiment, x, with_videos) for x in section.comparisons])
        for section in read_sections(folder)
    ]
    loader = PackageLoader(__package__, ".")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    page = environment.get_template("page.html").render(title=folder.name, sections=sections)
    with replacing(folder / REPORT_FILE) as partial:
        partial.write_text(page, encoding="utf-8")
    return folder / REPORT_FILE


def _content(experiment: Experiment, comparison: Comparison, with_videos: bool) -> dict[str, Any]:
    variants = comparison.variants.items()
    return {
        "task": comparison.task,
        "chart": chart(experiment, comparison),
        "blind": [name for name, some in variants if some[0].settings.get("image_shrink") == 0],
        "success": tables.success_table(comparison),
        "objects": tables.object_table(comparison),
        "settings": tables.settings_table(comparison),
        "videos": [video for pair in variants if with_videos for video in videos(*pair)],
    }
