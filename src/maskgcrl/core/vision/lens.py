"""Gives a lens-independent task the field of view and the aspect ratio of the camera in use."""

import math
from collections.abc import Collection

import numpy as np

from maskgcrl.core.devices import Intrinsics
from maskgcrl.core.framing import check_intrinsics, compute_centred_extent
from maskgcrl.core.settings import FOVY_RANGE_DEG, IMAGE_WIDTH_RANGE
from maskgcrl.core.task import Task

CROP_SETTINGS = frozenset({"fovy", "image_width"})
"""The settings that limit the view if the user gives them. As defaults, they do not."""


def fit_task_to_camera(
    task: Task, camera: tuple[Intrinsics, int, int], explicit_settings: Collection[str] = ()
) -> Task:
    """`task` with the largest view that `camera` (intrinsics, height, width) fills.

    The view is centred on the optical axis, and keeps the task's `image_height`. If
    `explicit_settings` names `fovy`, the view is at most that high. If it names `image_width`, the
    view has the task's aspect ratio. A task that depends on its lens is returned unchanged.
    """
    if not task.is_lens_independent:
        return task
    check_intrinsics(*camera)
    half_width, half_height = compute_centred_extent(*camera)
    height, width = task.camera.height, task.camera.width
    if "image_width" not in explicit_settings:
        width = int(np.clip(height * half_width / half_height + 1e-6, *IMAGE_WIDTH_RANGE))
    fovy_deg = math.degrees(2 * math.atan(min(half_height, half_width * height / width)))
    if "fovy" in explicit_settings:
        fovy_deg = min(fovy_deg, task.camera.fovy_deg)
    fovy_deg = float(np.clip(fovy_deg, *FOVY_RANGE_DEG))
    # The simulator's camera is the task's own, but for rounding.
    if width == task.camera.width and math.isclose(fovy_deg, task.camera.fovy_deg, rel_tol=1e-9):
        return task
    return task.copy_with(fovy=fovy_deg, image_width=width)
