"""The settings of a task and of an agent. Flags, ROS parameters and YAML keys derive from them.

A value comes from the first of these that has it: the user, the policy file, the agent's file in
`config/agents`, the task's file in `config/tasks`, the default here.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from maskgcrl.core.errors import UserError, unknown
from maskgcrl.core.files import expanded
from maskgcrl.core.masks import MaskShape
from maskgcrl.core.rig import is_robot_file
from maskgcrl.core.schema import Record, preset
from maskgcrl.core.stored import located_policy


def split_names(value: Any) -> Any:
    if isinstance(value, str):
        parts = (_unwrapped(part, '""', "''") for part in _unwrapped(value, "[]").split(","))
        return [part for part in parts if part]
    return () if value is None else value


def _unwrapped(text: str, *pairs: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] + text[-1] in pairs else text


def _absolute_if_file(robot: str) -> str:
    return str(expanded(robot).absolute()) if is_robot_file(robot) else robot


RANDOMISATIONS = {
    "paper": ("joints", "start", "color"),
    "world": ("camera", "delay", "period", "lag", "table", "size", "masks"),
    "cell": ("arm", "home", "bracket", "lens", "table-height", "speed"),
}


def randomised_parts(names: Iterable[str]) -> set[str]:
    """The parts that these names of parts and of groups stand for."""
    every = [part for parts in RANDOMISATIONS.values() for part in parts]
    own_cell = *RANDOMISATIONS["paper"], *RANDOMISATIONS["world"]
    meanings = {"all": own_cell, "none": (), **RANDOMISATIONS, **{part: [part] for part in every}}
    try:
        return {part for name in names for part in meanings[name]}
    except KeyError as error:
        raise unknown("randomisation", error.args[0], meanings) from None


def _known_parts(names: tuple[str, ...]) -> tuple[str, ...]:
    return names if randomised_parts(names) else ()


Names = Annotated[tuple[str, ...], BeforeValidator(split_names)]
"""A list, which may be typed with commas."""
UserPath = Annotated[Path, AfterValidator(lambda path: expanded(path).absolute())]
PolicyPath = Annotated[Path, AfterValidator(located_policy)]
Goal = Literal["mask", "position", "one-hot", "clip", "target-image"]
GOALS_THAT_NEED_COLOR = ("one-hot", "clip", "target-image")
TRAY_TASK = "tray-sort"
MAX_EPISODE_STEPS = 100_000
MAX_SPEED = 3.0
FOVY_RANGE_DEG = 10, 140
CELL_FOVY_RANGE_DEG = 40.0, 75.0
"""What `randomise` draws a lens from."""
IMAGE_WIDTH_RANGE = 16, 1920


class CommonSettings(Record):
    """What a robot's task and the tray's both have."""

    task: str = "franka-reach"
    """The task: franka-reach, ur10e-reach, create3-navigate, ur10e-pick or tray-sort."""
    agent: str = "mask"
    """The agent: mask, rgb-mask, paper or ppo. Goals that need colour default to rgb-mask.
    For tray-sort: sets, its default, or paper."""
    seed: int = Field(0, ge=0, lt=2**32)
    """Seeds the held-out objects, the scenes and the learner."""
    episode_steps: int = Field(150, ge=1, le=MAX_EPISODE_STEPS)
    """The most steps in an episode."""
    epsilon: float = Field(0.10, gt=0, le=1)
    """Success needs the tool point within this many metres of the target's centre, or on the tray
    an object within as many of its zone's."""


