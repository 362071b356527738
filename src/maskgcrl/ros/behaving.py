"""A graph's behaviour and its world: their defaults, and the arguments that cannot go with them."""

from collections.abc import Mapping
from typing import Any

from maskgcrl.behaviours.checks import GRASPING_BEHAVIOURS, check_behaviour_settings, check_place
from maskgcrl.core.errors import UserError
from maskgcrl.core.robots import Arm
from maskgcrl.core.task import Task
from maskgcrl.core.zones import MOST_IN_A_ZONE
from maskgcrl.ros.settings import GraphSettings
from maskgcrl.ros.sorting import checked_sorting
from maskgcrl.sim.settings import WorldSettings, get_world_defaults


def behaviour_defaults(task: Task, values: Mapping[str, Any]) -> dict[str, Any]:
    if values["learn"]:
        # A bag's header then records that no search ran.
        return {"search": False} if isinstance(task.robot, Arm) else {}
    if values.get("hardware"):
        reaches = isinstance(task.robot, Arm) and not task.picks
        estimates = values["success"] == "estimated"
        return {"behaviour": "reach"} if reaches and estimates else {}
    if (behaviour := values.get("behaviour", "task")) == "task":
        return {}
    return {"success": "estimated"} | get_world_defaults(behaviour)


def check_behaviour(task: Task, settings: GraphSettings) -> None:
    given, behaviour, arm = settings.model_fields_set, settings.behaviour, task.robot
    if settings.hardware and (misplaced := given & WorldSettings.model_fields.keys()):
        raise UserError(f"{', '.join(sorted(misplaced))}: only the simulator takes this.")
    if settings.hardware and settings.layout != "row":
        raise UserError("layout: only the simulator takes this.")
    check_behaviour_settings(task, settings, settings.target_speed, "behaviour:=")
    if settings.learn and settings.search and isinstance(arm, Arm):
        raise UserError("search: only a _deploy graph searches. A learning arm never does.")
    if (task.picks or behaviour in GRASPING_BEHAVIOURS) and not settings.gripper:
        raise UserError("Picking needs the gripper: leave gripper:=false out.")
    if behaviour == "task":
        return
    if settings.learn or task.picks or not isinstance(arm, Arm):
        raise UserError(f"behaviour:={behaviour} is for an arm's _deploy graph and reaching task.")
    if settings.success != "estimated":
        raise UserError(f"behaviour:={behaviour} goes by the masks alone: leave success out.")
    if behaviour == "sort" and settings.side != "robot":
        for name, zone in checked_sorting(task, settings).zones.items():
            for place in zone.places(MOST_IN_A_ZONE):
                check_place(arm, place, f"the zone {name}")
    needs_place = behaviour == "pick-and-place" and settings.hardware and settings.side != "robot"
    if needs_place and not settings.place:
        raise UserError("Say where to put the object, as place:=X,Y in metres in the base frame.")
