"""A task with everything looked up: what environments, nodes and policy files agree on."""

from collections.abc import Container, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import field_validator

from maskgcrl.core import runs, stored
from maskgcrl.core.arrays import Floats
from maskgcrl.core.camera import Pinhole
from maskgcrl.core.clearance import Clearance, tool_bounds
from maskgcrl.core.colors import COLORS
from maskgcrl.core.config.inheritance import inherit_settings, read_rig_defaults
from maskgcrl.core.control.actions import (
    TWIST_AXES,
    TWIST_SCALE,
    ActionAdapter,
    CameraActionAdapter,
    JointActionAdapter,
)
from maskgcrl.core.control.policy_spec import build_policy_spec, find_rig_differences
from maskgcrl.core.errors import UserError, unknown
from maskgcrl.core.objects import Item, bare_name, normal_name, read_objects, shipped_objects
from maskgcrl.core.rig import TYPICAL_CENTRE_M
from maskgcrl.core.robots import Arm, Robot, load_robot
from maskgcrl.core.schema import Record, preset
from maskgcrl.core.settings import (
    CELL_FOVY_RANGE_DEG,
    FOVY_RANGE_DEG,
    MAX_SPEED,
    RANDOMISATIONS,
    TRAY_TASK,
    TaskSettings,
    randomised_parts,
    with_presets,
)

Split = Literal["train", "unseen"]
HELD_OUT = 5
_MIN_FOVY_FRACTION = 0.85
STICKERS = ("magenta", "green", "red", "blue")


