"""Each graph, described once, for `ros2 launch` and for `maskgcrl up`. Needs no ROS to import."""

import json
import os
from collections.abc import Mapping, Set
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from maskgcrl.core import runs
from maskgcrl.core.config.inheritance import scale_episode_steps
from maskgcrl.core.errors import UserError, unknown
from maskgcrl.core.settings import TaskSettings
from maskgcrl.core.settings_file import with_settings_file
from maskgcrl.core.task import (
    Task,
    check_deployment,
    make_task,
    policy_task,
    shipped_policy,
)
from maskgcrl.hardware.defaults import ARM_DEFAULTS
from maskgcrl.learning.plan import make_plan
from maskgcrl.learning.settings import NetworkSettings, SacSettings
from maskgcrl.ros.bag_graph import bag_values
from maskgcrl.ros.behaving import behaviour_defaults
from maskgcrl.ros.checks import check_graph
from maskgcrl.ros.namespaces import absolute_namespace
from maskgcrl.ros.settings import (
    BagPolicySettings,
    BridgeSettings,
    CameraSettings,
    DetectorSettings,
    DriverSettings,
    GraphSettings,
    PlayerSettings,
    PolicySettings,
    RecorderSettings,
    RewardSettings,
    Wiring,
)
from maskgcrl.ros.sorting import sorting_defaults

LAUNCHER_VARIABLE = "MASKGCRL_GRAPH"
LEADER = "policy"

_TASKS = {
    "franka": ["franka-reach"],
    "ur10e": ["ur10e-reach", "ur10e-pick"],
    "create3": ["create3-navigate"],
}
GRAPHS = [f"{robot}_{purpose}" for purpose in ("learn", "deploy") for robot in _TASKS]
GRAPHS += ["ur10e_sort", "bag_replay"]
NODES: dict[str, type[Wiring]] = {
    "mujoco_bridge": BridgeSettings,
    "driver": DriverSettings,
    "camera": CameraSettings,
    "detector": DetectorSettings,
    "reward": RewardSettings,
    "policy": PolicySettings,
    "recorder": RecorderSettings,
    "bag_player": PlayerSettings,
    "bag_policy": BagPolicySettings,
}
ARGUMENTS = {
    name: (field.description or "").replace("\n", " ")
    for name, field in sorted(GraphSettings.model_fields.items())
    if name not in ("learn", "envs", "recorded_task")
}

_LEARNING_ONLY = {"trials", *SacSettings.model_fields, *NetworkSettings.model_fields}
_HARDWARE = {"hardware": True, "realtime": True, "detector": "color", "success": "estimated"}


@dataclass(frozen=True)
class Graph:
    namespace: str
    environment: dict[str, str]
    nodes: dict[str, list[str]]
    """Each executable with its ROS arguments, less the namespace."""
    greeting: str
    leader: str
    """The graph's work is done when this node ends without an error."""


def describe(name: str, arguments: Mapping[str, Any]) -> Graph:
    """Check the user's arguments, as far as can be done without starting anything."""
    if name not in GRAPHS:
        raise unknown("graph", name, GRAPHS)
    for argument in arguments:
        if argument not in ARGUMENTS:
            raise unknown("argument", argument, ARGUMENTS)
    values = with_settings_file(GraphSettings, arguments)
    if name == "bag_replay":
        return _bag_graph(name, values)
    return _robot_graph(name, values, typed=arguments.keys())


def _bag_graph(name: str, typed: dict[str, Any]) -> Graph:
    """It has no driver, and nothing in it publishes a recorded command."""
    settings, values = GraphSettings.parse(typed), bag_values(typed)
    names = ["bag_player", "reward", *["bag_policy"] * bool(settings.policy)]
    names += ["detector"] * (values["detector"] != "external")
    # A recording of this graph goes to a new folder, not to the bag that is played.
    settings = settings.model_copy(update={"bag": None})
    return _graph(name, settings, dict.fromkeys(names, values), f", and plays {values['bag']}")


def _robot_graph(name: str, values: dict[str, Any], typed: Set[str]) -> Graph:
    robot, purpose = name.split("_")
    if values.setdefault("task", _TASKS[robot][0]) not in _TASKS[robot]:
        raise UserError(f"{name} runs {' or '.join(_TASKS[robot])}, not {values['task']!r}.")
    if purpose == "sort" and values.setdefault("behaviour", "sort") != "sort":
        raise UserError(f"{name} sorts: leave behaviour out.")
    if values.get("behaviour") == "sort":
        values = sorting_defaults(values) | values
    if purpose != "learn" and not values.get("policy"):
        values["policy"] = str(shipped_policy(values))
    is_arm = robot != "create3"
    values = _with_defaults(values | {"learn": purpose == "learn"}, is_arm)
    task, folder = _resolve(values)
    if is_arm and values.get("hardware"):
        if not _is_resumed(values):
            values = _compute_arm_defaults(task, values) | values
            task, folder = _resolve(values)
        if "speed" not in typed:
            values["speed"] = _unasked_speed(task)
    if purpose != "learn" and (misplaced := typed & _LEARNING_ONLY):
        raise UserError(f"{', '.join(sorted(misplaced))}: only a _learn graph takes this.")
    values = behaviour_defaults(task, values) | values
    settings = GraphSettings.parse(values)
    check_graph(task, settings)
    if settings.detector == "open-vocab" and not settings.hardware:
        values.setdefault("others", list(map(task.described, task.distractors("train"))))

    # A resumed run's other nodes take its task from its policy.
    others = values | ({"policy": values["out"]} if settings.resume and folder else {})
    nodes = {node: values if node == LEADER else others for node in _nodes(settings)}
    motion = f". Its robot is {task.robot.name}. Its speed is {task.settings.speed:g}"
    return _graph(name, settings, nodes, folder, motion if settings.hardware else "")


