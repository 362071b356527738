"""A replay's figures over time."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from maskgcrl.core.arrays import Floats
from maskgcrl.evaluation.offline.table import Table

_MOST_POINTS = 1500
_MOST_BORDERS = 60


def draw_plots(table: Table, policies: Sequence[str], folder: Path) -> None:
    # Matplotlib would set what stands between dollar signs as a formula.
    names = {f"policy{n}": f"{n}: {name}".replace("$", r"\$") for n, name in enumerate(policies, 1)}
    recorded = table.actions("recorded")
    overview = {
        "Mask": {"share of the image": table["mask_area"], "IoU with recorded": table["mask_iou"]},
        "Reward": {"recorded": table["recorded_reward"], "replayed": table["reward"]},
        "Distance, m": {"replayed": table["distance_m"]},
        "Action error": {
            name: np.abs(table.actions(whose) - recorded).mean(axis=1)
            for whose, name in names.items()
        },
        "Critic's value": {name: table[f"{whose}_value"] for whose, name in names.items()},
        "Delay, ms": {f"to the {a}": 1000 * table[f"{a}_delay_s"] for a in ("mask", "command")},
    }
    _draw(table, overview, folder / "overview.png")
    names = {"recorded": "recorded"} | names
    actions = {
        axis: {name: table.actions(whose)[:, index] for whose, name in names.items()}
        for index, axis in enumerate(table.axes)
    }
    _draw(table, actions, folder / "actions.png")


def _draw(table: Table, panels: dict[str, dict[str, Floats]], path: Path) -> None:
    panels = {
        title: known
        for title, lines in panels.items()
        if (known := {name: values for name, values in lines.items() if np.isfinite(values).any()})
    }
    if not panels:
        return
    seconds, episodes = (table.stamps_ns - table.stamps_ns[0]) / 1e9, table.episode_rows()
    pooled = -(-len(seconds) // _MOST_POINTS)
    figure = Figure(figsize=(12, 0.7 + 1.5 * len(panels)), layout="constrained")
    column = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    labelled = None
    for axes, (title, lines) in zip(column, panels.items(), strict=True):
        for name, values in lines.items():
            style = {"color": "0.75", "linewidth": 3.5} if name == "recorded" else {"linewidth": 1}
            axes.plot(*_points(seconds, values, table["episode"], pooled), label=name, **style)
        for rows in episodes[1:] if len(episodes) <= _MOST_BORDERS else ():
            axes.axvline(seconds[rows.start], color="0.85", linewidth=0.7, zorder=0)
        axes.set_ylabel(title.replace("$", r"\$"), fontsize=9)
        if labelled != (labelled := list(lines)):
            axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=8, frameon=False)
    column[-1].set_xlabel("Seconds" + f"; each point is the mean of {pooled} frames" * (pooled > 1))
    figure.savefig(path, dpi=100)


def _points(seconds: Floats, values: Floats, episode: Floats, pooled: int) -> Floats:
    """Means of `pooled` frames, or each frame with a break in the line between episodes."""
    known = np.isfinite(values)
    points = np.array([seconds[known], values[known]])
    if pooled == 1:
        return np.insert(points, np.flatnonzero(np.diff(episode[known])) + 1, np.nan, axis=1)
    starts = np.arange(0, known.sum(), pooled)
    means: Floats = np.add.reduceat(points, starts, axis=1) / np.diff(starts, append=known.sum())
    return means
