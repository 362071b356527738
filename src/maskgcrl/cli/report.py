"""`maskgcrl report`."""

from argparse import ArgumentParser
from typing import Any

from maskgcrl.cli.flags import add_flags
from maskgcrl.core.files import expanded
from maskgcrl.core.schema import Record


class ReportSettings(Record):
    """The page."""

    videos: bool = True
    """Whether to film a success and a failure of each variant."""


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="The folder of a run or of a sweep.")
    add_flags(parser, ReportSettings)


def run(arguments: dict[str, Any]) -> int:
    from maskgcrl.evaluation.report.page import write_report

    folder = expanded(arguments["folder"]).resolve()
    print(write_report(folder, ReportSettings.pick(arguments).videos))
    return 0
