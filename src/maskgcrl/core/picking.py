"""Pick-up: what a gripper feels, and the rewards of the mask paper's Eq. 5."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from maskgcrl.core import masks
from maskgcrl.core.arrays import Array, Bools, Floats, Mask
from maskgcrl.core.bearings import Sighter
from maskgcrl.core.rewards import Verdict, mask_reward
from maskgcrl.core.robots import Arm
from maskgcrl.core.task import Task

STEP_COST = 1.1
APPROACH_COST = 2.0
"""Without it, hovering with a full region would pay more than holding on the table."""
FIRST_CONTACT, CONTACT, LIFTED = 10.0, 0.1, 10.0
LIFT_PER_M = 3.3
HIDDEN_STEPS = 10
"""For this long a finished policy may go on while its hand hides the target. Then it rests."""
_NEAR_M = 0.03
# These are factors: as costs, they would teach the hand to look away from the target.
_FIT = (0.85, 1.7), (1.0, 0.3)
"""By the target's width in gaps of the fingers, so that the hand turns to a long object."""
_UPRIGHT = (0.25, 1.6), (1.0, 0.3)
"""By the camera's slant in radians. The safety filter keeps a slanted hand above a flat object."""
_SHALLOW = (0.024, 0.04), (0.0, 0.6)
"""The cost of a hold by the tool's height at the grasp. A hasty grasp from higher up slips."""


@dataclass(frozen=True)
class Grasp:
    """One row a robot in each field."""

    touch: Bools
    """Whether the inner pad of each of the two fingers is on the target."""
    opening: Floats
    """The gap between the fingers, as a share of the widest."""
    lift_m: Floats
    """How far the target has risen."""

    @property
    def held(self) -> Bools:
        held: Bools = self.touch[:, 0] & self.touch[:, 1]
        return held


def closes(actions: Floats) -> Bools:
    """Whether each action's last axis asks the gripper to close."""
    return actions[..., -1] > 0


def region(task: Task) -> tuple[slice, slice]:
    """The rows and columns of the region of interest."""
    camera, arm = task.camera, task.robot
    if task.settings.pick_reward == "paper":
        return slice(camera.height // 2, None), slice(camera.width // 4, 3 * camera.width // 4)
    assert isinstance(arm, Arm)
    x, y, depth = arm.tool_in_camera()
    centre = (
        np.array([camera.height, camera.width]) / 2 + camera.focal_px * np.array([y, x]) / depth
    )
    half = camera.focal_px * arm.gripper.opening_m / 2 / depth * np.array([0.6, 0.8])
    # Where a narrow lens does not see the fingers, the region is the image's nearest border.
    last = np.array([camera.height, camera.width]) - 1
    low = (centre - half).clip(0, last).round().astype(int).tolist()
    high = np.maximum((centre + half).round(), np.add(low, 1)).astype(int).tolist()
    return slice(low[0], high[0]), slice(low[1], high[1])


class PickJudge:
    """Scores the steps of `count` robots."""

    def __init__(self, task: Task, count: int = 1) -> None:
        self._settings, self._region = task.settings, region(task)
        self._tool = task.robot.tool_in_camera()
        assert isinstance(task.robot, Arm)
        self._sight = Sighter(task.robot, task.camera, count)
        self._opening_m = task.robot.gripper.opening_m
        self._has_held = np.zeros(count, bool)

    def __call__(
        self,
        first: Bools,
        goal_masks: Sequence[Mask],
        joints: Floats,
        target_m: Floats,
        grasp: Grasp,
    ) -> Verdict:
        """`first` marks the episodes that start here; `target_m` is as for `Judge`."""
        as_printed, held = self._settings.pick_reward == "paper", grasp.held
        distance = np.sqrt(np.square(target_m - self._tool).sum(axis=1))
        lacking_m = np.maximum(self._settings.lift - grasp.lift_m, 0)
        success = held & (lacking_m == 0)
        had_held = self._has_held & ~first
        self._has_held = had_held | held
        if self._settings.reward == "sparse":
            return Verdict(LIFTED * success, success, distance)
        holding: Array = 1 - LIFT_PER_M * lacking_m
        approach, poor_hold = -distance, np.zeros_like(distance)
        if self._settings.reward == "mask":
            share = np.array([masks.area(mask[self._region]) for mask in goal_masks])
            if as_printed:
                approach = mask_reward(share)
            else:
                approach, poor_hold = self._steady(first, goal_masks, share, joints, grasp)
        if as_printed:
            dense = np.where(held, holding + np.where(had_held, CONTACT, FIRST_CONTACT), 0)
            dense += approach * ~self._has_held
        else:
            dense = np.where(held, holding + CONTACT - poor_hold, approach - APPROACH_COST)
        return Verdict(dense - STEP_COST + LIFTED * success, success, distance)

    def _steady(
        self, first: Bools, goal_masks: Sequence[Mask], share: Floats, joints: Floats, grasp: Grasp
    ) -> tuple[Floats, Floats]:
        """What the approach earns, and what a slanted or a shallow hold costs."""
        geometry = np.array([masks.geometry(mask) for mask in goal_masks])
        sight = self._sight(slice(None), first, joints, geometry)
        # A far target is outside the region, and the palm hides one that is between the fingers.
        far = 3 * np.minimum(geometry[:, 4], 0.2)
        way_m = np.linalg.norm(sight.place_m - sight.tool_m, axis=1)
        near = 0.9 * geometry[:, 5] / (1 + way_m / _NEAR_M)
        if self._settings.action == "camera":
            width_m, axis = sight.grip_size_m[:, 0], sight.approach_axis
        else:
            # A joint-space run has one rig, whose camera's axes stand in for the gripper's.
            width_m, axis = sight.size_m[:, 0], sight.turn[..., 2]
        fit = np.interp(width_m / self._opening_m, *_FIT)
        upright = np.interp(np.arccos(-axis[:, 2].clip(-1, 1)), *_UPRIGHT)
        ready = fit * upright * (0.85 + 0.15 * grasp.opening)
        shallow = np.interp(sight.tool_m[:, 2] - grasp.lift_m, *_SHALLOW)
        return (0.5 * np.sqrt(share) + far + near) * ready, 1 - upright + shallow
