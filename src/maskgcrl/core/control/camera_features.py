"""The observations of camera actions, which hold no joint angle and no property of the lens.

The mask's geometry is in tangents of angles. An arm's vectors are in the levelled camera frame.
"""

import numpy as np

from maskgcrl.core.arrays import Floats
from maskgcrl.core.bearings import Sighter
from maskgcrl.core.control.actions import ActionAdapter, CameraActionAdapter
from maskgcrl.core.control.camera_frame import CameraState
from maskgcrl.core.control.features import Measurement
from maskgcrl.core.estimation.table_plane import compute_plane_depth
from maskgcrl.core.rig import TYPICAL_CENTRE_M
from maskgcrl.core.robots import Arm
from maskgcrl.core.task import Task

OFFSET_SCALE_M = 0.2
"""An offset x is observed as OFFSET_GAIN · x / (|x| + OFFSET_SCALE_M)."""
OFFSET_GAIN = 3.0
_GRASP_SCALE_M = 0.05
"""Pick-up's scale in the same formula: the last centimetres decide a grasp."""
_MAX_DEPTH_M = 1.5


class BaseCameraFeatures:
    """For a mobile base, whose speed and turn rate are already in its camera's frame."""

    def __init__(self, task: Task, adapter: ActionAdapter, env_count: int) -> None:
        half_width, half_height = task.camera.half_extent
        extent = 2 * half_width, 2 * half_height, 2 * np.sqrt(half_width * half_height)
        self._to_tangents = np.array([half_width, half_height, *extent, 1.0])

    @staticmethod
    def get_state_sizes(task: Task) -> dict[str, int]:
        return {"previous_actions": task.settings.action_history * len(task.action_names)}

    def compute_geometry(self, measurement: Measurement) -> Floats:
        """Centre x and y, width, height and root area on the plane z = 1; visible."""
        geometry: Floats = measurement.mask_geometry * self._to_tangents
        return geometry

    def compute_state(self, measurement: Measurement) -> list[Floats]:
        return [measurement.previous_actions]


class ReachCameraFeatures(BaseCameraFeatures):
    def __init__(self, task: Task, adapter: ActionAdapter, env_count: int) -> None:
        super().__init__(task, adapter, env_count)
        arm = task.robot
        assert isinstance(arm, Arm) and isinstance(adapter, CameraActionAdapter)
        self._adapter, self._max_velocity = adapter, task.max_velocity
        self._tool_m, self._table_height_m = arm.tool_in_camera(), arm.rig.table_height_m
        self._observes_roll = task.settings.image_shrink > 0

    @staticmethod
    def get_state_sizes(task: Task) -> dict[str, int]:
        return BaseCameraFeatures.get_state_sizes(task) | {
            "twist": len(task.action_scale),
            "up": 3,
            "tool": 3,
            "camera_height": 1,
            # Pixels, unlike the geometry, are not levelled.
            "roll": 2 if task.settings.image_shrink else 0,
            "target_offset": 3,
        }

    def compute_geometry(self, measurement: Measurement) -> Floats:
        """The centre is levelled, and the box's sides are given as the longer and the shorter."""
        geometry = super().compute_geometry(measurement)
        roll = self._adapter.kinematics.compute_state(measurement.joints).roll
        geometry[:, :2] = (roll @ geometry[:, :2, None])[..., 0]
        geometry[:, 2:4] = np.sort(geometry[:, 2:4])[:, ::-1]
        return geometry

    def compute_state(self, measurement: Measurement) -> list[Floats]:
        camera = self._adapter.kinematics.compute_state(measurement.joints)
        velocity = measurement.joint_speeds * self._max_velocity
        tool_m = camera.pose[:, :3, :3] @ self._tool_m
        state = [
            measurement.previous_actions,
            self._adapter.from_joint_velocity(velocity, measurement.joints),
            camera.rotation[:, 2],
            OFFSET_GAIN * camera.to_levelled(tool_m),
            camera.pose[:, 2, 3:] - self._table_height_m,
        ]
        if self._observes_roll:
            state.append(camera.roll[:, 0])
        return state + self._compute_target_state(measurement, camera, tool_m)

    def _compute_target_state(
        self, measurement: Measurement, camera: CameraState, tool_m: Floats
    ) -> list[Floats]:
        """The offset from the tool point to where the mask's ray meets the table; 0 with no mask.

        `tool_m` is the tool point less the camera's position, in the base frame.
        """
        center = measurement.mask_geometry[:, :2] * self._to_tangents[:2]
        rays = (camera.pose[:, :3, :2] @ center[..., None])[..., 0] + camera.pose[:, :3, 2]
        height_m = camera.pose[:, 2, 3:] - self._table_height_m - TYPICAL_CENTRE_M
        offset_m = rays * compute_plane_depth(rays, height_m, _MAX_DEPTH_M) - tool_m
        offset_m *= measurement.mask_geometry[:, 5:]
        return [_squash_offset(camera.to_levelled(offset_m), OFFSET_SCALE_M)]


class PickCameraFeatures(ReachCameraFeatures):
    """Adds what a grasp needs. The target's last position is kept while the hand occludes it."""

    def __init__(self, task: Task, adapter: ActionAdapter, env_count: int) -> None:
        super().__init__(task, adapter, env_count)
        arm = task.robot
        assert isinstance(arm, Arm)
        self._sighter = Sighter(arm, task.camera, env_count)
        self._target_m = np.zeros((env_count, 3))

    @staticmethod
    def get_state_sizes(task: Task) -> dict[str, int]:
        sizes = {"approach_axis": 3, "tool_height": 2, "target_shape": 3}
        return ReachCameraFeatures.get_state_sizes(task) | sizes

    def _compute_target_state(
        self, measurement: Measurement, camera: CameraState, tool_m: Floats
    ) -> list[Floats]:
        indices, is_held = measurement.env_indices, measurement.is_held
        geometry, is_start = measurement.mask_geometry, measurement.is_episode_start
        sight = self._sighter(indices, is_start, measurement.joints, geometry)
        is_measured = is_start | (geometry[:, 5] > 0)
        target_m = np.where(is_measured[:, None], sight.place_m, self._target_m[indices])
        # A target that slips falls straight down.
        target_m[is_held, :2] = sight.tool_m[is_held, :2]
        self._target_m[indices] = target_m
        offset_m = camera.to_levelled(target_m - sight.tool_m) * ~is_held[:, None]
        height_m = sight.tool_m[:, 2:]
        return [
            _squash_offset(offset_m, _GRASP_SCALE_M),
            camera.to_levelled(sight.approach_axis),
            OFFSET_GAIN * height_m,
            OFFSET_GAIN * _GRASP_SCALE_M / (np.abs(height_m) + _GRASP_SCALE_M),
            OFFSET_GAIN * sight.grip_size_m / (2 * _GRASP_SCALE_M),
            OFFSET_GAIN * sight.grip_slope,
        ]


def _squash_offset(offset_m: Floats, scale_m: float) -> Floats:
    length_m = np.sqrt(np.square(offset_m).sum(axis=1, keepdims=True))
    squashed: Floats = OFFSET_GAIN * offset_m / (length_m + scale_m)
    return squashed
