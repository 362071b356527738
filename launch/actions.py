"""Turns a graph into `launch_ros` actions, for the launch files beside this one.

apt's `ros2` runs in the system's Python, which cannot import maskgcrl's dependencies from a virtual
environment. So nothing here imports maskgcrl: the nodes' Python is asked for the graph.
"""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

from ament_index_python import get_package_share_path
from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, Shutdown
from launch_ros.actions import Node

_TIME_TO_SAVE_S = "120"


def launch_description(name: str) -> LaunchDescription:
    arguments = _ask()
    declared = [
        DeclareLaunchArgument(argument, default_value="", description=description)
        for argument, description in arguments.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=_nodes, args=[name, arguments])])


def _ask(*words: str) -> Any:
    python = get_package_share_path("maskgcrl") / "python"
    command = [python, "-m", "maskgcrl.ros.launch_description", *words]
    answer = subprocess.run(command, capture_output=True, text=True)
    if answer.returncode:
        raise RuntimeError(answer.stderr.strip())
    sys.stderr.write(answer.stderr)
    return json.loads(answer.stdout.splitlines()[-1])


def _nodes(context: LaunchContext, name: str, arguments: dict[str, str]) -> list[Any]:
    values = context.launch_configurations
    given = {key: values[key] for key in [*arguments, *_typed(context, name)] if values.get(key)}
    graph = _ask(name, json.dumps(given))
    nodes = [
        Node(
            package="maskgcrl",
            executable=node,
            namespace=graph["namespace"],
            ros_arguments=ros_arguments,
            additional_env=graph["environment"],
            output="screen",
            sigterm_timeout=_TIME_TO_SAVE_S,
            on_exit=partial(_on_exit, node, node == graph["leader"]),
        )
        for node, ros_arguments in graph["nodes"].items()
    ]
    return [LogInfo(msg=graph["greeting"]), *nodes]


def _typed(context: LaunchContext, name: str) -> list[str]:
    """The names on the command line, unless they are meant for a file that includes this one."""
    file = Path(__file__).with_name(f"{name}.launch.py")
    by_package = "maskgcrl" in sys.argv and file.name in sys.argv
    if not (by_package or any(Path(word).absolute() == file.absolute() for word in sys.argv)):
        return []
    return [word.partition(":=")[0] for word in context.argv if not word.startswith("launch-")]


def _on_exit(node: str, leads: bool, event: Any, context: LaunchContext) -> list[Any]:
    if context.is_shutdown:
        return []
    if leads and event.returncode == 0:
        return [Shutdown(reason="the work is done")]
    # Only an exception gives `ros2 launch` an exit status other than 0.
    raise RuntimeError(f"The {node} node has died, so the graph has stopped.")
