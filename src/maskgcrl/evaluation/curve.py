"""A run's learning curve."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from maskgcrl.evaluation.smoothing import LABELS, WINDOW, running_mean
from maskgcrl.learning.run_folder import read_episodes


def draw_curve(folder: Path, path: Path) -> None:
    rows = read_episodes(folder)
    steps = [int(row["total_steps"]) for row in rows]
    figure = Figure(figsize=(9, 3), layout="constrained")
    for axes, (column, label) in zip(figure.subplots(1, 3), LABELS.items(), strict=True):
        values = np.array([float(row[column]) for row in rows])
        axes.plot(steps, values, ".", markersize=2, alpha=0.25, color="tab:blue")
        axes.plot(steps, running_mean(values, WINDOW), color="tab:blue")
        axes.set(xlabel="Steps", title=label)
        axes.locator_params("x", nbins=4)
    figure.suptitle(f"Episodes while exploring, and the mean of the last {WINDOW}", fontsize=10)
    figure.savefig(path, dpi=110)
