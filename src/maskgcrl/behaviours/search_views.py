"""The poses from which a search looks at the table, chosen greedily by how much each adds."""

from dataclasses import dataclass

import cv2
import numpy as np

from maskgcrl.core.arrays import Bools, Floats
from maskgcrl.core.camera import Pinhole
from maskgcrl.core.clearance import tool_bounds
from maskgcrl.core.edges import compute_hand_fraction, project_tool
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.poses import rotation
from maskgcrl.core.rig import TYPICAL_CENTRE_M
from maskgcrl.core.robots import Arm

_SEARCH_HEIGHT_M = 0.3
"""The tool point's minimum height above the table, unless the workspace box is lower."""
_BOX_MARGIN_M = 0.03
_GRID_SIZE = 21
_MAX_RANGE_M = 1.5
"""The horizontal distance from the camera up to which the table is searched."""
_MAX_COVERED_OFFSET = 0.8
_PRIOR_STD_M = 0.5
"""Targets are expected near the part of the table that the camera sees from home."""
_MIN_GAIN = 0.01
"""The fraction of the prior that a view must add."""
_MAX_SURVEY_VIEWS, _MAX_VIEWS_PER_SIDE = 8, 2
_MAX_DEFERRED_PRIOR = 0.15
"""The last survey views, which together add no more than this, follow the side views."""
_MAX_ROTATION_RAD, _MAX_ROTATION_NEAR_HOME_RAD = 1.3, 0.6
_SIDE_AZIMUTH_RAD, _SIDE_ELEVATION_RAD = 0.8, 0.85
_MAX_SIDE_RANGE_M, _MAX_SIDE_ROTATION_RAD = 0.55, 1.5


def get_search_height(arm: Arm) -> float:
    """The tool point's minimum z during a search, in metres in the base frame."""
    ceiling_m = tool_bounds(arm.rig)[1][2] - _BOX_MARGIN_M
    return float(min(arm.rig.table_height_m + _SEARCH_HEIGHT_M, ceiling_m))


class UnoccludedView:
    """The part of the image that the hand does not occlude."""

    def __init__(self, arm: Arm, camera: Pinhole) -> None:
        hand_edge = compute_hand_fraction(arm) * project_tool(arm.tool_in_camera())
        self._hand_normal = hand_edge / max(float(hand_edge @ hand_edge), 1e-9)
        self._half_extent = camera.half_extent

    def compute_offsets(self, points: Floats) -> Floats:
        """For `points` (..., 2) on the plane z = 1: 0 on the optical axis, 1 on the boundary."""
        towards_border = np.abs(points / self._half_extent).max(axis=-1)
        offsets: Floats = np.maximum(towards_border, points @ self._hand_normal)
        return offsets


@dataclass(frozen=True)
class _View:
    hand: Floats
    """The hand's pose in the base frame, (4, 4)."""
    covered: Bools
    """Which points of the grid it shows."""


