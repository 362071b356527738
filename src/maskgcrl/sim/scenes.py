"""The scene that goes with each kind of robot."""

from maskgcrl.core.robots import Arm
from maskgcrl.core.task import Task
from maskgcrl.sim.arena import arenas
from maskgcrl.sim.scene import Scene
from maskgcrl.sim.tabletop import tabletops


def make_scenes(task: Task, count: int = 1, graspable: bool = False) -> list[Scene]:
    """`graspable` gives the objects the size that they have in pick-up, whatever the task."""
    if isinstance(robot := task.robot, Arm):
        return tabletops(task, robot, count, graspable)
    return arenas(task, robot, count)