class Task(Record):
    settings: TaskSettings
    robot: Robot
    joint_origin_rad: tuple[float, ...]
    """Joints are observed relative to this: the home pose when the policy was first trained."""
    objects: dict[str, str]
    """Each object's colour by its name, in the order of the one-hot goal."""
    held_out: tuple[str, ...]
    trained_speed: float | None = None
    """The highest `speed` that its camera policy serves, where that is not `settings.speed`."""
    trained_fovy: float | None = None
    """The narrowest field of view that its camera policy learned with, where that is not `fovy`."""

    @field_validator("settings", mode="before")
    @classmethod
    def _migrate_version_1(cls, settings: Any) -> Any:
        """Format version 1 has only joint actions, and does not name them."""
        return {"action": "joints", **settings} if isinstance(settings, Mapping) else settings

    @cached_property
    def camera(self) -> Pinhole:
        return Pinhole(self.settings.image_height, self.settings.image_width, self.settings.fovy)

    @property
    def picks(self) -> bool:
        return self.settings.lift > 0

    @property
    def is_lens_independent(self) -> bool:
        return self.settings.is_lens_independent

    @property
    def has_twist_actions(self) -> bool:
        """Whether actions are an arm's twist. A base has the same axes in both action spaces."""
        return self.settings.action == "camera" and isinstance(self.robot, Arm)

    @property
    def command_names(self) -> tuple[str, ...]:
        """The axes of a command to the driver: the robot's, and for pick-up the gripper."""
        names = self.robot.action_names
        return (*names, "gripper") if self.picks else names

    @property
    def action_names(self) -> tuple[str, ...]:
        """The axes of a policy's action. Reaching leaves the camera's roll free."""
        if not self.has_twist_actions:
            return self.command_names
        return (*TWIST_AXES, "gripper") if self.picks else TWIST_AXES[:-1]

    @property
    def max_velocity(self) -> Floats:
        """The speed limit on each of the robot's axes."""
        return self.robot.action_scale(self.settings.speed)

    @property
    def action_scale(self) -> Floats:
        """The velocity that an action of 1 asks for, on each action axis but the gripper."""
        if not self.has_twist_actions:
            return self.max_velocity
        return self.settings.speed * (TWIST_SCALE if self.picks else TWIST_SCALE[:-1])

    @property
    def max_speed(self) -> float:
        """The highest `speed` that this task's policy serves."""
        return self.trained_speed or self.settings.speed

    @property
    def min_fovy(self) -> float:
        """The narrowest field of view, in degrees, that this task's policy learned with."""
        own = CELL_FOVY_RANGE_DEG[0] if "lens" in self.get_cell_parts() else self.settings.fovy
        return self.trained_fovy or own

    def check_lens(self, fovy_deg: float) -> None:
        """Refuse a view so narrow that the policy would let its target drift out of it."""
        if fovy_deg < _MIN_FOVY_FRACTION * self.min_fovy:
            raise UserError(
                f"The policy was trained with fovy {self.min_fovy:g}, and would lose its target in "
                f"this camera's {fovy_deg:.0f}°. Fine-tune it with --fovy "
                f"{fovy_deg:.0f}, or train with --randomise lens."
            )

    def create_action_adapter(self) -> ActionAdapter:
        if self.has_twist_actions and isinstance(self.robot, Arm):
            return CameraActionAdapter(self.robot, self.action_scale, self.max_velocity)
        return JointActionAdapter(self.max_velocity, has_gripper=self.picks)

    def get_cell_parts(self) -> set[str]:
        """The parts of the cell that `randomise` names and this task's policy supports."""
        parts = randomised_parts(self.settings.randomise) & {*RANDOMISATIONS["cell"]}
        if self.settings.action == "joints":
            return set()
        if not self.is_lens_independent:
            parts.discard("lens")
        return parts if isinstance(self.robot, Arm) else parts & {"lens", "speed"}

    def copy_with(self, robot: Robot | None = None, **settings: Any) -> Self:
        """A copy with another robot or other settings, which are not checked."""
        fields = {name: getattr(self, name) for name in type(self).model_fields}
        fields["robot"] = robot or self.robot
        fields["settings"] = self.settings.model_copy(update=settings)
        if fields["settings"].action == "camera":
            fields["joint_origin_rad"] = tuple(fields["robot"].home)
        # `model_copy` would keep the cached camera.
        return self.parse(fields)

    def split(self, split: Split) -> tuple[str, ...]:
        if split == "unseen" and not self.held_out:
            raise UserError(f"{self.settings.task} holds no objects out, so none is unseen.")
        return tuple(
            name for name in self.objects if (name in self.held_out) == (split == "unseen")
        )

    def having_learned(self, names: Container[str | None]) -> Self:
        """These objects are unseen no more."""
        unseen = tuple(name for name in self.held_out if name not in names)
        return self.model_copy(update={"held_out": unseen})

    def distractors(self, split: Split) -> tuple[str, ...]:
        """What may stand beside a target of this split. In pick-up, never a trained target."""
        return self.held_out if self.picks else self.split(split)

    def object_named(self, text: str) -> str:
        """The object that `text` names, alone or with its colour: "Red apple" is "apple"."""
        if name := self.find_object(text):
            return name
        raise unknown("object", text, self.objects)

    def find_object(self, text: str) -> str | None:
        if (wanted := normal_name(text)) in self.objects:
            return wanted
        for name, color in self.objects.items():
            full = f"{name} sticker" if name in STICKERS else f"{color} {name}"
            if bare_name(text) in (bare_name(name), bare_name(full)):
                return name
        return None

    def described(self, name: str) -> str:
        """An object in words that a pretrained model can use: "red apple", "blue sticker"."""
        color = self.objects[name]
        if name == color:
            return f"{name} sticker"
        return name if color in name.split() else f"{color} {name}"

    def color_of(self, text: str) -> str:
        """The colour that `text` holds as a word, or else that of the object that it names."""
        words = bare_name(text).replace("grey", "gray").split()
        if color := next((word for word in words if word in COLORS), None):
            return color
        if name := self.find_object(text):
            return self.objects[name]
        raise UserError(
            f"The colour filter needs a colour in {text!r}, as in 'red {' '.join(words)}'. "
            f"Valid: {', '.join(COLORS)}."
        )


def table_objects(settings: TaskSettings) -> dict[str, Item]:
    """The shipped objects and the user's, which replace any of the same name."""
    return shipped_objects() | (read_objects(settings.object_file) if settings.object_file else {})


