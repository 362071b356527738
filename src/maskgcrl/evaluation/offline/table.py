"""A replay's figures for each frame, at eight bytes a figure."""

from array import array
from collections.abc import Mapping, Sequence

import numpy as np

from maskgcrl.core.arrays import Array, Floats

COLUMNS = (
    *("episode", "step", "gap", "mask_area", "mask_iou", "reward", "success", "distance_m"),
    *("recorded_reward", "recorded_success", "mask_delay_s", "command_delay_s"),
)


class Table:
    """A figure that is not known is NaN. Each policy has a number, from 1."""

    def __init__(self, axes: Sequence[str], policies: int) -> None:
        self.axes = axes
        self.columns = [*COLUMNS, *self.action_columns("recorded")]
        for number in range(1, policies + 1):
            self.columns += [*self.action_columns(f"policy{number}"), f"policy{number}_value"]
        self._stamps, self._figures = array("q"), array("d")

    def action_columns(self, whose: str) -> list[str]:
        return [f"{whose}_{axis}" for axis in self.axes]

    def add(self, stamp_ns: int, row: Mapping[str, float]) -> None:
        self._stamps.append(stamp_ns)
        self._figures.extend([row.get(name, np.nan) for name in self.columns])

    def __len__(self) -> int:
        return len(self._stamps)

    @property
    def stamps_ns(self) -> Array:
        return np.frombuffer(self._stamps, np.int64)

    @property
    def figures(self) -> Floats:
        return np.frombuffer(self._figures).reshape(-1, len(self.columns))

    def __getitem__(self, column: str) -> Floats:
        return self.figures[:, self.columns.index(column)]

    def actions(self, whose: str) -> Floats:
        """(frames, axes), of "recorded" or of "policy1" and so on."""
        start = self.columns.index(self.action_columns(whose)[0])
        return self.figures[:, start : start + len(self.axes)]

    def episode_rows(self) -> list[slice]:
        edges = np.flatnonzero(np.diff(self["episode"], prepend=-1, append=-1)).tolist()
        return list(map(slice, edges, edges[1:]))
