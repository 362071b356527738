"""Checkpoints that a kill or a full disk cannot spoil, written beside the run's own thread.

Each adds one file with the replay rows since the last, then replaces the file of the networks,
which lists the replay files that belong to it. Nothing else is ever changed in place.
"""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from maskgcrl.core import stored
from maskgcrl.core.arrays import Array
from maskgcrl.core.runs import CHECKPOINT_FILE
from maskgcrl.learning.replay import Replay

_TARGET_IMAGES = "replay.target_images"


class Checkpoints:
    def __init__(self, run_folder: Path) -> None:
        self._path = run_folder / CHECKPOINT_FILE
        self._path.parent.mkdir(exist_ok=True)
        self._spans: list[list[int]] = []
        self._writer = ThreadPoolExecutor(1, "checkpoint")
        self._pending: Future[None] | None = None

    def _rows_file(self, span: list[int]) -> Path:
        return self._path.with_name(f"replay-{span[0]}-{span[1]}.safetensors")

    def load(self, replay: Replay) -> tuple[dict[str, Any], dict[str, Array]]:
        """Fill `replay`, and return the header and the arrays that `save` was given."""
        header, arrays = stored.read(self._path, "checkpoint")
        self._spans = header["replay_rows"]
        for span in self._spans:
            replay.restore(span[0], stored.read(self._rows_file(span), "replay")[1])
        for image in arrays.pop(_TARGET_IMAGES):
            replay.register_target_image(image)
        return header, arrays

    def busy(self) -> bool:
        """Whether a checkpoint is being written. Raises the error of one that failed."""
        if self._pending and self._pending.done():
            self.wait()
        return self._pending is not None

    def wait(self) -> None:
        if self._pending:
            self._pending.result()
            self._pending = None

    def save(
        self,
        header: dict[str, Any],
        arrays: dict[str, Array],
        replay: Replay,
        first: Callable[[], None],
    ) -> None:
        """Start a thread that calls `first` and then writes `arrays`, which must be copies."""
        self.wait()
        start = max(self._spans[-1][1] if self._spans else 0, replay.oldest)
        rows = replay.export(start) if start < replay.rows else None
        self._spans = [span for span in self._spans if span[1] > replay.oldest]
        self._spans += [[start, replay.rows]] if rows else []
        arrays = arrays | {_TARGET_IMAGES: np.array(replay.target_images, np.uint8)}
        spans = list(self._spans)

        def write() -> None:
            first()
            if rows:
                stored.write(self._rows_file(spans[-1]), "replay", {}, rows)
            stored.write(self._path, "checkpoint", header | {"replay_rows": spans}, arrays)
            kept = {self._path, *map(self._rows_file, spans)}
            for path in set(self._path.parent.glob("*.safetensors")) - kept:
                path.unlink()

        self._pending = self._writer.submit(write)
