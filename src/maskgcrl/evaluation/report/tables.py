"""The report's numbers, as rows of text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from maskgcrl.evaluation.report.reading import Comparison, Run
from maskgcrl.evaluation.trials import wilson_interval

_SHOWN_APART = ("success_rate", "mean_return")
_GROUPS = {"train": "trained objects", "unseen": "unseen objects"}
_NONE = "–"


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[str]]


def group_title(group: str) -> str:
    split, _, rest = group.partition("-")
    return ", ".join(filter(None, [_GROUPS.get(split, split), rest]))


def summaries(some: Iterable[Run], group: str) -> list[dict[str, Any]]:
    return [run.results[group] for run in some if group in run.results]


def success_table(comparison: Comparison) -> Table:
    every = [x for some in comparison.variants.values() for r in some for x in r.results.values()]
    numbers = {key: 0 for x in every for key, value in x.items() if isinstance(value, float)}
    others = [key for key in numbers if key not in _SHOWN_APART]
    rows = []
    for variant, some in comparison.variants.items():
        for title, found in _parts(some, comparison.groups):
            successes, trials = _pooled(found)
            low, high = wilson_interval(successes, trials)
            rows.append(
                [
                    *(variant, title, _percent(successes / trials)),
                    *(f"{successes:,} of {trials:,}", f"{_percent(low)} to {_percent(high)}"),
                    ", ".join(_percent(summary["success_rate"]) for summary in found),
                    *(_mean(key, [summary.get(key) for summary in found]) for key in others),
                ]
            )
    header = ["Variant", "Trials on", "Success", "Count", "95% interval", "Each seed"]
    return Table([*header, *(key.replace("_", " ").capitalize() for key in others)], rows)


def _parts(some: list[Run], groups: list[str]) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """Each group, and each rule of a tray that is sorted by several."""
    for group in groups:
        if found := summaries(some, group):
            yield group_title(group), found
            rules = found[0].get("by_rule", ())
            for rule in rules if len(rules) > 1 else ():
                yield f"{group_title(group)}, {rule} rule", [x["by_rule"][rule] for x in found]


def object_table(comparison: Comparison) -> Table:
    """Each seed holds other objects out, so one object may have a row in each group."""
    rows = []
    for group in comparison.groups:
        columns = [summaries(some, group) for some in comparison.variants.values()]
        for name in sorted({name for found in columns for x in found for name in x["by_object"]}):
            counts = (
                _pooled([x["by_object"][name] for x in found if name in x["by_object"]])
                for found in columns
            )
            cells = (f"{right} of {trials}" if trials else _NONE for right, trials in counts)
            rows.append([name, group_title(group), *cells])
    return Table(["Object", "Trials on", *comparison.variants], rows)


def settings_table(comparison: Comparison) -> Table:
    """What differs between the variants comes first."""
    columns = [some[0].settings for some in comparison.variants.values()]
    keys = {key: 0 for settings in columns for key in settings if key != "seed"}
    rows = [[key, *(str(settings.get(key, _NONE)) for settings in columns)] for key in keys]
    rows.sort(key=lambda row: len(set(row[1:])) == 1)
    seeds = (", ".join(str(r.settings["seed"]) for r in x) for x in comparison.variants.values())
    return Table(["Setting", *comparison.variants], [["seed", *seeds], *rows])


def _pooled(counts: Sequence[dict[str, Any]]) -> tuple[int, int]:
    return sum(x["successes"] for x in counts), sum(x["trials"] for x in counts)


def _mean(name: str, values: Sequence[Any]) -> str:
    if not (numbers := [value for value in values if isinstance(value, int | float)]):
        return _NONE
    mean = float(np.mean(numbers))
    return _percent(mean) if name.endswith("_rate") else f"{mean:.4g}"


def _percent(share: float) -> str:
    """Never rounded to all or none."""
    return f"{min(max(share, 0.001), 0.999):.1%}" if 0 < share < 1 else f"{share:.0%}"
