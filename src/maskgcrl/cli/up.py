"""`maskgcrl up`."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from typing import Any

from maskgcrl.core.errors import UserError
from maskgcrl.ros.graphs import ARGUMENTS, GRAPHS, describe
from maskgcrl.ros.launcher import run_graph


def declare(parser: ArgumentParser) -> None:
    parser.formatter_class = RawDescriptionHelpFormatter
    lines = (f"  {name:19} {text}" for name, text in ARGUMENTS.items())
    parser.epilog = "\n".join(["arguments:", *lines]).replace("%", "%%")
    parser.add_argument("graph", metavar="GRAPH", help=", ".join(GRAPHS))
    parser.add_argument("pairs", metavar="NAME:=VALUE", nargs="*", default=[])


def run(arguments: dict[str, Any]) -> int:
    values = {}
    for pair in arguments["pairs"]:
        name, mark, values[name] = pair.partition(":=")
        if not mark:
            raise UserError(f"{pair!r} is not of the form name:=value.")
    return run_graph(describe(arguments["graph"].removesuffix(".launch.py"), values))
