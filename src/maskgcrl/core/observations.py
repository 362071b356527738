"""What a policy observes. Environments and nodes both build it here."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import cv2
import numpy as np

from maskgcrl.core import masks
from maskgcrl.core.arrays import Array, Bools, Floats, Image, Mask, Observation
from maskgcrl.core.control.camera_features import (
    BaseCameraFeatures,
    PickCameraFeatures,
    ReachCameraFeatures,
)
from maskgcrl.core.control.features import Features, JointFeatures, Measurement
from maskgcrl.core.picking import Grasp
from maskgcrl.core.robots import Arm
from maskgcrl.core.task import Task

FRAMES = 3
STACKED = ("geometry", "image")
"""Keys that hold the last three frames, newest first, along their first axis."""
CLIP_SIZE = 512
_ALL = slice(None)


@dataclass(frozen=True)
class Layout:
    shape: tuple[int, ...]
    dtype: type


def _get_features_type(task: Task) -> type[Features]:
    if task.settings.action == "joints":
        return JointFeatures
    if not isinstance(task.robot, Arm):
        return BaseCameraFeatures
    return PickCameraFeatures if task.picks else ReachCameraFeatures


def get_state_slices(task: Task) -> dict[str, slice]:
    """Where each part of the observation's `state` is."""
    goal_sizes = {"position": 3, "one-hot": len(task.objects), "clip": CLIP_SIZE}
    sizes = _get_features_type(task).get_state_sizes(task)
    if task.picks:
        sizes |= {"touch": 2, "opening": 1}
    sizes["goal"] = goal_sizes.get(task.settings.goal, 0)
    ends = accumulate(sizes.values())
    return {name: slice(end - sizes[name], end) for name, end in zip(sizes, ends, strict=True)}


def layouts(task: Task) -> dict[str, Layout]:
    """The keys of one observation.

    `state`: the parts of `get_state_slices`.
    `geometry`: the mask's geometry in each frame.
    `image`: RGB and, for the mask goal, the mask of each frame; channels first.
    `target_image`: a close-up of the target.
    """
    settings, state = task.settings, get_state_slices(task)["goal"].stop
    sees_geometry = settings.geometry and settings.goal == "mask"
    keys = {"state": Layout((state,), np.float32)}
    if sees_geometry:
        keys["geometry"] = Layout((FRAMES * masks.GEOMETRY_SIZE,), np.float32)
    if shrink := settings.image_shrink:
        size = settings.image_height // shrink, settings.image_width // shrink
        keys["image"] = Layout((FRAMES * (4 if settings.goal == "mask" else 3), *size), np.uint8)
        if settings.goal == "target-image":
            keys["target_image"] = Layout((3, *size), np.uint8)
    return keys


def planes(pixels: Array, size: Sequence[int]) -> Array:
    """An image or a mask at `size` (H, W), channels first."""
    if pixels.shape[:2] != tuple(size):
        pixels = cv2.resize(pixels, (size[1], size[0]), interpolation=cv2.INTER_AREA)
    return pixels[None] if pixels.ndim == 2 else pixels.transpose(2, 0, 1)


class Observer:
    """Keeps the recent frames and actions of `count` robots."""

    def __init__(self, task: Task, count: int = 1) -> None:
        self.layouts = layouts(task)
        self.adapter = task.create_action_adapter()
        self._features = _get_features_type(task)(task, self.adapter, count)
        joint_count = len(task.joint_origin_rad)
        self._full_step = task.max_velocity[:joint_count] * task.settings.period
        self._joints = np.zeros((count, joint_count))
        self._actions = np.zeros((count, task.settings.action_history, len(task.action_names)))
        self._past: Observation = {
            key: np.zeros((count, *layout.shape), layout.dtype)[:, layout.shape[0] // FRAMES :]
            for key, layout in self.layouts.items()
            if key in STACKED
        }

    def __call__(
        self,
        first: Bools,
        command: Floats,
        joints: Floats,
        goal_masks: Sequence[Mask],
        images: Sequence[Image] = (),
        goal: Array | None = None,
        periods: Floats | float = 1.0,
        rows: Array | slice = _ALL,
        grasp: Grasp | None = None,
    ) -> Observation:
        """Add one instant of the robots in `rows`, and return new arrays with one row for each.

        `first` marks the robots whose history starts here, and `command` is the velocity that
        led here for the others. `images` are needed only by agents that see pixels.
        `goal` is the vector or
        the close-up of the goals other than the mask. `periods` is the time since the last instant.
        Pick-up needs `grasp`, and a target that is held is shown with an empty mask.
        """
        if grasp:
            pairs = zip(goal_masks, grasp.held.tolist(), strict=True)
            goal_masks = [np.zeros_like(mask) if held else mask for mask, held in pairs]
        action = self.adapter.from_joint_velocity(command, joints).clip(-1, 1)
        actions = np.concatenate([action[:, None], self._actions[rows, :-1]], axis=1)
        speeds = (joints - self._joints[rows]) / (self._full_step * periods)
        if restarts := first.any():
            actions[first] = speeds[first] = 0
        self._actions[rows], self._joints[rows] = actions, joints
        measurement = Measurement(
            env_indices=rows,
            is_episode_start=first,
            joints=joints,
            joint_speeds=speeds,
            previous_actions=actions.reshape(len(first), -1),
            mask_geometry=np.array([masks.geometry(mask) for mask in goal_masks], np.float32),
            is_held=grasp.held if grasp else np.zeros_like(first),
        )
        observation = {}
        for key, past in self._past.items():
            if key == "geometry":
                frame = self._features.compute_geometry(measurement).astype(np.float32)
            else:
                frame = self._image(images, goal_masks)
            observation[key] = stack = np.concatenate([frame, past[rows]], axis=1)
            if restarts:
                stack[first] = np.concatenate([frame[first]] * FRAMES, axis=1)
            past[rows] = stack[:, : past.shape[1]]

        state: list[Array] = self._features.compute_state(measurement)
        state += [grasp.touch, grasp.opening[:, None]] if grasp else []
        if goal is not None and "target_image" in self.layouts:
            observation["target_image"] = goal
        elif goal is not None:
            state.append(goal)
        return {"state": np.concatenate(state, axis=1, dtype=np.float32), **observation}

    def _image(self, images: Sequence[Image], goal_masks: Sequence[Mask]) -> Array:
        channels, *size = self.layouts["image"].shape
        frames = np.empty((len(images), channels // FRAMES, *size), np.uint8)
        for frame, image, mask in zip(frames, images, goal_masks, strict=True):
            frame[:3] = planes(image, size)
            if len(frame) == 4:
                # Any touched pixel counts, so that a small target survives shrinking.
                frame[3] = cv2.threshold(planes(mask, size)[0], 0, 255, cv2.THRESH_BINARY)[1]
        return frames
