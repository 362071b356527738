"""A slow, bounded search for a target that has no mask."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from maskgcrl.behaviours.moves import UP, Moves, Script
from maskgcrl.behaviours.search_views import (
    UnoccludedView,
    ViewPlanner,
    compute_aligning_rotation,
    get_search_height,
)
from maskgcrl.behaviours.senses import Senses
from maskgcrl.core.arrays import Floats
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.robots import Arm
from maskgcrl.core.task import Task

MAX_TOOL_SPEED_M_S = 0.15
MAX_ANGULAR_SPEED_RAD_S = 0.4
"""Of the hand, and of each joint."""
_MOVE_TIMEOUT_S = 20.0
"""At the search's own speed limits. A lower `speed` lengthens it in proportion."""
_POSE_TOLERANCE_M = 0.015
_CENTRING_TIMEOUT_S = 5.0
_BACK_OFF_M, _BACK_OFF_S = 0.12, 2.0
_CENTRED_OFFSET = 0.4
_MAX_OFFSET = 0.8


class Search:
    """Visits the views of `ViewPlanner` until a mask appears, and then centres that mask.

    A joint-space policy is only valid near its home pose. For one, the views stay near home, and
    the arm then returns towards home for as long as the target stays inside the image.
    """

    def __init__(
        self, task: Task, arm: Arm, senses: Senses, moves: Moves, first_mask_wait_s: float
    ) -> None:
        self._arm, self._camera = arm, task.camera
        self._view = UnoccludedView(arm, task.camera)
        self._senses, self._moves = senses, moves
        self._near_home = not task.has_twist_actions
        # The detector is already running when the hand arrives, unlike at an episode's start.
        self._dwell_s = first_mask_wait_s / 2
        slowness = max(MAX_ANGULAR_SPEED_RAD_S / task.settings.speed, 1)
        self._move_timeout_s = _MOVE_TIMEOUT_S * slowness
        self._home_hand = Kinematics(arm).hand(arm.home)
        self._height_m = get_search_height(arm)

    @cached_property
    def _views(self) -> list[Floats]:
        return ViewPlanner(self._arm, self._camera).plan_views(self._near_home)

    def find_target(self) -> Script[bool]:
        """Whether the target is now visible. If it is not, the arm has returned home."""
        views = yield from self._plan_views()
        return (yield from self._run_until_detected(self._visit_views(views)))

    def recover_target(self) -> Script[bool]:
        """As `find_target`, starting with the last pose that had a complete mask, and then home."""
        views = yield from self._plan_views()
        return (
            yield from self._run_until_detected(
                self._backtrack(self._senses.last_complete_view, views)
            )
        )

    def _plan_views(self) -> Script[list[Floats]]:
        """The first call takes several periods. A driver accepts a late command only if zero."""
        yield self._moves.rest
        views = self._views
        yield self._moves.rest
        return views

    def centre_target(self) -> Script[None]:
        """Rotate towards a mask that the image's border or the hand may be clipping."""
        senses = self._senses
        if not self._near_home and (
            senses.last_complete_view is None or not self._is_inside_image()
        ):
            yield from self._centre_while_visible()
            senses.forget()

    def _centre_while_visible(self) -> Script[None]:
        yield from _run_while(
            self._limit_velocity(self._centre_mask()), lambda: self._senses.visible
        )

    def back_off(self) -> Script[None]:
        """Rise while looking at the mask, which gives the fit complete edges and parallax."""
        position_m = self._senses.tool + _BACK_OFF_M * UP
        motion = (self._look_at_mask(position_m) for _ in self._moves.during(_BACK_OFF_S))
        yield from _run_while(self._limit_velocity(motion), lambda: self._senses.visible)

    def _backtrack(self, last_view: Floats | None, views: list[Floats]) -> Script[None]:
        if last_view is not None:
            yield from self._visit_view(last_view)
        yield from self._visit_views([self._raise_pose(self._home_hand), *views])

    def _visit_views(self, views: list[Floats]) -> Script[None]:
        for view in views:
            yield from self._move_to_search_height()
            yield from self._visit_view(view)
        yield from self._return_home()

    def _visit_view(self, view: Floats) -> Script[None]:
        yield from self._limit_velocity(self._moves.go(view, _POSE_TOLERANCE_M))
        for _ in self._moves.during(self._dwell_s):
            yield self._moves.rest

    def _move_to_search_height(self) -> Script[None]:
        yield from self._limit_velocity(self._moves.rise(self._height_m))

    def _return_home(self) -> Script[None]:
        above_home = self._raise_pose(self._home_hand)
        yield from self._move_to_search_height()
        yield from self._limit_velocity(self._moves.go(above_home, _POSE_TOLERANCE_M))
        yield from self._limit_velocity(self._moves.home())

    def _raise_pose(self, pose: Floats) -> Floats:
        raised = pose.copy()
        raised[2, 3] = max(pose[2, 3], self._height_m)
        return raised

    def _run_until_detected(self, motion: Script[None]) -> Script[bool]:
        """Run `motion` until there is a mask that persists while it is centred."""
        senses = self._senses
        for velocity in motion:
            yield velocity
            if not senses.visible:
                continue
            yield from self._centre_while_visible()
            if self._near_home:
                yield from _run_while(self._return_home(), self._is_inside_image)
            yield from self._moves.settle()
            if senses.visible:
                # The masks so far were clipped or occluded, which biases the fit.
                senses.forget()
                return True
        return False

    def _centre_mask(self) -> Script[None]:
        position_m = self._senses.tool
        for _ in self._moves.during(_CENTRING_TIMEOUT_S):
            if self._get_mask_offset() < _CENTRED_OFFSET:
                return
            yield self._look_at_mask(position_m)

    def _look_at_mask(self, position_m: Floats) -> Floats:
        """The velocity that takes the tool to `position_m` and the optical axis to the mask."""
        rotation = self._senses.camera_pose[:3, :3]
        ray = rotation @ np.append(self._senses.mask_centre, 1)
        return self._moves.towards(position_m, compute_aligning_rotation(rotation[:, 2], ray))

    def _get_mask_offset(self) -> float:
        return float(self._view.compute_offsets(self._senses.mask_centre))

    def _is_inside_image(self) -> bool:
        return self._senses.visible and self._get_mask_offset() < _MAX_OFFSET

    def _limit_velocity(self, motion: Script[object]) -> Script[None]:
        """`motion` within the search's speed limits, until the move's timeout."""
        for _, velocity in zip(self._moves.during(self._move_timeout_s), motion, strict=False):
            linear, angular = np.linalg.norm(
                (self._senses.jacobian @ velocity).reshape(2, 3), axis=1
            )
            angular = max(angular, np.abs(velocity).max())
            yield velocity / max(linear / MAX_TOOL_SPEED_M_S, angular / MAX_ANGULAR_SPEED_RAD_S, 1)


def _run_while(motion: Script[None], condition: Callable[[], bool]) -> Script[None]:
    while condition() and (velocity := next(motion, None)) is not None:
        yield velocity