def _graph(
    name: str, settings: GraphSettings, nodes: dict[str, dict[str, Any]], *clauses: str
) -> Graph:
    """`nodes` has each node's settings, and `clauses` go on from the greeting's first words."""
    leader = "bag_player" if "bag_player" in nodes else LEADER
    own = f"{'sim' if leader == LEADER else 'replay'}_{os.getpid()}"
    names = settings.namespace.strip("/") or ("" if settings.hardware else own)
    namespace = absolute_namespace(names)
    greeting = f"{name} is starting in the namespace {namespace}{''.join(clauses)}."
    if settings.record:
        bag = settings.bag or Path("bags", runs.default_folder(name).name).absolute()
        runs.check_folder(bag, resume=False)
        nodes = nodes | {"recorder": next(iter(nodes.values())) | {"bag": str(bag)}}
        greeting += f" It records to {bag}."
    if settings.hardware:
        where = f" --namespace {names}" if names else ""
        greeting += f" Nothing moves until: maskgcrl call resume{where}"
    arguments = {node: _ros_arguments(NODES[node], values) for node, values in nodes.items()}
    return Graph(namespace, _environment(name, settings), arguments, greeting, leader)


def _with_defaults(values: dict[str, Any], is_arm: bool) -> dict[str, Any]:
    if "prompt" in values:
        if values.get("targets") or not values["prompt"].strip():
            raise UserError("Give either one prompt, which is not empty, or a list of targets.")
        values["targets"] = [values.pop("prompt")]
    learn, defaults = values["learn"], dict[str, Any]()
    if values.get("robot_ip") or values.get("hardware"):
        defaults = _HARDWARE | (ARM_DEFAULTS if is_arm and not _is_resumed(values) else {})
        # It depends on the resolved speed: see `_compute_arm_defaults`.
        defaults.pop("episode_steps", None)
        if values.get("policy"):
            defaults.pop("speed", None)
        defaults |= {"recoveries": 3} if learn else {"episodes": 1}
    elif not learn:
        defaults = {"episodes": 10}
    return defaults | values


def _is_resumed(values: Mapping[str, Any]) -> bool:
    """A resumed run keeps its own settings, but the robot's side does not have that run."""
    return bool(values.get("resume")) and values.get("side") != "robot"


def _compute_arm_defaults(task: Task, values: Mapping[str, Any]) -> dict[str, Any]:
    """A faster camera policy is slowed to a real arm's speed, and a slow arm gets more steps."""
    hardware, speed = TaskSettings.pick(ARM_DEFAULTS), task.settings.speed
    if task.has_twist_actions and "speed" not in values:
        speed = min(speed, hardware.speed)
    step_count = max(scale_episode_steps(x, speed) for x in (hardware, task.settings))
    return {"speed": speed, "episode_steps": step_count}


def _unasked_speed(task: Task) -> float:
    """A simulated run's policy or settings file must not bring its speed to a real arm."""
    if (speed := task.settings.speed) > (most := ARM_DEFAULTS["speed"]):
        raise UserError(
            f"The policy or params_file has a speed of {speed:g} rad/s, and a real arm's default "
            f"is {most:g}. Learn with speed {most:g}, or give speed:={speed:g} to run that fast."
        )
    return speed


def _resolve(values: dict[str, Any]) -> tuple[Task, str]:
    """The graph's task, and a clause about its run folder. Fixes that folder in `values`."""
    if values.get("side") == "robot" and not values.get("policy"):
        return make_task(values), ""
    if values["learn"]:
        plan = make_plan(values, one_robot=True)
        values["out"] = str(plan.folder)
        return plan.robot_task, f", and saves to {plan.folder}"
    if learning_only := {key for key in ("out", "resume", "steps", "prefill") if values.get(key)}:
        raise UserError(f"{', '.join(sorted(learning_only))}: only a _learn graph takes this.")
    task = policy_task(Path(values["policy"]), values)
    check_deployment(Path(values["policy"]), task)
    return task, ""


def _nodes(settings: GraphSettings) -> list[str]:
    robot_side = ["driver", "camera"] if settings.hardware else ["mujoco_bridge"]
    sides = {"robot": robot_side, "policy": ["detector", "reward", "policy"]}
    nodes = sides.get(settings.side, [*sides["robot"], *sides["policy"]])
    external = {"camera": settings.camera, "detector": settings.detector}
    return [node for node in nodes if external.get(node) != "external"]


def _ros_arguments(node: type[Wiring], values: Mapping[str, Any]) -> list[str]:
    arguments = []
    for key, value in values.items():
        if key in node.model_fields and value is not None:
            arguments += ["-p", f"{key}:={_parameter_text(value)}"]
    return arguments


def _parameter_text(value: Any) -> str:
    """JSON is YAML in which a user's text stays text."""
    # ROS cannot give an empty list a type, and the settings read empty text as one.
    return json.dumps("" if value == [] else value, ensure_ascii=False)


def _environment(name: str, settings: GraphSettings) -> dict[str, str]:
    # Small matrices are slower on several threads, and idle ones spin on the other nodes' cores.
    environment = {"OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}
    environment |= {LAUNCHER_VARIABLE: name, "PYTHONUNBUFFERED": "1"}
    environment["RCUTILS_CONSOLE_OUTPUT_FORMAT"] = "{name}: {message}"
    if not settings.hardware:
        environment |= {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": ""}
    return environment
