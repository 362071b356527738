"""One replay, from a user's settings to its report."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from maskgcrl.bags.reader import Bag
from maskgcrl.core.files import PARTIAL
from maskgcrl.core.progress import Progress
from maskgcrl.core.task import select_servo_task
from maskgcrl.evaluation.offline.recording import Recording
from maskgcrl.evaluation.offline.replay import Candidate, Watcher, replay
from maskgcrl.evaluation.offline.report import write_json, write_tables
from maskgcrl.evaluation.offline.summary import summarise
from maskgcrl.evaluation.offline.table import Table
from maskgcrl.evaluation.offline.tasks import read_task_name
from maskgcrl.evaluation.offline.video import OverlayVideo
from maskgcrl.learning.compute import use_threads
from maskgcrl.learning.critic import critic_of
from maskgcrl.learning.policy import Policy


def replay_bag(
    path: Path,
    given: Mapping[str, Any],
    policies: Sequence[str] = (),
    out: Path | None = None,
    video: bool = True,
) -> tuple[dict[str, Any], Table]:
    """The report, and the figures of each frame. A replay that fails leaves no folder `out`."""
    with ExitStack() as stack:
        bag = stack.enter_context(closing(Bag(path)))
        candidates = [_load_candidate(name, read_task_name(bag, given)) for name in policies]
        recording = Recording(bag, given, candidates[0].policy.task if candidates else None)
        use_threads(0 if recording.detector == "open-vocab" else 1)
        if out:
            out.parent.mkdir(parents=True, exist_ok=True)
            beside = stack.enter_context(TemporaryDirectory(prefix=PARTIAL, dir=out.parent))
            (draft := Path(beside, out.name)).mkdir()
        with ExitStack() as watching:
            watchers = [_progress(recording, watching)]
            if out and video:
                film = OverlayVideo(draft / "overlay.mp4", recording.task, len(policies))
                watchers.append(watching.enter_context(closing(film)))
            table, episodes = replay(recording, candidates, watchers)
        report: dict[str, Any] = {"bag": str(bag.path), "task": recording.task.settings.task}
        report |= {"detector": recording.detector, "success_by": recording.given["success"]}
        report |= {"axes": table.axes, "topics": recording.topics, "notes": bag.notes}
        report |= summarise(table, episodes, policies, recording.prompt)
        if out:
            _save(report, table, policies, draft)
            draft.replace(out)
    return report, table


def _load_candidate(name: str, task_name: str) -> Candidate:
    path = Path(name)
    return Candidate(name, Policy.load(path, select_servo_task(path, task_name)), critic_of(path))


def _progress(recording: Recording, stack: ExitStack) -> Watcher:
    total, seen = recording.frame_count, count(1)
    progress = stack.enter_context(Progress("Replaying", "frames", total))
    return lambda *_: progress.show(next(seen))


def _save(report: Mapping[str, Any], table: Table, policies: Sequence[str], folder: Path) -> None:
    from maskgcrl.evaluation.offline.plots import draw_plots

    with (folder / "report.json").open("w", encoding="utf-8") as file:
        write_json(report, table, file)
    write_tables(report, table, folder)
    draw_plots(table, policies, folder)
