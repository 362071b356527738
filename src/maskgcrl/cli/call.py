"""`maskgcrl call`."""

from argparse import ArgumentParser
from typing import Any

from maskgcrl.ros.installed import require_ros

_DONE = {"resume": "The robot may move.", "stop": "Stopped.", "home": "At home."}


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("service", choices=_DONE, help="Let the robot move, pause it, or home it.")
    parser.add_argument("--namespace", default="", help="The graph's namespace. Default: the root.")
    parser.add_argument(
        "--wait", type=float, default=10.0, help="Seconds to look for the driver. Default: 10."
    )


def run(arguments: dict[str, Any]) -> int:
    require_ros()
    from maskgcrl.ros.calls import call_driver

    call_driver(arguments["service"], arguments["namespace"], arguments["wait"])
    print(_DONE[arguments["service"]])
    return 0
