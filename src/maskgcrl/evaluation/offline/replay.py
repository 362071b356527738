"""Runs a detector, the reward and policies over a bag."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from maskgcrl.bags.frames import Episode, Frame
from maskgcrl.behaviours.choice import BEHAVIOURS
from maskgcrl.behaviours.settings import BehaviourSettings
from maskgcrl.core import masks
from maskgcrl.core.arrays import Mask, Observation
from maskgcrl.core.control.policy_spec import find_rig_differences
from maskgcrl.core.robots import Arm
from maskgcrl.evaluation.offline.recording import Recording
from maskgcrl.evaluation.offline.scoring import Scored, framing, scored_frames
from maskgcrl.evaluation.offline.shadow import Shadow
from maskgcrl.evaluation.offline.table import Table
from maskgcrl.evaluation.offline.tasks import as_deployed
from maskgcrl.learning.critic import Critic
from maskgcrl.learning.policy import Policy
from maskgcrl.learning.replay import Step

_CRITIC_BATCH = 64
Watcher = Callable[[Scored, dict[str, float]], None]
"""Is shown each frame, with its row of the table."""


@dataclass(frozen=True)
class Candidate:
    name: str
    policy: Policy
    critic: Critic | None


class _Rider:
    """Fills one candidate's columns of the table."""

    def __init__(
        self, candidate: Candidate, whose: str, recording: Recording, table: Table
    ) -> None:
        recording.serve(candidate.policy.task)
        task = as_deployed(candidate.policy.task, recording.resolve_task())
        trained, recorded = candidate.policy.task.robot, task.robot
        if not task.has_twist_actions and isinstance(trained, Arm) and isinstance(recorded, Arm):
            for difference in find_rig_differences(trained, recorded):
                recording.bag.note(
                    f"{candidate.name} acts in joint space and was trained with {difference}, so "
                    "it would be refused on the recorded rig."
                )
        behaviour = BehaviourSettings.pick(recording.given)
        if (name := behaviour.behaviour) not in ("task", *BEHAVIOURS):
            recording.bag.note(f"The {name} script is not replayed: only the policy is.")
        self._shadow = Shadow(task, recording.paired, candidate.policy, behaviour)
        self._critic, self._whose, self._table = candidate.critic, whose, table
        self._unvalued: dict[int, Observation] = {}

    def step(self, frame: Frame, mask: Mask, row: dict[str, float]) -> Step | None:
        if len(self._unvalued) == _CRITIC_BATCH:
            self.value()
        step, velocity = self._shadow.step(frame, mask, row["reward"]) or (None, None)
        if velocity is not None:
            row |= zip(self._table.action_columns(self._whose), velocity.tolist(), strict=True)
        if step and self._critic:
            self._unvalued[len(self._table)] = step.observation
        return step

    def value(self) -> None:
        if self._critic and (rows := list(self._unvalued)):
            seen, self._unvalued = list(self._unvalued.values()), {}
            batch = {key: np.concatenate([one[key] for one in seen]) for key in seen[0]}
            self._table[f"{self._whose}_value"][rows] = self._critic(batch)


def replay(
    recording: Recording, candidates: Sequence[Candidate], watchers: Sequence[Watcher] = ()
) -> tuple[Table, list[Episode]]:
    table, episodes = Table(recording.task.command_names, len(candidates)), list[Episode]()
    riders = [_Rider(c, f"policy{n}", recording, table) for n, c in enumerate(candidates, 1)]
    # Without a policy, it still takes a pilot to tell which frames are steps.
    idle, under_way = cache(lambda: Shadow(recording.task, recording.paired)), False
    for scored in scored_frames(recording):
        frame, mask = scored.frame, scored.sighting.mask
        assert frame.episode
        if frame.episode not in episodes[-1:]:
            episodes.append(frame.episode)
            under_way = False
        row = _figures(scored, recording) | {"episode": len(episodes) - 1}
        steps = [rider.step(frame, mask, row) for rider in riders]
        step = (steps or idle().step(frame, mask, 0.0) or [None])[0]
        row |= {"step": bool(step), "gap": bool(step and step.first[0] and under_way)}
        under_way |= bool(step)
        if step and frame.velocity is not None:
            row |= zip(table.action_columns("recorded"), frame.velocity.tolist(), strict=True)
        table.add(frame.stamp_ns, row)
        for watcher in watchers:
            watcher(scored, row)
    for rider in riders:
        rider.value()
    if candidates and not table["step"].any():
        raise recording.bag.problem("No frame of it has all that the policy observes.")
    return table, episodes


def _figures(scored: Scored, recording: Recording) -> dict[str, float]:
    frame, verdict = scored.frame, scored.verdict
    row = {f"{role}_delay_s": delay_s for role, delay_s in frame.delays_s.items()}
    row |= {"mask_area": masks.area(scored.mask), "distance_m": verdict.distance_m[0]}
    row |= {"reward": verdict.reward[0], "success": verdict.success[0]}
    if recorded := frame.pieces.get("reward"):
        row |= {"recorded_reward": recorded.vector.x, "recorded_success": recorded.vector.y}
    if scored.recorded_mask is not None and frame.camera:
        theirs = framing(recording.task.camera, frame.camera).mask(scored.recorded_mask)
        if union := cv2.countNonZero(scored.mask | theirs):
            row["mask_iou"] = cv2.countNonZero(scored.mask & theirs) / union
    return row
