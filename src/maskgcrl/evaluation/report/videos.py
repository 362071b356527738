"""Videos of single trials: one that succeeded and one that failed, as animated WebP."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from PIL import Image

from maskgcrl.core import runs
from maskgcrl.core.errors import UserError
from maskgcrl.core.files import replacing
from maskgcrl.evaluation.report.reading import Run
from maskgcrl.evaluation.report.tables import group_title

_MOST_FRAMES = 300
_HOLD_MS = 1000


@dataclass(frozen=True)
class Video:
    caption: str
    webp: bytes = b""


def videos(variant: str, some: Sequence[Run]) -> Iterator[Video]:
    """The first trial of each kind, from the seed nearest the median that has one."""
    ranked = sorted(some, key=lambda run: sum(x["success_rate"] for x in run.results.values()))
    middle = (len(ranked) - 1) // 2
    nearest = [ranked[i] for i in sorted(range(len(ranked)), key=lambda i: abs(i - middle))]
    for kind in ("success", "failure"):
        found = (
            (run, group, episode)
            for run in nearest
            for group, summary in reversed(run.results.items())
            if (episode := summary.get(f"first_{kind}")) is not None
        )
        for run, group, episode in islice(found, 1):
            caption = f"{variant}: a {kind} on {group_title(group)}, seed {run.settings['seed']}"
            try:
                yield Video(caption, _filmed(run.folder, group, episode).read_bytes())
            except UserError as error:
                yield Video(f"{caption}. It cannot be filmed: {error}")


def _filmed(folder: Path, group: str, episode: int) -> Path:
    """Kept in the run's folder, for the next report."""
    path, results = folder / f"trial-{group}-{episode}.webp", folder / runs.RESULTS_FILE
    if not path.exists() or path.stat().st_mtime < results.stat().st_mtime:
        print(f"Filming {path}", file=sys.stderr, flush=True)
        with replacing(path) as partial:
            _film(folder, group, episode, partial)
    return path


def _film(folder: Path, group: str, episode: int, path: Path) -> None:
    from maskgcrl.evaluation.animation import frame_seconds, frames
    from maskgcrl.evaluation.results import groups, run_policy
    from maskgcrl.learning.compute import use_threads

    use_threads(1)
    policy = run_policy(folder)
    policy.task, split = groups(policy.task)[group]
    pictures = []
    for frame, _, outcomes in islice(frames(policy, split, episode), _MOST_FRAMES):
        pictures.append(Image.fromarray(frame))
        if outcomes:
            break
    durations = [1000 * frame_seconds(policy.task)] * (len(pictures) - 1) + [_HOLD_MS]
    pictures[0].save(
        path, save_all=True, append_images=pictures[1:], duration=durations, method=0, quality=50
    )
