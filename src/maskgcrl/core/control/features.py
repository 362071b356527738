"""The vector part of an observation, for each action space: the mask's geometry and the state."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from maskgcrl.core.arrays import Array, Bools, Floats
from maskgcrl.core.bearings import BEARINGS_SIZE, Bearings
from maskgcrl.core.control.actions import ActionAdapter
from maskgcrl.core.robots import Arm
from maskgcrl.core.task import Task


@dataclass(frozen=True)
class Measurement:
    """One instant of the robots in `env_indices`, with one row for each."""

    env_indices: Array | slice
    is_episode_start: Bools
    joints: Floats
    joint_speeds: Floats
    """The mean since the previous instant, as a fraction of `Task.max_velocity`."""
    previous_actions: Floats
    """The last `action_history` actions, newest first and flattened."""
    mask_geometry: Floats
    """`masks.geometry` of each mask."""
    is_held: Bools


class Features(Protocol):
    def __init__(self, task: Task, adapter: ActionAdapter, env_count: int) -> None: ...

    @staticmethod
    def get_state_sizes(task: Task) -> dict[str, int]:
        """The parts of `compute_state`'s result, in order, with their sizes."""
        ...

    def compute_geometry(self, measurement: Measurement) -> Floats:
        """This instant's frame of the observation's `geometry`, (N, `masks.GEOMETRY_SIZE`)."""
        ...

    def compute_state(self, measurement: Measurement) -> list[Floats]: ...


class JointFeatures:
    """The mask paper's: joint angles, and the mask's geometry in fractions of the image."""

    def __init__(self, task: Task, adapter: ActionAdapter, env_count: int) -> None:
        self._origin, self._has_speeds = np.array(task.joint_origin_rad), task.settings.geometry
        self._bearings = None
        if self.get_state_sizes(task)["bearings"] and isinstance(task.robot, Arm):
            self._bearings = Bearings(task.robot, task.camera, env_count)

    @staticmethod
    def get_state_sizes(task: Task) -> dict[str, int]:
        settings, joint_count = task.settings, len(task.joint_origin_rad)
        has_bearings = task.picks and settings.geometry and settings.goal == "mask"
        return {
            "joints": joint_count,
            "joint_speeds": joint_count if settings.geometry else 0,
            "previous_actions": settings.action_history * len(task.action_names),
            "bearings": BEARINGS_SIZE if has_bearings else 0,
        }

    def compute_geometry(self, measurement: Measurement) -> Floats:
        return measurement.mask_geometry

    def compute_state(self, measurement: Measurement) -> list[Floats]:
        state = [measurement.joints - self._origin]
        if self._has_speeds:
            state.append(measurement.joint_speeds)
        state.append(measurement.previous_actions)
        if self._bearings:
            state.append(
                self._bearings(
                    rows=measurement.env_indices,
                    first=measurement.is_episode_start,
                    joints=measurement.joints,
                    geometry=measurement.mask_geometry,
                    held=measurement.is_held,
                )
            )
        return state