def make_task(given: Mapping[str, Any], trained: Task | None = None) -> Task:
    """The task that the user's settings describe; other settings in `given` are passed over.

    With `trained`, the task of a policy, its settings are the defaults, and a change to one that
    the weights depend on is refused. Its randomisation is not taken over.
    """
    if given.get("task") == TRAY_TASK:
        raise UserError(f"{TRAY_TASK} has no robot. The graph ur10e_sort sorts with one.")
    if trained is None:
        settings = TaskSettings.pick(with_presets({**read_rig_defaults(given), **given}))
        robot = load_robot(settings.robot, settings.rig)
    else:
        settings, robot = inherit_settings(trained.settings, trained.robot, given)
    settings = _with_fitting_practice(settings, typed="practice" in given)
    if robot.kind != (kind := load_robot(preset("task", settings.task)["robot"]).kind):
        raise UserError(
            f"{settings.task} needs {'an arm' if kind == 'arm' else 'a base'}, not {robot.name}."
        )
    if isinstance(robot, Arm):
        _check_rig(robot, settings.epsilon)

    if trained and "object_file" not in given:
        objects = trained.objects
    elif isinstance(robot, Arm):
        objects = {name: item.color for name, item in table_objects(settings).items()}
    elif settings.object_file:
        raise UserError(f"object_file is for arms: {robot.name} drives to coloured stickers.")
    else:
        objects = {color: color for color in STICKERS}
    if isinstance(robot, Arm):
        objects = objects | _named_colors(settings.targets, objects)

    origin = trained.joint_origin_rad if trained and settings.action == "joints" else robot.home
    task = Task(
        settings=settings,
        robot=robot,
        joint_origin_rad=tuple(origin),
        objects=objects,
        held_out=trained.held_out if trained else (),
        trained_speed=trained.max_speed if trained and trained.max_speed > settings.speed else None,
    )
    if trained and trained.min_fovy != settings.fovy and settings.is_lens_independent:
        task = task.model_copy(update={"trained_fovy": trained.min_fovy})
    task = _check_cell_parts(task, given)
    if trained:
        _refuse_differences(trained, task)
    elif isinstance(robot, Arm):
        task = task.model_copy(update={"held_out": _hold_out(task)})
    return task


def _check_cell_parts(task: Task, given: Mapping[str, Any]) -> Task:
    """Refuse a part or a layout that cannot apply. A drawn cell has no row, so it scatters."""
    settings, parts = task.settings, task.get_cell_parts()
    for name in settings.randomise:
        if randomised_parts([name]) <= {*RANDOMISATIONS["cell"]} - parts and name != "none":
            raise UserError(
                f"randomise {name}: the cell varies only with camera actions, the lens only for an "
                "agent without pixels, and a base's cell only in its lens and speed."
            )
    # A run's settings.yaml repeats the defaults, so only other values conflict.
    defaults = TaskSettings.pick(preset("task", settings.task))
    for part, names in (("arm", ("robot", "rig")), ("lens", ("fovy", "image_width"))):
        for name in names:
            if (
                part in parts
                and name in given
                and getattr(settings, name) != getattr(defaults, name)
            ):
                raise UserError(
                    f"randomise {part} would replace your {name}. Leave {name} out, or list only "
                    f"the other parts of the cell: {', '.join(RANDOMISATIONS['cell'])}."
                )
    if settings.layout != "row" and not isinstance(task.robot, Arm):
        raise UserError(f"layout is for arms: {task.robot.name} drives to stickers on walls.")
    if not parts - {"lens", "speed"}:
        return task
    if given.get("layout") == "row":
        raise UserError("A randomised cell has no row. Leave layout out, or choose scattered.")
    return task.copy_with(layout="scattered")


def read_policy_task(policy: Path, given: Mapping[str, Any]) -> Task:
    """The task as a policy stores it. `servo` takes that of the task's shipped policy."""
    if policy == stored.SERVO:
        task = read_policy_task(shipped_policy(given), {})
        if task.picks:
            raise UserError("servo does not grasp. Use it with the pick-and-place behaviour.")
        return task.model_copy(
            update={"trained_speed": MAX_SPEED, "trained_fovy": FOVY_RANGE_DEG[0]}
        )
    path = stored.policy_path(policy)
    if "robot" not in (described := stored.read_header(path, "policy").get("task", {})):
        raise UserError(f"{path} is not a robot's policy. A sorting policy is ur10e_sort's sorter.")
    return Task.parse(described, path)


