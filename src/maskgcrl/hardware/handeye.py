"""Where a camera sits on the flange, from views of a board that stays put."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from maskgcrl.core.arrays import Floats, Image
from maskgcrl.core.devices import Intrinsics
from maskgcrl.core.errors import UserError
from maskgcrl.core.poses import Pose, into_frame
from maskgcrl.hardware.board import Board, find_corners

MIN_VIEWS = 6
MIN_TURN_DEG = 5.0
"""The least spread (RMS) of the flange's orientation about its second most used axis."""
MAX_RESIDUAL_M = 0.004
_REFINEMENTS = 10
_NUDGE = 1e-6


class HandEye(NamedTuple):
    camera: Pose
    """The optical frame in the flange frame."""
    board: Pose
    """The board's frame in the base frame."""
    residuals_m: Floats
    """For each view, how far (RMS) the corners lie from the rays on which they were seen."""
    scale: float
    """The board's size by the arm's own motion, over its stated size.

    A wrong size can leave the residuals small and still shift the camera along its axis.
    """


class _View(NamedTuple):
    flange: Floats
    points: Floats
    rays: Floats
    """The corners as seen, on the camera's plane z = 1, (N, 2)."""


def solve_hand_eye(
    flange_poses: Sequence[Floats] | Floats,
    images: Sequence[Image],
    intrinsics: Intrinsics,
    board: Board,
    numbers: Sequence[int] = (),
) -> HandEye:
    """`flange_poses` are 4×4 in the base frame, one for each image. The lens must not distort.

    Errors call the views by their `numbers`, which count from 1 unless given.
    """
    numbers = numbers or range(1, len(images) + 1)
    views = _views(flange_poses, images, intrinsics, board, numbers)
    _check_rotation(views)
    camera, placed, _ = _refine(views, *_first_guess(views))
    residuals = np.array(
        [np.sqrt((_misses(view, camera, placed) ** 2).sum(axis=1).mean()) for view in views]
    )
    if not residuals.max() <= MAX_RESIDUAL_M:
        worst = numbers[int(residuals.argmax())]
        raise UserError(
            f"The views disagree by up to {residuals.max() * 1000:.1f} mm, most in view "
            f"{worst}; the limit is {MAX_RESIDUAL_M * 1000:.0f} mm. Fix the "
            f"board flat, check that its squares measure {board.square_m * 1000:g} mm, tighten "
            "the camera's mount, and take each view with the arm at rest."
        )
    scale = _refine(views, camera, placed, free_scale=True)[2]
    return HandEye(Pose.of(camera), Pose.of(placed), residuals, scale)


def separation(first: Floats, second: Floats) -> tuple[float, float]:
    """How far apart two 4×4 frames are, in metres and in degrees."""
    turn = cv2.Rodrigues(first[:3, :3].T @ second[:3, :3])[0]
    shift = first[:3, 3] - second[:3, 3]
    return float(np.linalg.norm(shift)), float(np.degrees(np.linalg.norm(turn)))


def _views(
    flanges: Sequence[Floats] | Floats,
    images: Sequence[Image],
    lens: Intrinsics,
    board: Board,
    numbers: Sequence[int],
) -> list[_View]:
    if len(flanges) != len(images):
        raise UserError(f"Got {len(flanges)} poses and {len(images)} images. Give one of each.")
    if len(images) < MIN_VIEWS:
        raise UserError(f"Got {len(images)} views. Take at least {MIN_VIEWS}; a dozen is better.")
    views, blind = [], []
    for number, flange, image in zip(numbers, flanges, images, strict=True):
        if (corners := find_corners(board, image)) is None:
            blind.append(str(number))
        else:
            rays = (corners[1] - (lens.cx, lens.cy)) / (lens.fx, lens.fy)
            views.append(_View(np.asarray(flange, float), corners[0], rays))
    if blind:
        raise UserError(
            f"The {board.columns}×{board.rows} board is not seen in view {', '.join(blind)}. "
            "Take those again with most of it in the picture, sharp and free of glare."
        )
    return views


def _check_rotation(views: list[_View]) -> None:
    """Turning about one axis alone leaves the camera's place along that axis unknown."""
    first = views[0].flange[:3, :3]
    turns = np.array([cv2.Rodrigues(first.T @ view.flange[:3, :3])[0].ravel() for view in views])
    spread = np.linalg.svd(turns - turns.mean(axis=0), compute_uv=False) / np.sqrt(len(views))
    if (second_deg := np.degrees(spread[1])) < MIN_TURN_DEG:
        raise UserError(
            f"The views turn too little: {second_deg:.1f}° about a second axis, where "
            f"{MIN_TURN_DEG:g}° is needed. Tilt the camera by 20° or more each way, and roll it."
        )


def _first_guess(views: list[_View]) -> tuple[Floats, Floats]:
    seen = []
    for view in views:
        _, turn, shift = cv2.solvePnP(view.points, view.rays, np.eye(3), np.zeros(5))
        seen.append(_transform(np.append(turn, shift)))
    turn, shift = cv2.calibrateHandEye(
        [view.flange[:3, :3] for view in views],
        [view.flange[:3, 3] for view in views],
        [pose[:3, :3] for pose in seen],
        [pose[:3, 3] for pose in seen],
        method=cv2.CALIB_HAND_EYE_PARK,
    )
    camera = np.eye(4)
    camera[:3, :3], camera[:3, 3] = turn, shift.ravel()
    if not (np.isfinite(camera).all() and np.linalg.det(camera) > 0):
        raise UserError("The views disagree with the arm's poses. Take each image at its own pose.")
    return camera, views[0].flange @ camera @ seen[0]


def _refine(
    views: list[_View], camera: Floats, placed: Floats, free_scale: bool = False
) -> tuple[Floats, Floats, float]:
    """Gauss-Newton on the corners themselves: a single view's board pose is weak in depth."""
    scale, unknowns = 1.0, 12 + free_scale

    def misses(step: Floats) -> Floats:
        moved = camera @ _transform(step[:6]), placed @ _transform(step[6:12])
        size = scale + step[12:].sum()
        sized = (view._replace(points=size * view.points) for view in views)
        # Dividing keeps a smaller world from counting as a better fit.
        return np.concatenate([_misses(view, *moved).ravel() / size for view in sized])

    for _ in range(_REFINEMENTS):
        now = misses(np.zeros(unknowns))
        slope = np.array([misses(nudge) - now for nudge in _NUDGE * np.eye(unknowns)]).T / _NUDGE
        step = np.linalg.lstsq(slope, -now, rcond=None)[0]
        camera, placed = camera @ _transform(step[:6]), placed @ _transform(step[6:12])
        scale += float(step[12:].sum())
    return camera, placed, scale


def _misses(view: _View, camera: Floats, placed: Floats) -> Floats:
    """In metres across the line of sight, (N, 2)."""
    local = into_frame(view.flange @ camera, view.points @ placed[:3, :3].T + placed[:3, 3])
    misses: Floats = local[:, :2] - view.rays * local[:, 2:]
    return misses


def _transform(twist: Floats) -> Floats:
    """From a rotation vector followed by a translation."""
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = cv2.Rodrigues(twist[:3])[0], twist[3:]
    return matrix
