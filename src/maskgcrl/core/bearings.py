"""Where an arm's hand is above the table, and which way its masks say that the target lies."""

from typing import NamedTuple

import numpy as np

from maskgcrl.core.arrays import Array, Bools, Floats
from maskgcrl.core.camera import Pinhole
from maskgcrl.core.edges import behind_fingers
from maskgcrl.core.estimation.table_plane import compute_plane_depth
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.outlines import Outlines
from maskgcrl.core.robots import Arm

BEARINGS_SIZE = 13
_NEAR_M = 0.05
"""Lengths are squashed so that the last centimetres, which decide a grasp, stand out."""
_FARTHEST_M, _THINNEST_M = 1.0, 0.02
_GRASP_HEIGHT_M = 0.02


class Sight(NamedTuple):
    """One row a robot. Places are in the base frame, with heights from the table."""

    turn: Floats
    """The camera's rotation."""
    tool_m: Floats
    place_m: Floats
    """Where the ray through the target's middle comes down to the height of a grasp."""
    size_m: Floats
    """The target's width and height there, with the part that the hand hides."""
    slope: Floats
    """From −1 to 1: along which of the image's diagonals it lies, and how clearly."""
    approach_axis: Floats
    """The direction in which the gripper points."""
    grip_size_m: Floats
    """The target's size along the gripper's closing axis, and across it."""
    grip_slope: Floats
    """As `slope`, for those two axes."""


class Sighter:
    def __init__(self, arm: Arm, camera: Pinhole, count: int) -> None:
        self._kinematics, self._half_extent = Kinematics(arm), np.tile(camera.half_extent, 2)
        self._tool, self._table_m = arm.tool_in_camera(), arm.rig.table_height_m
        self._outlines = Outlines(count)
        hand = arm.rig.camera.matrix()[:3, :3].T @ arm.compute_gripper_orientation()[:3, :3]
        closing, across, approach = hand[:, 1], -hand[:, 0], hand[:, 2]
        self._gripper_axes = np.column_stack([closing, across, approach])

    def __call__(
        self, rows: Array | slice, first: Bools, joints: Floats, geometry: Floats
    ) -> Sight:
        """`geometry` has the `masks.geometry` of the robots in `rows`."""
        pose = self._kinematics.camera(joints)
        turn, lens = pose[:, :3, :3], pose[:, :3, 3] - [0, 0, self._table_m]

        def ray_and_depth(centre: Floats) -> tuple[Floats, Floats]:
            ray = (turn[..., :2] @ centre[..., None])[..., 0] + turn[..., 2]
            return ray, compute_plane_depth(ray, lens[:, 2:] - _GRASP_HEIGHT_M, _FARTHEST_M)

        box = geometry[:, :4] * self._half_extent
        centre, half = box[:, :2], box[:, 2:]
        edges = np.hstack([centre - half, centre + half])
        cut = (np.abs(edges) > 0.999 * self._half_extent) | behind_fingers(edges, self._tool)
        depth_m, whole = ray_and_depth(centre)[1], ~cut.any(axis=1) & (geometry[:, 5] > 0)
        along = (turn[..., :2] - turn[..., 2:] * centre[:, None]).swapaxes(1, 2)
        outline = self._outlines(rows, first, along, seen_m := 2 * half * depth_m, whole)
        size_m, slope = _measure_outline(outline)
        # The middle of what shows of a long object is its tip, where a grasp would slip.
        hidden = np.maximum(1 - seen_m / size_m, 0) * (1.0 * cut[:, 2:] - cut[:, :2])
        ray, depth_m = ray_and_depth(
            centre + (hidden + slope * hidden[:, ::-1]) * size_m / depth_m / 2
        )
        axes = (turn @ self._gripper_axes).swapaxes(1, 2)
        grip_size_m, grip_slope = _measure_outline(
            self._outlines.compute_outline(rows, axes[:, :2])
        )
        return Sight(
            turn=turn,
            tool_m=lens + turn @ self._tool,
            place_m=lens + ray * depth_m,
            size_m=size_m,
            slope=slope,
            approach_axis=axes[:, 2],
            grip_size_m=grip_size_m,
            grip_slope=grip_slope,
        )


def _measure_outline(outline: Floats) -> tuple[Floats, Floats]:
    """The sizes along an outline's two directions, (N, 2), and its slope, (N, 1)."""
    size_m = np.sqrt(np.maximum(outline.diagonal(axis1=1, axis2=2), _THINNEST_M**2))
    return size_m, (outline[:, 0, 1:] / size_m.prod(axis=1, keepdims=True)).clip(-1, 1)


class Bearings:
    """A network would have to learn the arm's kinematics to a centimetre to do without these."""

    def __init__(self, arm: Arm, camera: Pinhole, count: int) -> None:
        self._sight, self._last_seen = Sighter(arm, camera, count), np.zeros((count, 3))

    def __call__(
        self, rows: Array | slice, first: Bools, joints: Floats, geometry: Floats, held: Bools
    ) -> Floats:
        """From the joints and `masks.geometry` of the robots in `rows` to (N, `BEARINGS_SIZE`).

        The way up in the camera's frame; the tool's height, plain and squashed; the way from the
        tool to the last mask's place, in the base frame and across the image; and the target's size
        and slope. The way outlasts the mask, which the hand may hide after a failed grasp.
        """
        turn, tool, place, size_m, slope, *_ = self._sight(rows, first, joints, geometry)
        place = np.where((first | (geometry[:, 5] > 0))[:, None], place, self._last_seen[rows])
        # A target that slips falls straight down.
        place[held, :2] = tool[held, :2]
        self._last_seen[rows], way = place, place - tool
        way *= ~held[:, None] / (np.linalg.norm(way, axis=1, keepdims=True) + _NEAR_M)
        near, size = _NEAR_M / (np.abs(tool[:, 2:]) + _NEAR_M), size_m / _NEAR_M / 2
        own = np.einsum("ni,nij->nj", way, turn[..., :2])
        scaled = (3 * x for x in (tool[:, 2:], near, way, own, size, slope))
        return np.concatenate([turn[:, 2], *scaled], 1)