def select_servo_task(policy: Path, task_name: str) -> dict[str, str]:
    """The settings with which to load `policy` for a robot of `task_name`.

    A policy file has its own task, and `servo` has to be given one.
    """
    return {"task": task_name} if stored.located_policy(policy) == stored.SERVO else {}


def policy_task(policy: Path, given: Mapping[str, Any]) -> Task:
    """`make_task` for a policy file or run folder, read without its weights."""
    return make_task(given, read_policy_task(stored.located_policy(policy), given))


def check_deployment(policy: Path, task: Task) -> None:
    """Refuse a rig or a lens that `policy` can be fine-tuned on, but cannot serve as it is."""
    task.check_lens(task.settings.fovy)
    if task.settings.action == "joints" and isinstance(task.robot, Arm):
        trained = read_policy_task(policy, {}).robot
        assert isinstance(trained, Arm)
        if differences := find_rig_differences(trained, task.robot):
            raise UserError(
                f"The policy acts in joint space, and was trained with {'; '.join(differences)}. "
                "Use its rig, fine-tune it on yours with `train --policy`, or take a policy with "
                "camera actions, such as a shipped one."
            )


def shipped_policy(given: Mapping[str, Any]) -> Path:
    """The shipped policy for the task that the user's settings name."""
    name = TaskSettings.pick(given).task
    preset("task", name)
    return stored.policy_path(stored.shipped_policies()[name])


def _with_fitting_practice(settings: TaskSettings, typed: bool) -> TaskSettings:
    """A task's or a policy's own list may name targets that the user has since replaced."""
    if typed and (strays := [name for name in settings.practice if name not in settings.targets]):
        listed = ", ".join(settings.targets) or "none is given"
        raise UserError(f"practice names {strays[0]!r}, which is not one of targets: {listed}.")
    practice = tuple(name for name in settings.practice if name in settings.targets)
    return settings.model_copy(update={"practice": practice})


def _named_colors(targets: tuple[str, ...], objects: Mapping[str, str]) -> dict[str, str]:
    """The target "green apple" has the simulator paint its apple green."""
    named = (bare_name(target).partition(" ") for target in targets)
    return {
        name: color
        for color, _, name in named
        if color in COLORS
        and name in objects
        and f"{color} {name}" not in objects
        and not COLORS.keys() & name.split()
    }


def _check_rig(arm: Arm, epsilon: float) -> None:
    if broken := Clearance(arm).broken(arm.home):
        raise UserError(f"The home pose leaves too little room between {'; '.join(broken)}.")
    low, _ = tool_bounds(arm.rig)
    gap = low[2] - arm.rig.table_height_m - TYPICAL_CENTRE_M
    if gap > epsilon:
        raise UserError(
            f"The workspace box keeps the tool {gap:.2f} m above an object on the table, and "
            f"success needs it within {epsilon} m. Lower the box, or raise epsilon."
        )


def learned_objects(task: Task) -> set[str | None]:
    """The objects that learning cannot hold out: the listed targets, and the user's own."""
    path = task.settings.object_file
    return {*map(task.find_object, task.settings.targets), *(read_objects(path) if path else ())}


def _hold_out(task: Task) -> tuple[str, ...]:
    learned = learned_objects(task)
    free = [name for name in task.objects if name not in learned]
    if task.picks:
        return tuple(free)
    order = np.random.default_rng(task.settings.seed).permutation(len(free))
    return tuple(free[i] for i in sorted(order[:HELD_OUT]))


def _refuse_differences(trained: Task, task: Task) -> None:
    expected, actual = (build_policy_spec(x.settings, x.robot, x.objects) for x in (trained, task))
    runs.refuse_changes(expected, actual, "The policy")
    if task.settings.speed > trained.max_speed:
        raise UserError(
            f"The policy was trained with speed {trained.max_speed:g}, and serves no higher one, "
            f"such as {task.settings.speed:g}. Lower speed, or train anew with yours."
        )
