"""The behaviours by their names."""

from maskgcrl.behaviours.follow import Follow
from maskgcrl.behaviours.pick_and_place import PickAndPlace
from maskgcrl.behaviours.reach import Reach
from maskgcrl.behaviours.searching_controller import SearchingController
from maskgcrl.behaviours.settings import BehaviourSettings
from maskgcrl.core.robots import Arm
from maskgcrl.core.task import Task
from maskgcrl.learning.pilot import Pilot
from maskgcrl.learning.policy import Policy

BEHAVIOURS: dict[str, type[Reach]] = {
    "reach": Reach,
    "follow": Follow,
    "pick-and-place": PickAndPlace,
}


def create_controller(task: Task, policy: Policy, settings: BehaviourSettings) -> Pilot:
    """The controller of a deployed robot. A learning robot's is always `Pilot`."""
    if behaviour_class := BEHAVIOURS.get(settings.behaviour):
        return behaviour_class(task, policy, settings)
    if settings.search and settings.behaviour == "task" and isinstance(task.robot, Arm):
        return SearchingController(task, policy, settings)
    return Pilot(task, policy)