class TaskSettings(CommonSettings):
    """What the robot is asked to do, and what it observes."""

    goal: Goal = "mask"
    """How the agent is told which object is the target."""
    action: Literal["camera", "joints"] = "camera"
    """What an action means: a twist in the camera's frame, whose policy serves any arm, rig and
    lens, or the paper's joint velocities, the default of other agents and goals than mask."""
    reward: Literal["mask", "distance", "sparse"] = "mask"
    """The reward of a step, before the bonus for success."""
    pick_reward: Literal["steady", "paper"] = "steady"
    """For pick-up: the reward that learns, or Eq. 5 as the paper prints it."""
    robot: Annotated[str, AfterValidator(_absolute_if_file)] = "panda"
    """A shipped robot (panda, fr3, ur5e, ur10e, create3), or the path of a URDF or YAML file."""
    rig: UserPath | None = None
    """An arm's rig file: home pose, workspace box, table, tool, payload and camera pose."""
    object_file: UserPath | None = None
    """A YAML file of your own objects, which join the shipped ones."""
    layout: Literal["row", "scattered"] = "row"
    """Where an arm's simulated objects stand: in the paper's row, or anywhere on the table that
    the camera sees from home and the arm can reach."""
    targets: Names = ()
    """The targets, taken in turn. Left empty, each is drawn from the training objects."""
    practice: Names = ()
    """Hard ones among the targets. Learning gives each one more turn each time it stands here."""
    practice_from: int = Field(0, ge=0)
    """The episode at which that begins. Grasping is first discovered on the easy targets."""
    mask_shape: MaskShape = "box"
    """A filled bounding box, as a detector gives, or the object's outline."""
    speed: float = Field(1.0, gt=0, le=MAX_SPEED)
    """The speed limit: rad/s for each joint of an arm, a fraction of top speed for a base."""
    period: float = Field(0.04, ge=0.01, le=0.08)
    """The control period in seconds."""
    central: float = Field(0.6, gt=0, le=1)
    """Success needs the target's centre in this central share of the image's width and height."""
    lift: float = Field(0.0, ge=0, le=1)
    """A pick-up succeeds when the target is held this many metres above where it stood."""
    image_height: int = Field(90, ge=16, le=1080)
    """The height in pixels of the image and mask that the policy is given."""
    image_width: int = Field(160, ge=IMAGE_WIDTH_RANGE[0], le=IMAGE_WIDTH_RANGE[1])
    """The width in pixels of the image and mask that the policy is given."""
    fovy: float = Field(65.0, ge=FOVY_RANGE_DEG[0], le=FOVY_RANGE_DEG[1])
    """The camera's vertical field of view in degrees."""
    action_history: int = Field(1, ge=1, le=100)
    """How many of its last actions the agent observes."""
    geometry: bool = True
    """Whether the agent observes the mask's geometry and the joints' speeds."""
    image_shrink: int = Field(0, ge=0, le=16)
    """The agent sees pixels at the image's size divided by this; 0 for no pixels."""
    clip_model: str = "google/owlvit-base-patch32"
    """The CLIP or OWL-ViT model, by name or folder, whose text tower embeds the clip goal."""
    randomise: Annotated[Names, AfterValidator(_known_parts)] = ()
    """What varies, as a list: paper (joints, start, color), world (camera, delay, period, lag,
    table, size, masks), all (both), and with camera actions cell (arm, home, bracket, lens,
    table-height, speed)."""
    photos: UserPath | None = None
    """A folder of photographs, one of which is blended into each camera image."""

    @property
    def is_lens_independent(self) -> bool:
        """Whether the observation is the same for any field of view and image size."""
        return self.action == "camera" and not self.image_shrink


def with_presets(given: Mapping[str, Any]) -> dict[str, Any]:
    """The user's settings over the agent's and the task's."""
    needs_color = given.get("goal") in GOALS_THAT_NEED_COLOR
    task = given.get("task", TaskSettings.model_fields["task"].default)
    agent = given.get("agent", "rgb-mask" if needs_color else "mask")
    values = {**preset("task", task), **preset("agent", agent), "agent": agent, **given}
    is_mask_agent = agent == "mask" and values.get("goal", "mask") == "mask"
    values.setdefault("action", "camera" if is_mask_agent else "joints")
    settings = TaskSettings.pick(values)
    if settings.action == "camera" and settings.goal != "mask":
        raise UserError(f"Camera actions need the mask goal. For {settings.goal}, use joints.")
    if bool(settings.lift) != ("lift" in preset("task", task)):
        raise UserError("lift must be above 0 for a pick-up task, and is for no other task.")
    if settings.goal == "mask" and not (settings.geometry or settings.image_shrink):
        raise UserError("Without geometry and without pixels, the agent would see no mask.")
    if settings.photos and not settings.image_shrink:
        raise UserError(f"The {agent} agent sees no pixels, so photos would change nothing.")
    if needs_color and not settings.image_shrink:
        raise UserError(
            f"The {agent} agent sees no pixels, so the {values['goal']} goal would tell it "
            "nothing. Choose the rgb-mask or the paper agent."
        )
    return values
