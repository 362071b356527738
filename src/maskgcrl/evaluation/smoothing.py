"""What learning curves show: running means of the columns of a run's table of episodes."""

import numpy as np

from maskgcrl.core.arrays import Floats

WINDOW = 20
LABELS = {"success": "Success", "return": "Return", "steps": "Episode length"}


def running_mean(values: Floats, window: int) -> Floats:
    """The mean of each value with those before it, `window` at most."""
    sums, ends = np.cumsum([0, *values]), np.arange(1, len(values) + 1)
    starts = np.maximum(ends - window, 0)
    means: Floats = (sums[ends] - sums[starts]) / (ends - starts)
    return means
