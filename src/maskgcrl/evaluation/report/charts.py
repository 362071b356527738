"""The mask paper's two kinds of plot, as SVG: learning curves, and bars of the final trials."""

import io
from collections.abc import Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter, PercentFormatter

from maskgcrl.evaluation.report.reading import Comparison, Run
from maskgcrl.evaluation.report.tables import group_title, summaries
from maskgcrl.evaluation.smoothing import LABELS, WINDOW, running_mean
from maskgcrl.evaluation.sweep.experiment import Experiment

_POINTS = 200
_STYLE = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
}


def chart(experiment: Experiment, comparison: Comparison) -> bytes:
    plots = [plot for plot in experiment.plots if plot != "trials" or comparison.groups]
    order = list(experiment.variants)
    colors = {variant: f"C{order.index(variant)}" for variant in comparison.variants}
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(max(3.6 * len(plots), 6), 3.2), layout="constrained")
        for place, plot in enumerate(plots, start=1):
            axes = figure.add_subplot(1, len(plots), place)
            if plot == "trials":
                _bars(axes, comparison, colors)
            else:
                _curves(axes, comparison, plot, colors)
            if plot in ("success", "trials"):
                axes.set_ylim(0, 1.03)
                axes.yaxis.set_major_formatter(PercentFormatter(1))
        patches = [Patch(color=color) for color in colors.values()]
        figure.legend(patches, list(colors), loc="outside lower center", ncols=5, frameon=False)
        figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
    return svg.getvalue()


def median_run(some: Sequence[Run], column: str) -> Run:
    """By the column's mean over all episodes, as the paper chooses it."""
    return sorted(some, key=lambda run: run.episodes[column].mean())[(len(some) - 1) // 2]


def _curves(axes: Axes, comparison: Comparison, column: str, colors: dict[str, str]) -> None:
    for variant, some in comparison.variants.items():
        drawn = [run for run in some if len(run.episodes[column])]
        median = median_run(drawn, column) if drawn else None
        for run in drawn:
            steps, values = run.episodes["total_steps"], run.episodes[column]
            means = running_mean(values, max(WINDOW, len(values) // 50))
            # The first episodes to end are the short ones, so their mean would mislead.
            first = min(run.settings["envs"], len(values)) - 1
            grid = np.linspace(steps[first], steps[-1], _POINTS)
            shown = np.unique(np.searchsorted(steps, grid, "right") - 1)
            style = {"linewidth": 2.2} if run is median else {"linewidth": 0.9, "alpha": 0.35}
            axes.plot(steps[shown], means[shown], color=colors[variant], **style)  # type: ignore[arg-type]
    axes.set(xlabel="Steps", title=f"{LABELS[column]} while learning")
    axes.set_xlim(left=0)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))


def _bars(axes: Axes, comparison: Comparison, colors: dict[str, str]) -> None:
    width = 0.8 / len(colors)
    for place, group in enumerate(comparison.groups):
        for index, (variant, some) in enumerate(comparison.variants.items()):
            if rates := [summary["success_rate"] for summary in summaries(some, group)]:
                x = place - 0.4 + (index + 0.5) * width
                low, median, high = np.percentile(rates, [25, 50, 75])
                whiskers = [[median - low], [high - median]]
                axes.bar(x, median, 0.9 * width, color=colors[variant], yerr=whiskers, capsize=3)
                axes.plot([x] * len(rates), rates, "k.", markersize=3, clip_on=False)
    titles = [
        group_title(group).replace(", ", ",\n").split(" objects") for group in comparison.groups
    ]
    axes.set_xticks(range(len(titles)), map("".join, titles))
    axes.set_title("Success in the final trials")