class ViewPlanner:
    """Covers the table under the workspace box in two passes.

    Survey views only rotate the hand, and show what lies outside the home view. Side views are
    nearer and from either side, for a target that is occluded or not recognised from home.
    """

    def __init__(self, arm: Arm, camera: Pinhole) -> None:
        kinematics = Kinematics(arm)
        self._home_hand = kinematics.hand(arm.home)
        self._home_camera = kinematics.camera(arm.home)
        self._camera_in_hand = np.linalg.solve(self._home_hand, self._home_camera)
        self._view = UnoccludedView(arm, camera)
        self._height_m = get_search_height(arm)
        low_m, high_m = tool_bounds(arm.rig)
        self._low_m, self._high_m = low_m + _BOX_MARGIN_M, high_m - _BOX_MARGIN_M

        camera_position_m = self._home_camera[:3, 3]
        start_m, end_m = np.clip(
            [camera_position_m - _MAX_RANGE_M, camera_position_m + _MAX_RANGE_M], low_m, high_m
        )
        x, y = np.meshgrid(*np.linspace(start_m[:2], end_m[:2], _GRID_SIZE).T)
        z = np.full(x.shape, arm.rig.table_height_m + TYPICAL_CENTRE_M)
        self._grid_m = np.stack([x, y, z], axis=-1).reshape(-1, 3)
        self._in_home_view = self._compute_coverage(self._home_hand)
        likely_m = self._grid_m[self._in_home_view] if self._in_home_view.any() else self._grid_m
        distances_m = np.linalg.norm(self._grid_m - likely_m.mean(axis=0), axis=1)
        prior = np.exp(-0.5 * (distances_m / _PRIOR_STD_M) ** 2)
        self._prior = prior / prior.sum()

    def plan_views(self, near_home: bool) -> list[Floats]:
        """Hand poses in visiting order. `near_home` leaves out side views and large rotations."""
        max_rotation_rad = _MAX_ROTATION_NEAR_HOME_RAD if near_home else _MAX_ROTATION_RAD
        points_m = self._grid_m[::2]
        raised_m = self._home_hand[:3, 3].copy()
        raised_m[2] = max(raised_m[2], self._height_m)
        hands = [self._look_at(point_m, raised_m) for point_m in points_m]
        survey = [_View(hand, self._compute_coverage(hand)) for hand in hands]
        views = self._select_views(
            survey, self._prior * ~self._in_home_view, max_rotation_rad, _MAX_SURVEY_VIEWS
        )
        if near_home:
            return views
        sides = [
            self._select_views(
                candidates=[self._create_side_view(point_m, azimuth_rad) for point_m in points_m],
                weights=self._prior,
                max_rotation_rad=_MAX_SIDE_ROTATION_RAD,
                max_count=_MAX_VIEWS_PER_SIDE,
            )
            for azimuth_rad in (_SIDE_AZIMUTH_RAD, -_SIDE_AZIMUTH_RAD)
        ]
        # Both sides' best views come first, and the hand crosses over only twice.
        side_views = sides[0][:1] + sides[1] + sides[0][1:]
        coverages = [self._in_home_view, *map(self._compute_coverage, views)]
        covered_priors = np.logical_or.accumulate(coverages) @ self._prior
        count = int((covered_priors < covered_priors[-1] - _MAX_DEFERRED_PRIOR).sum())
        return views[:count] + side_views + views[count:]

    def _create_side_view(self, point_m: Floats, azimuth_rad: float) -> _View:
        """From the search height, at `azimuth_rad` to the line from the base to `point_m`."""
        heading_rad = np.arctan2(point_m[1], point_m[0]) + azimuth_rad
        distance_m = (self._height_m - point_m[2]) / np.tan(_SIDE_ELEVATION_RAD)
        position_m = point_m[:2] - distance_m * np.array([np.cos(heading_rad), np.sin(heading_rad)])
        tool_m = np.append(position_m.clip(self._low_m[:2], self._high_m[:2]), self._height_m)
        # Panning keeps a forward-looking image upright. It would only roll a downward-looking one.
        pan_rad = azimuth_rad * float(np.linalg.norm(self._home_camera[:2, 2]))
        hand = self._look_at(point_m, tool_m, pan_rad)
        is_close = np.linalg.norm(self._grid_m - tool_m, axis=1) < _MAX_SIDE_RANGE_M
        return _View(hand, self._compute_coverage(hand) & is_close)

    def _look_at(self, point_m: Floats, tool_m: Floats, pan_rad: float = 0.0) -> Floats:
        """The hand at `tool_m`: its home orientation, rotated by `pan_rad` about the vertical, and
        then by the shortest rotation that centres `point_m`."""
        pan = rotation(2, pan_rad)[:3, :3]
        hand = self._home_hand.copy()
        hand[:3, 3] = tool_m
        # The camera moves as the hand rotates, so the direction is refined.
        for _ in range(3):
            direction = point_m - (hand @ self._camera_in_hand)[:3, 3]
            aligning = compute_aligning_rotation(pan @ self._home_camera[:3, 2], direction)
            hand[:3, :3] = cv2.Rodrigues(aligning)[0] @ pan @ self._home_hand[:3, :3]
        return hand

    def _compute_coverage(self, hand: Floats) -> Bools:
        camera = hand @ self._camera_in_hand
        local_m = (self._grid_m - camera[:3, 3]) @ camera[:3, :3]
        projected = local_m[:, :2] / np.maximum(local_m[:, 2:], 1e-6)
        covered: Bools = self._view.compute_offsets(projected) < _MAX_COVERED_OFFSET
        return covered

    def _select_views(
        self, candidates: list[_View], weights: Floats, max_rotation_rad: float, max_count: int
    ) -> list[Floats]:
        """Each view in turn has the most uncovered weight for its rotation from the last one."""
        hands = np.array([view.hand for view in candidates])
        covered = np.array([view.covered for view in candidates])
        allowed = _compute_angles(hands, self._home_hand) <= max_rotation_rad
        selected, previous = list[Floats](), self._home_hand
        while len(selected) < max_count:
            gains = allowed * (covered @ weights)
            if gains.max() < _MIN_GAIN:
                break
            index = int((gains / (1 + _compute_angles(hands, previous))).argmax())
            previous, weights = hands[index], weights * ~covered[index]
            selected.append(previous)
        return selected


def compute_aligning_rotation(start: Floats, end: Floats) -> Floats:
    """The rotation vector of the shortest rotation from direction `start` to direction `end`."""
    axis = np.cross(start, end)
    length = float(np.linalg.norm(axis))
    vector: Floats = axis * np.arctan2(length, start @ end) / max(length, 1e-12)
    return vector


def _compute_angles(poses: Floats, reference: Floats) -> Floats:
    """The rotation angle in radians between each of `poses`, (N, 4, 4), and `reference`."""
    traces = (poses[:, :3, :3] * reference[:3, :3]).sum(axis=(1, 2))
    return np.asarray(np.arccos(((traces - 1) / 2).clip(-1, 1)))
