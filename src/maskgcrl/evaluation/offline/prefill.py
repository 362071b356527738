"""Starting a run from recorded episodes, before any robot moves."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from maskgcrl.bags.reader import Bag
from maskgcrl.bags.settings import BagSettings, PrefillSettings
from maskgcrl.core.errors import UserError
from maskgcrl.core.observations import layouts
from maskgcrl.core.progress import Progress
from maskgcrl.evaluation.offline.recording import Recording
from maskgcrl.evaluation.offline.stretches import stretches
from maskgcrl.learning.learner import LocalLearner
from maskgcrl.learning.plan import Plan
from maskgcrl.learning.replay import Replay, Step


def prefill(plan: Plan, given: Mapping[str, Any]) -> Plan:
    """Learn from the bags that `given` names, and return the plan that goes on from there."""
    paths = PrefillSettings.pick(given).prefill
    if not paths or plan.prefilled:
        return plan
    if plan.resume or plan.ppo:
        raise UserError(
            "prefill is for a new run of an agent with replay: not resume, and not ppo."
        )
    task, sac = plan.robot_task, plan.sac
    # The run's folder is made only once every bag has proved good.
    with ExitStack() as stack:
        bags = [stack.enter_context(closing(Bag(Path(path)))) for path in paths]
        recordings = [Recording(bag, BagSettings.pick(given).given(), task) for bag in bags]
        most = sum(r.frame_count for r in recordings) + sac.envs * task.settings.episode_steps
        replay, steps = Replay(layouts(task), len(task.action_names), sac, most), 0
        recorded = chain.from_iterable(stretches(r, task, sac.lost_steps) for r in recordings)
        for row in side_by_side(recorded, sac.envs):
            replay.add(row)
            steps += int((~row.first).sum())
    for bag in bags:
        for note in bag.notes:
            print(f"{bag.path}: {note}", flush=True)
    if replay.oldest:
        raise UserError(f"The bags hold {steps:,} steps. Set replay to {replay.rows * sac.envs:,}.")
    learned = {task.find_object(prompt) for each in recordings for prompt in each.prompts}
    plan = plan.model_copy(update={"prefilled": steps, "task": task.having_learned(learned)})
    print(f"Learning first from {steps:,} recorded steps.", flush=True)
    with closing(LocalLearner(plan)) as learner:
        learner.replay = replay
        with Progress("Learning from bags", "updates", learner.updates_due()) as progress:
            while learner.updates_due():
                learner.learn(draws=1)
                progress.show(learner.sac.updates)
    return plan.model_copy(update={"resume": True})


def side_by_side(recorded: Iterable[list[Step]], robots: int) -> Iterator[Step]:
    """Rows of several robots, each of which plays whole stretches in turn."""
    recorded = iter(recorded)
    lanes: list[list[Step]] = [[] for _ in range(robots)]
    idle: Step | None = None
    while any(lanes := [lane or next(recorded, [])[::-1] for lane in lanes]):
        # No transition leads to a stretch's first step, so it can fill the lanes that are done.
        filler = idle = idle or lanes[0][-1]
        observations, *columns = zip(
            *(vars(lane.pop() if lane else filler).values() for lane in lanes), strict=True
        )
        observation = {
            key: np.concatenate([o[key] for o in observations]) for key in filler.observation
        }
        yield Step(observation, *map(np.concatenate, columns))
