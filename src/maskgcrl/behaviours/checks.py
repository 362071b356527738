"""The checks of a behaviour's settings that the graphs and `eval` share."""

from maskgcrl.behaviours.settings import BehaviourSettings
from maskgcrl.core.clearance import tool_bounds
from maskgcrl.core.errors import UserError
from maskgcrl.core.robots import Arm
from maskgcrl.core.task import Task

GRASPING_BEHAVIOURS = "pick-and-place", "sort"
_SETTINGS_BY_BEHAVIOUR = {
    ("follow",): {"duration", "standoff"},
    ("pick-and-place",): {"place"},
    ("sort",): {"sorting", "sorter"},
    GRASPING_BEHAVIOURS: {"attempts"},
}
_MAX_PLACE_HEIGHT_M = 0.3


def check_behaviour_settings(
    task: Task, settings: BehaviourSettings, target_speed: float, option: str
) -> None:
    """Refuse what the behaviour or the robot would not use.

    `option` is what the user types before a behaviour's name, for the messages.
    """
    explicit, behaviour = settings.model_fields_set, settings.behaviour
    for owners, names in _SETTINGS_BY_BEHAVIOUR.items():
        if behaviour not in owners and (unused := sorted(explicit & names)):
            raise UserError(f"{', '.join(unused)}: only {option}{' or '.join(owners)} takes this.")
    if isinstance(arm := task.robot, Arm):
        if settings.place:
            check_place(arm, settings.place, "place")
    elif target_speed:
        raise UserError("target_speed: only an arm's targets can move.")
    elif "search" in explicit:
        raise UserError("search: only an arm takes this. A base's policy searches by itself.")


def check_place(arm: Arm, place: tuple[float, ...], label: str) -> None:
    """`place` is x, y and optionally z, in metres in the base frame."""
    table_m = arm.rig.table_height_m
    low, high = (corner[:2] for corner in tool_bounds(arm.rig))
    if not ((low < place[:2]) & (place[:2] < high)).all():
        raise UserError(
            f"{label}: {place[0]:g},{place[1]:g} is not inside the workspace box, which spans x "
            f"from {low[0]:g} to {high[0]:g} m and y from {low[1]:g} to {high[1]:g} m."
        )
    if not table_m <= (*place, table_m)[2] <= table_m + _MAX_PLACE_HEIGHT_M:
        raise UserError(
            f"place: its z must lie from the table's height, {table_m:g} m, to "
            f"{_MAX_PLACE_HEIGHT_M} m above that."
        )
