"""A recording as a learner takes it: unbroken stretches of steps, with rewards made anew."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from maskgcrl.bags.frames import Episode
from maskgcrl.core.episodes import EpisodeTimer
from maskgcrl.core.task import Task
from maskgcrl.evaluation.offline.recording import Recording
from maskgcrl.evaluation.offline.scoring import Scored, scored_frames
from maskgcrl.evaluation.offline.shadow import Shadow
from maskgcrl.evaluation.offline.tasks import copy_to_recorded_cell
from maskgcrl.learning.replay import Step

# An action is cut to ±1, and this much more is still close to what replay then says of it.
_FASTEST = 1.05
_Stamped = list[tuple[int, Step]]


def stretches(recording: Recording, task: Task, lost_steps: int) -> Iterator[list[Step]]:
    """Each has at least one transition."""
    bag, counts = recording.bag, Counter[str]()
    if recording.header and not recording.header.moved:
        raise bag.problem("It is a recording of bag_replay, so no robot obeyed its commands.")
    task = copy_to_recorded_cell(task, recording.resolve_task())
    shadow = Shadow(task, recording.paired)
    timer = EpisodeTimer(task.settings.episode_steps, lost_steps)
    for episode, frames in groupby(scored_frames(recording, task), lambda s: s.frame.episode):
        assert episode
        for stretch in _vouched(_split(frames, shadow, timer, counts), episode):
            if len(stretch) > 1:
                counts["kept"] += 1
                yield stretch
    if counts["too fast"]:
        bag.note(
            f"{counts['too fast']:,} steps are left out: they are faster than this run's speed."
        )
    if not counts["kept"]:
        raise bag.problem(
            "It gives no step to learn from. That takes joints, commands and the target in view, "
            f"in frames at most two periods of {task.settings.period:g} s apart."
        )


def _split(
    frames: Iterable[Scored], shadow: Shadow, timer: EpisodeTimer, counts: Counter[str]
) -> Iterator[_Stamped]:
    """One episode up to its success, cut wherever a learner's own episode would have been."""
    stretch: _Stamped = []
    searching = False
    for scored in frames:
        frame, verdict = scored.frame, scored.verdict
        visible = np.array([scored.mask.any() or bool(frame.grasp and frame.grasp.held[0])])
        if searching and not visible[0]:
            continue
        if not (seen := shadow.step(frame, scored.sighting.mask, verdict.reward[0])):
            continue
        if (step := seen[0]).first[0]:
            yield stretch
            stretch = []
        over, lost = timer(step.first, visible)
        success, searching = verdict.success & ~step.first, lost[0]
        stretch.append((frame.stamp_ns, replace(step, success=success, lost=lost)))
        if success[0]:
            break
        too_fast = shadow.speed_ratio > _FASTEST
        counts["too fast"] += too_fast
        if over[0] or too_fast or frame.velocity is None:
            shadow.interrupt()
    # The episode's end tells how much of it the robot obeyed.
    for _ in frames:
        pass
    yield stretch


def _vouched(split: Iterator[_Stamped], episode: Episode) -> Iterator[list[Step]]:
    """Without the steps during which the driver may have stopped."""
    waiting: list[_Stamped] = []
    for stretch in filter(None, split):
        waiting.append(stretch)
        while waiting and waiting[0][-1][0] <= episode.vouched_ns:
            yield [step for _, step in waiting.pop(0)]
    for stretch in waiting:
        yield [step for stamp_ns, step in stretch if stamp_ns <= episode.vouched_ns]
