"""`maskgcrl train`."""

from argparse import ArgumentParser
from typing import Any

from maskgcrl.bags.settings import PrefillSettings
from maskgcrl.cli.flags import add_flags
from maskgcrl.core.interrupts import deferred_interrupts
from maskgcrl.core.settings import TaskSettings
from maskgcrl.core.settings_file import SettingsFile, with_settings_file
from maskgcrl.core.sorting import SortSettings
from maskgcrl.learning.plan import PlanSettings, RunSettings, make_plan
from maskgcrl.learning.settings import NetworkSettings, PpoSettings, SacSettings


class TrainSettings(PlanSettings, PrefillSettings, SettingsFile):
    pass


def declare(parser: ArgumentParser) -> None:
    parser.usage = "maskgcrl train TASK [--out DIR] [options]"
    parser.epilog = "The defaults shown are the mask agent's on franka-reach."
    parser.add_argument("task", metavar="TASK", help=TaskSettings.model_fields["task"].description)
    learning = NetworkSettings, SacSettings, PpoSettings
    for settings in (RunSettings, SettingsFile, TaskSettings, SortSettings, *learning):
        add_flags(parser, settings, skip=["task"])
    about = PrefillSettings.model_fields["prefill"].description
    parser.add_argument("--prefill", metavar="BAG", nargs="+", action="extend", help=about)
    add_flags(parser, PrefillSettings, skip=["prefill"])


def run(arguments: dict[str, Any]) -> int:
    given = with_settings_file(TrainSettings, arguments)
    plan = make_plan(given)

    from maskgcrl.evaluation.offline.prefill import prefill
    from maskgcrl.evaluation.results import conclude
    from maskgcrl.evaluation.training import train

    plan = prefill(plan, given)
    with deferred_interrupts() as interrupt:
        steps = train(plan, lambda _: interrupt.raised)
    if interrupt.raised:
        print(f"Saved at step {steps:,}. To go on, add --resume --out {plan.folder}")
        return 130
    conclude(plan.folder, given.get("trials"))
    return 0
