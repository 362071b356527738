"""The tray-sorting task and its settings. It has neither a robot nor a camera."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field

from maskgcrl.core import runs
from maskgcrl.core.errors import UserError
from maskgcrl.core.schema import Record, preset
from maskgcrl.core.settings import TRAY_TASK, CommonSettings, UserPath, split_names
from maskgcrl.core.tray import KINDS, KindName, scene_files

Rule = Literal["standard", "partial", "size", "color"]
RULES: tuple[Rule, ...] = get_args(Rule)
_BINDING = {"agent", "features", "withheld"}
_PLAIN_TRAY = {"scenes": None, "shuffle_zones": False}


class SceneSettings(Record):
    """The tray's scenes."""

    color_jitter: float = Field(0.15, ge=0, le=1)
    """Each channel of an object's colour is off by up to this much, of 1."""


class SortSettings(SceneSettings):
    """For tray-sort."""

    rules: Annotated[tuple[Rule, ...], BeforeValidator(split_names)] = Field(
        ("standard",), min_length=1
    )
    """The ways to sort, taken in turn: standard, partial, size, color."""
    withheld: Annotated[tuple[KindName, ...], BeforeValidator(split_names)] = ()
    """The tableware that training never sees: plate, cup, tissue, bowl, spoon."""
    features: bool = False
    """Whether the paper agent sees the objects' and the zones' colours. The sets agent does."""
    color_reward: bool = False
    """Whether a placement also pays for the likeness of the object's and the zone's colours."""
    shuffle_zones: bool = False
    """Whether the zones change places in each episode. The sets agent learns so."""
    pick_radius: float = Field(0.05, gt=0, le=1)
    """A pick must be within this many metres of an object's centre."""
    practice_radius: float = Field(0.0, ge=0, le=2)
    """An aid for learning: on training scenes each pick's radius is drawn from up to this many
    metres, and is at least pick_radius. Trials never have it."""
    scenes: UserPath | None = None
    """A folder that `maskgcrl scenes` wrote, to use in place of the seed's own scenes."""


class TraySettings(SortSettings, CommonSettings):
    """All that describes a sorting task."""


class TrayTask(Record):
    settings: TraySettings

    @property
    def action_names(self) -> tuple[str, ...]:
        return "x", "y", "z", "grip"

    @property
    def held_out(self) -> tuple[str, ...]:
        return self.settings.withheld


def with_tray_presets(given: Mapping[str, Any]) -> dict[str, Any]:
    """The user's settings over the agent's and the task's."""
    agent = given.get("agent", "sets")
    return {**preset("task", TRAY_TASK), **preset("tray-agent", agent), "agent": agent, **given}


def make_tray_task(given: Mapping[str, Any], trained: TrayTask | None = None) -> TrayTask:
    """As `make_task`. A policy's own scenes and its shuffling are not taken over."""
    if trained:
        settings = TraySettings.pick({**dict(trained.settings), **_PLAIN_TRAY, **given})
        before, now = (
            x.model_dump(mode="json", include=_BINDING) for x in (trained.settings, settings)
        )
        runs.refuse_changes(before, now, "The policy")
    else:
        settings = TraySettings.pick(with_tray_presets({"task": TRAY_TASK, **given}))
    if set(settings.withheld) == set(KINDS):
        raise UserError("withheld leaves nothing to train on.")
    if len(set(settings.rules)) < len(settings.rules):
        raise UserError("rules names one of them twice.")
    if settings.scenes:
        scene_files(settings.scenes, "held-out")
    return TrayTask(settings=settings)
