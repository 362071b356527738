"""`maskgcrl replay`."""

import sys
from argparse import ArgumentParser
from typing import Any

from maskgcrl.bags.settings import BagSettings
from maskgcrl.cli.flags import add_flags
from maskgcrl.core import runs
from maskgcrl.core.files import expanded
from maskgcrl.core.heap import settle_heap
from maskgcrl.core.schema import Record
from maskgcrl.core.scoring import SuccessSettings
from maskgcrl.core.settings import TaskSettings, UserPath
from maskgcrl.evaluation.offline.settings import TASK_SETTINGS, MaskSettings
from maskgcrl.perception.settings import OpenVocabSettings


class ReportSettings(Record):
    """The report."""

    out: UserPath | None = None
    """A new folder for the report as JSON, CSV, plots and an overlay video."""
    video: bool = True
    """Whether that folder gets the video, which takes most of the time."""


_RECORDS = ReportSettings, MaskSettings, SuccessSettings, BagSettings, OpenVocabSettings


def declare(parser: ArgumentParser) -> None:
    parser.usage = "maskgcrl replay BAG [--policy POLICY ...] [options]"
    parser.epilog = (
        "Settings that are left out are the recording's own, or else the first policy's."
    )
    parser.add_argument("bag", metavar="BAG", help="A rosbag2 folder, or an .mcap or .db3 file.")
    about = "Run folders, policy files or shipped policies, to compare with the recorded actions."
    parser.add_argument("--policy", nargs="+", action="extend", default=[], help=about)
    parser.add_argument("--json", action="store_true", default=False, help="Print one JSON object.")
    for record in _RECORDS:
        add_flags(parser, record)
    add_flags(parser, TaskSettings, skip=TaskSettings.model_fields.keys() - TASK_SETTINGS)


def run(arguments: dict[str, Any]) -> int:
    given = {
        k: x for kind in (*_RECORDS, TaskSettings) for k, x in kind.pick(arguments).given().items()
    }
    settings, names = ReportSettings.pick(given), arguments["policy"]
    if settings.out:
        runs.check_folder(settings.out, resume=False)

    from maskgcrl.evaluation.offline.report import describe, write_json
    from maskgcrl.evaluation.offline.run import replay_bag

    settle_heap()
    bag = expanded(arguments["bag"])
    report, table = replay_bag(bag, given, names, settings.out, settings.video)
    for note in report["notes"]:
        print(f"maskgcrl: {bag}: {note}", file=sys.stderr)
    if arguments["json"]:
        write_json(report, table, sys.stdout)
    else:
        print(
            *describe(report), *[f"The report is in {settings.out}"] * bool(settings.out), sep="\n"
        )
    return 0
