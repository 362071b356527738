"""`maskgcrl doctor`."""

import json
from argparse import ArgumentParser
from collections import Counter
from typing import Any

from maskgcrl.cli.flags import add_flags
from maskgcrl.doctor.findings import DoctorSettings
from maskgcrl.doctor.runner import examine


def declare(parser: ArgumentParser) -> None:
    parser.usage = "maskgcrl doctor [options]"
    parser.epilog = "With no options it contacts no robot and opens no camera."
    parser.add_argument("--json", action="store_true", default=False, help="Print one JSON object.")
    add_flags(parser, DoctorSettings)


def run(arguments: dict[str, Any]) -> int:
    findings = []
    for subject, finding in examine(DoctorSettings.pick(arguments)):
        findings.append({"subject": subject, **finding._asdict()})
        if not arguments["json"]:
            print(f"{finding.status:5} {subject:10} {finding.message}", flush=True)
    counts = Counter(finding["status"] for finding in findings)
    if arguments["json"]:
        print(json.dumps({"ok": not counts["fail"], "findings": findings}))
    else:
        print(f"\nFailures: {counts['fail']}. Notes: {counts['note']}.")
    return 1 if counts["fail"] else 0
