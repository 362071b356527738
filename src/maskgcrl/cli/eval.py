"""`maskgcrl eval`."""

import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from maskgcrl.behaviours.checks import check_behaviour_settings
from maskgcrl.behaviours.settings import BehaviourSettings
from maskgcrl.cli.flags import add_flags
from maskgcrl.core.control.policy_spec import NETWORK_INPUT_SETTINGS
from maskgcrl.core.errors import UserError
from maskgcrl.core.robots import Arm
from maskgcrl.core.schema import Record
from maskgcrl.core.settings import TaskSettings
from maskgcrl.core.sorting import SortSettings
from maskgcrl.core.task import Split, Task
from maskgcrl.core.tasks import AnySettings, AnyTask
from maskgcrl.sim.settings import WorldSettings, get_world_defaults


class TrialSettings(Record):
    """The trials."""

    trials: int | None = Field(None, ge=1, le=10**7)
    """How many episodes to run. Default: 500; 100 of a behaviour; for tray-sort 200 a rule."""
    objects: Split = "train"
    """The objects that the policy was trained on, or the ones held out from it."""
    behaviour: Literal["task", "reach", "follow", "pick-and-place"] = "task"
    """The policy's own episodes, or an arm's behaviour, scored by the simulator's truth."""


def declare(parser: ArgumentParser) -> None:
    parser.usage = "maskgcrl eval POLICY [options]"
    parser.epilog = "Settings of the task that are left out are the policy's own."
    parser.add_argument(
        "policy", metavar="POLICY", help="A run folder, a policy file, a shipped policy or servo."
    )
    parser.add_argument("--json", action="store_true", default=False, help="Print one JSON object.")
    add_flags(parser, TrialSettings)
    add_flags(parser, BehaviourSettings, skip=["behaviour", "sorting", "sorter"])
    add_flags(parser, WorldSettings)
    add_flags(parser, TaskSettings, skip=NETWORK_INPUT_SETTINGS)
    add_flags(parser, SortSettings, skip=["features", "withheld", "practice_radius"])


def run(arguments: dict[str, Any]) -> int:
    settings, given = TrialSettings.pick(arguments), AnySettings.pick(arguments).given()
    if given.get("targets") and settings.objects == "unseen":
        raise UserError("Give either --targets or --objects unseen: each chooses the targets.")
    behaviour = BehaviourSettings.pick(arguments)
    world = WorldSettings.pick(get_world_defaults(settings.behaviour) | arguments)

    from maskgcrl.evaluation.results import measure, report
    from maskgcrl.learning.compute import use_threads
    from maskgcrl.learning.policy import AnyPolicy

    use_threads(1)
    policy = AnyPolicy.load(Path(arguments["policy"]), given)
    _check_deployment_settings(policy.task, behaviour, world)
    if settings.behaviour == "reach" and "epsilon" in given:
        _check_reach_epsilon(policy.task)
    summary = measure(policy.task, policy.act, settings.objects, settings.trials, behaviour, world)
    if arguments["json"]:
        about = {"task": policy.task.settings.task, "seed": policy.task.settings.seed}
        about |= {"objects": settings.objects, "behaviour": settings.behaviour}
        print(json.dumps(about | summary))
        return 0
    for name, counts in summary["by_object"].items():
        print(f"  {name}: {counts['successes']} of {counts['trials']}")
    print(report(policy.task, settings.objects, summary))
    return 0


def _check_reach_epsilon(task: AnyTask) -> None:
    from maskgcrl.behaviours.reach import STOP_DISTANCES_M

    assert isinstance(task, Task)
    if task.settings.epsilon < (stop_m := STOP_DISTANCES_M[task.settings.action]):
        raise UserError(
            f"--epsilon {task.settings.epsilon:g}: --behaviour reach stops no nearer than "
            f"{stop_m:g} m. Leave --behaviour out to measure a nearer reach."
        )


def _check_deployment_settings(
    task: AnyTask, behaviour: BehaviourSettings, world: WorldSettings
) -> None:
    """Refuse the settings of a behaviour or a world that the trials of `task` would not use."""
    names = behaviour.model_fields_set | world.model_fields_set
    if behaviour.behaviour == "task":
        names = names - {"behaviour"}
    if not names:
        return
    flags = ", ".join("--" + name.replace("_", "-") for name in sorted(names))
    if not (isinstance(task, Task) and task.settings.goal == "mask"):
        raise UserError(f"{flags}: only a robot's policy with the mask goal can be deployed.")
    if (task.settings.randomise or task.settings.photos) and (
        names != {"search"} or behaviour.search
    ):
        raise UserError(
            f"{flags}: trials with --randomise or --photos run only the policy's own episodes, "
            "without a search. Use --rig or --world transfer for another cell."
        )
    is_arm = isinstance(task.robot, Arm)
    if behaviour.behaviour != "task" and (task.picks or not is_arm):
        raise UserError(f"--behaviour {behaviour.behaviour} needs an arm's reaching policy.")
    if (
        "first_mask_wait" in names
        and behaviour.behaviour == "task"
        and not (is_arm and behaviour.search)
    ):
        raise UserError("--first-mask-wait: only an arm's behaviour or search takes this.")
    check_behaviour_settings(task, behaviour, world.target_speed, "--behaviour ")
