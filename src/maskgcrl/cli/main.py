"""Finds the subcommand, and imports only what it needs."""

import argparse
import re
import sys
from collections.abc import Sequence
from importlib import import_module

from maskgcrl.core.errors import UserError, unknown

COMMANDS = {
    "up": "Start a ROS 2 graph, as `ros2 launch` would.",
    "call": "Resume, stop or home the robot of a running graph.",
    "train": "Learn a task in the simulator, without ROS.",
    "eval": "Measure a policy in the simulator.",
    "replay": "Run a detector, the reward and policies over a rosbag, without ROS.",
    "sweep": "Train every variant and seed of an experiment, here or on a Dask cluster.",
    "report": "Write one HTML page on a run or a sweep, with its plots and videos.",
    "scenes": "Write tray-sort's scenes as MuJoCo models, pictures and JSON.",
    "detect": "Try a prompt on an image, a video or a camera.",
    "calibrate": "Write a rig file from poses that you guide an arm to.",
    "doctor": "Check this computer, a camera, a rig, a policy and a robot, moving nothing.",
}


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    parser = argparse.ArgumentParser(
        "maskgcrl", description="Name an object, and a robot learns to reach it from its camera."
    )
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND", dest="command")
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(
            name, help=summary, description=summary, argument_default=argparse.SUPPRESS
        )
        if words[:1] == [name]:
            import_module(f"maskgcrl.cli.{name}").declare(subparser)
    namespace, rest = parser.parse_known_args(words)
    values = vars(namespace)
    try:
        if rest:
            usage = subparsers.choices[namespace.command].format_help()
            flags = re.findall(r"^  (--[\w-]+)", usage, re.MULTILINE)
            raise unknown("argument", rest[0].partition("=")[0], flags)
        return int(import_module(f"maskgcrl.cli.{values.pop('command')}").run(values))
    except (UserError, OSError) as error:
        print(f"maskgcrl: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
