"""A replay's report: for a terminal, as JSON and as tables."""

import csv
import json
import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from maskgcrl.core.spreadsheets import spreadsheet_text
from maskgcrl.evaluation.offline.table import Table

_MOST_EPISODE_LINES = 30


def write_json(report: Mapping[str, Any], table: Table, file: TextIO) -> None:
    """`actions` are the first policy's. An hour's are many, so they are written one at a time."""
    file.write(json.dumps(report)[:-1])
    if report["policies"]:
        actions = table.actions("policy1")
        rows = (json.dumps(row.tolist()) for row in actions if not np.isnan(row[0]))
        file.writelines(
            chain([', "actions": [', next(rows, "")], (f", {row}" for row in rows), "]")
        )
    file.write("}\n")


def write_tables(report: Mapping[str, Any], table: Table, folder: Path) -> None:
    episodes = list(map(_flat, report["episodes"]))
    _write_csv(folder / "episodes.csv", episodes[0], (episode.values() for episode in episodes))
    pairs = zip(table.stamps_ns, table.figures, strict=True)
    rows = ([stamp_ns, *figures.tolist()] for stamp_ns, figures in pairs)
    _write_csv(folder / "frames.csv", ["stamp_ns", *table.columns], rows)


def _flat(episode: Mapping[str, Any]) -> dict[str, Any]:
    flat = {key: value for key, value in episode.items() if key != "policies"}
    for number, policy in enumerate(episode["policies"], 1):
        flat |= {f"policy{number}_{key}": x for key, x in policy.items() if key != "policy"}
    return flat


def _write_csv(path: Path, columns: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(map(_cell, row) for row in chain([columns], rows))


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.9g}"
    if isinstance(value, str):
        return spreadsheet_text(value)
    return "" if value is None else int(value)


def describe(report: Mapping[str, Any]) -> Iterator[str]:
    episodes = report["episodes"]
    for episode in episodes[:_MOST_EPISODE_LINES]:
        ending = "success" if episode["success"] else "no success"
        yield (
            f"  {episode['episode']}: {episode['target'] or 'no prompt'}, {ending}, "
            f"{episode['frames']} frames, {episode['detection_rate']:.0%} with a mask, "
            f"return {episode['return']:.2f}"
        )
    if len(episodes) > _MOST_EPISODE_LINES:
        yield f"  and {len(episodes) - _MOST_EPISODE_LINES:,} more, which --out and --json list."
    yield (
        f"Episodes: {len(episodes):,}, {report['success_rate']:.0%} successful, with "
        f"{report['frames']:,} frames in {report['seconds']:.1f} s."
    )
    yield _line(
        report,
        f"Masks ({report['detector']})",
        detection_rate="in {:.1%} of frames",
        mask_iou="IoU {:.3f} with the recorded ones",
    )
    yield _line(
        report,
        "Reward",
        mean_reward="mean {:.3f}",
        reward_error_max="at most {:.2g} from the recorded one",
    )
    yield _line(
        report,
        "Timing",
        gaps="{:,} gaps",
        longest_step_s="longest step {:.3f} s",
        mask_delay_median_s="median delay to the mask {:.3f} s",
        command_delay_median_s="to the command {:.3f} s",
    )
    for policy in report["policies"]:
        yield _line(
            policy,
            f"Policy {policy['policy']}",
            compared_steps="{:,} actions compared",
            action_error_mean="mean error {:.2g}",
            action_error_max="largest {:.2g}",
            action_cosine="cosine {:.3f}",
            mean_value="mean value {:.2f}",
        )


def _line(figures: Mapping[str, Any], title: str, **forms: str) -> str:
    known = (form.format(figures[key]) for key, form in forms.items() if figures[key] is not None)
    return f"{title}: {', '.join(known)}."
