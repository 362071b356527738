"""What a policy's weights depend on. A task that differs in any of it is refused."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from maskgcrl.core.arrays import Floats
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.robots import Arm, Base
from maskgcrl.core.settings import TaskSettings

NETWORK_INPUT_SETTINGS = (
    *("agent", "action", "goal", "action_history", "geometry", "image_shrink", "clip_model"),
)
"""They fix the layout of the observation and of the action."""
_LENS_SETTINGS = ("image_height", "image_width", "fovy")
# A recalibrated rig stays within these.
_TOLERANCE_M, _TOLERANCE_RAD = 0.02, float(np.radians(5))


def build_policy_spec(
    settings: TaskSettings, robot: Arm | Base, object_names: Iterable[str]
) -> dict[str, Any]:
    """The values that must be equal in training and in use, by their names in an error message."""
    names = [*NETWORK_INPUT_SETTINGS, "mask_shape", "period"]
    if not settings.is_lens_independent:
        names += _LENS_SETTINGS
    if settings.action == "joints":
        names += ["task", "speed"]
    spec = {name: getattr(settings, name) for name in names}
    if isinstance(robot, Base):
        spec["task type"] = "navigate"
    else:
        spec["task type"] = "pick" if settings.lift else "reach"
    if settings.action == "joints":
        spec |= {"robot": robot.name, "joint count": len(robot.action_names)}
    if settings.goal == "one-hot":
        spec["objects"] = tuple(object_names)
    return spec


def find_rig_differences(trained: Arm, arm: Arm) -> list[str]:
    """The differences under which joint actions, or pixels, would mean something else.

    The joints' names and limits, the workspace box and the payload may differ.
    """
    old, new = trained.rig, arm.rig
    differences = [
        f"{name} {getattr(old, name)}, not {getattr(new, name)}"
        for name, tolerance in (
            ("home_rad", _TOLERANCE_RAD),
            ("tool_offset_m", _TOLERANCE_M),
            ("table_height_m", _TOLERANCE_M),
        )
        if np.abs(np.subtract(getattr(old, name), getattr(new, name))).max() > tolerance
    ]
    if not _is_same_pose(old.camera.matrix(), new.camera.matrix()):
        differences.append(f"camera ({old.camera}), not ({new.camera})")
    probes = trained.home + np.linspace(-0.5, 0.5, 3)[:, None]
    if not all(
        map(_is_same_pose, Kinematics(trained).flange(probes), Kinematics(arm).flange(probes))
    ):
        differences.append("other link lengths or joint axes")
    return differences


def _is_same_pose(first: Floats, second: Floats) -> bool:
    relative = np.linalg.solve(first, second)
    cosine = (np.trace(relative[:3, :3]) - 1) / 2
    return bool(
        np.linalg.norm(relative[:3, 3]) <= _TOLERANCE_M and cosine >= np.cos(_TOLERANCE_RAD)
    )
