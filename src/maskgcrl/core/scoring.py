"""One robot's reward and success, frame by frame: for the reward node, and for a bag's replay."""

from typing import Literal

import numpy as np
from pydantic import Field

from maskgcrl.core import masks
from maskgcrl.core.arrays import Floats, Mask
from maskgcrl.core.errors import UserError
from maskgcrl.core.locating import UNKNOWN, Locator, is_home
from maskgcrl.core.picking import Grasp, PickJudge
from maskgcrl.core.positions import Listed
from maskgcrl.core.ranging import KnownHeight
from maskgcrl.core.rewards import Judge, Verdict
from maskgcrl.core.robots import Arm
from maskgcrl.core.schema import Record
from maskgcrl.core.settings import UserPath
from maskgcrl.core.task import Task
from maskgcrl.core.triangulating import Triangulator


class SuccessSettings(Record):
    """How success is told."""

    success: Literal["truth", "estimated", "listed"] = "truth"
    """How the target's place is known. On hardware the default is estimated."""
    positions: UserPath | None = None
    """For listed success: a YAML file of `name: [x, y, z]`, in metres in the base frame."""
    sticker_height: float = Field(0.1, gt=0, le=2)
    """For a base's estimated success: the target's height in metres."""


def choose_locator(task: Task, settings: SuccessSettings) -> Locator | None:
    """None where the simulator tells the target's place."""
    robot = task.robot
    if settings.success == "truth":
        return None
    if settings.success == "listed":
        if not isinstance(robot, Arm) or not settings.positions:
            raise UserError("Listed success needs an arm, and a file of its targets as positions.")
        return Listed(robot, settings.positions)
    if task.settings.reward == "distance":
        raise UserError(
            "The distance reward needs the target's place at every step, which an estimate does "
            "not give. Choose the mask reward, or listed success."
        )
    if isinstance(robot, Arm):
        return Triangulator(robot, task.camera, near_hand=task.has_twist_actions)
    return KnownHeight(task.camera, settings.sticker_height)


class Scorer:
    def __init__(self, task: Task, settings: SuccessSettings) -> None:
        self._judge, self._locate = Judge(task), choose_locator(task, settings)
        self._pick_judge, self._home = PickJudge(task) if task.picks else None, task.robot.home
        self._at_home_for: str | None = None

    def __call__(
        self,
        mask: Mask,
        joints: Floats | None,
        prompt: str,
        truth_m: Floats | None,
        grasp: Grasp | None = None,
    ) -> Verdict:
        """`truth_m` is the simulator's word on the target's centre, in the camera's frame."""
        if self._locate:
            target_m = UNKNOWN if joints is None else self._locate(mask, joints, prompt)
        else:
            target_m = UNKNOWN if truth_m is None else truth_m
        if self._pick_judge and grasp and joints is not None:
            starts = np.array([self._starts(joints, prompt)])
            return self._pick_judge(starts, [mask], joints[None], target_m[None], grasp)
        return self._judge(np.array([masks.area(mask)]), target_m[None])

    def _starts(self, joints: Floats, prompt: str) -> bool:
        """Whether the arm has just come home. Its first step away may still be within that."""
        before = self._at_home_for
        self._at_home_for = prompt if is_home(joints, self._home) else None
        return self._at_home_for not in (None, before) or np.array_equal(joints, self._home)
