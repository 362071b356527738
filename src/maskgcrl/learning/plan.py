"""What a run will do, worked out from the user's settings before anything is written."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field

from maskgcrl.core import runs, stored
from maskgcrl.core.errors import UserError
from maskgcrl.core.observations import layouts
from maskgcrl.core.schema import Record
from maskgcrl.core.settings import PolicyPath, TaskSettings, UserPath, with_presets
from maskgcrl.core.sorting import SortSettings, TrayTask, with_tray_presets
from maskgcrl.core.task import Task, learned_objects
from maskgcrl.core.tasks import AnyTask, any_policy_task, any_task
from maskgcrl.learning.defaults import adapted_defaults
from maskgcrl.learning.settings import PPO_SHARES, NetworkSettings, PpoSettings, SacSettings

# Replay's rewards and rows, the optimisers' state and the count of updates depend on these.
_FIXED_IN_A_RUN = (
    *("seed", "reward", "pick_reward", "epsilon", "central", "lift", "task", "speed"),
    *("envs", "critics", "target_encoder"),
    *("warmup", "updates_per_step", "actor_every", *NetworkSettings.model_fields),
    *SortSettings.model_fields,
)
# A policy does not hand these on, but a run keeps them.
_WORLD = ("randomise", "photos", "scenes", "shuffle_zones")
# Where a graph's steps come from, with what `train` amounts to.
_SOURCE = {"hardware": False, "detector": "truth", "success": "truth"}


class RunSettings(Record):
    """Where a run starts from and where it goes."""

    out: UserPath | None = None
    """The run folder, which must be new. Left out, it is runs/TASK-DATE-TIME."""
    resume: bool = False
    """Go on with the run in `out` from its last checkpoint."""
    policy: PolicyPath | None = None
    """A policy file, a run folder or a shipped policy, to fine-tune or, in a graph, to deploy."""
    trials: int = Field(500, ge=0)
    """Simulated trials of the finished policy, on trained and on unseen objects; 0 for none.
    For tray-sort, 200 for each rule."""


class LearnSettings(SacSettings, NetworkSettings, TaskSettings, RunSettings):
    """What can be said about a run that a graph can do too."""


class PlanSettings(LearnSettings, PpoSettings, SortSettings):
    """Everything that can be said about a run."""


class Plan(Record):
    task: AnyTask
    network: NetworkSettings
    sac: SacSettings
    ppo: PpoSettings | None = None
    """Set for the ppo agent, which takes only `PPO_SHARES` of `sac`."""
    folder: Path
    resume: bool
    start_from: Path | None
    source: dict[str, bool | str]
    prefilled: int = 0
    """How many recorded steps replay began with. They come on top of `sac.steps`."""

    def updates_earned(self, steps: int) -> int:
        learned_from = self.prefilled + steps - self.sac.warmup
        return max(int(learned_from * self.sac.updates_per_step), 0)

    @property
    def robot_task(self) -> Task:
        if isinstance(self.task, TrayTask):
            raise UserError(f"{self.task.settings.task} learns with `maskgcrl train` alone.")
        return self.task

    def settings(self) -> dict[str, Any]:
        """The task's and the learner's settings as resolved, in the form of a settings file."""
        values = {"policy": str(self.start_from)} if self.start_from else {}
        for part in (self.task.settings, self.network):
            values |= part.model_dump(mode="json")
        if self.ppo:
            return values | self.sac.model_dump(include={*PPO_SHARES}) | dict(self.ppo)
        return values | self.sac.model_dump(mode="json")

    def portable(self) -> dict[str, Any]:
        """For a checkpoint. A run folder may be moved, so it does not remember where it was."""
        return self.model_dump(mode="json") | {"folder": "."}


def make_plan(given: Mapping[str, Any], one_robot: bool = False) -> Plan:
    """`one_robot` is for a graph."""
    run = RunSettings.pick(given)
    folder = run.out or runs.default_folder(TaskSettings.pick(given).task)
    runs.check_folder(folder, run.resume)
    if run.resume:
        plan = _resumed(given, folder)
    else:
        plan = _new({"envs": 1, **given} if one_robot else given, folder, run.policy)
    if one_robot and plan.sac.envs != 1:
        way = f"Fine-tune it with policy:={folder}" if run.resume else "Take envs out of the file"
        raise UserError(f"This run has {plan.sac.envs} robots (envs), and a graph has one. {way}.")
    foreign = SacSettings.model_fields.keys() - PPO_SHARES if plan.ppo else PpoSettings.model_fields
    if misplaced := sorted(given.keys() & foreign):
        raise UserError(f"{', '.join(misplaced)}: not for the {plan.task.settings.agent} agent.")
    if isinstance(plan.task, TrayTask):
        return plan
    image = layouts(plan.task).get("image")
    if image and plan.sac.shift >= (side := min(image.shape[1:])):
        raise UserError(f"shift must be below {side}, the shorter side of what the agent sees.")
    return plan.model_copy(update={"task": plan.task.having_learned(learned_objects(plan.task))})


def _source(given: Mapping[str, Any]) -> dict[str, Any]:
    return {key: given.get(key, default) for key, default in _SOURCE.items()}


def _new(given: Mapping[str, Any], folder: Path, policy: Path | None) -> Plan:
    if policy:
        task = any_policy_task(policy, given)
        shape = stored.read_header(stored.policy_path(policy), "policy")["network"]
        runs.refuse_changes(shape, NetworkSettings.pick(given).given(), "The policy")
        given = {**task.settings.model_dump(include={"task", "agent", "action"}), **given, **shape}
        if isinstance(task, Task):
            # The fine-tuned policy serves only the speeds and the lenses of this run.
            task = task.model_copy(update={"trained_speed": None, "trained_fovy": None})
    else:
        task = any_task(given)
    if isinstance(task, TrayTask):
        values = with_tray_presets(given)
    else:
        values = with_presets(given)
        values = adapted_defaults(task, SacSettings.pick(values).envs) | values
    return Plan(
        task=task,
        network=NetworkSettings.pick(values),
        sac=SacSettings.pick(values),
        ppo=PpoSettings.pick(values) if task.settings.agent == "ppo" else None,
        folder=folder,
        resume=False,
        start_from=policy,
        source=_source(given),
    )


def _resumed(given: Mapping[str, Any], folder: Path) -> Plan:
    path = folder / runs.CHECKPOINT_FILE
    header = stored.read_header(path, "checkpoint")
    old = Plan.parse(header["plan"], path)
    before = old.settings()
    fixed = {key: before.get(key) for key in (*_FIXED_IN_A_RUN, "policy")} | old.source
    runs.refuse_changes(fixed, PlanSettings.pick(given).given() | _source(given), "The run")
    sac, done = SacSettings.pick({**before, **given}), header["counters"]["steps"]
    if sac.steps < min(done, old.sac.steps):
        raise UserError(f"The run has done {done:,} steps, and steps counts the whole run.")
    world = {key: before[key] for key in _WORLD if key in before}
    task = any_task(world | dict(given), old.task)
    changes = {"task": task, "sac": sac, "folder": folder, "resume": True}
    return old.model_copy(
        update=changes | {"ppo": old.ppo and PpoSettings.pick({**before, **given})}
    )
