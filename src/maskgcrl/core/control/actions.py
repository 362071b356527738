"""Action adapters: what a policy's action means. Environments, nodes and replay all use them.

An action is (N, axes) in ±1. A velocity is (N, robot axes), in rad/s for an arm. In pick-up both
end with the gripper's command, which passes through unchanged.
"""

from typing import Protocol

import numpy as np

from maskgcrl.core.arrays import Floats
from maskgcrl.core.control.camera_frame import CameraKinematics
from maskgcrl.core.robots import Arm

TWIST_AXES = ("right", "down", "forward", "tilt", "pan", "roll")
"""The tool point's velocity along the levelled camera frame's axes, and the rotation about them."""
TWIST_SCALE: Floats = np.array([0.7, 0.7, 0.7, 1.2, 1.2, 1.2])
"""The m/s and rad/s of a full action at a `speed` of 1 rad/s. They are proportional to `speed`."""
_AXIS_WEIGHTS = np.array([1.0, 1.0, 1.0, 0.3, 0.3, 0.3])
"""In the least-squares problem, an error of 1 rad/s weighs as much as 0.3 m/s."""
_DAMPING_M = 0.03
_LIMIT_ZONE_RAD = 0.6
"""The null-space term acts on a joint that is this near to one of its limits."""


class ActionAdapter(Protocol):
    def to_joint_velocity(self, actions: Floats, joints: Floats) -> Floats:
        """The velocity to give the safety filter. A zero action gives zero velocity."""
        ...

    def from_joint_velocity(self, velocity: Floats, joints: Floats) -> Floats:
        """The action that asks for this motion. It exceeds ±1 where the motion is too fast."""
        ...


class JointActionAdapter:
    """One action axis for each of the robot's: an arm's joints, or a base's speed and turn rate."""

    def __init__(self, max_velocity: Floats, has_gripper: bool) -> None:
        self._scale = np.append(max_velocity, 1.0) if has_gripper else max_velocity

    def to_joint_velocity(self, actions: Floats, joints: Floats) -> Floats:
        return actions * self._scale

    def from_joint_velocity(self, velocity: Floats, joints: Floats) -> Floats:
        return velocity / self._scale


class CameraActionAdapter:
    """A twist of the tool point in the levelled camera frame, on the first axes of `TWIST_AXES`.

    q̇ = J⁺·twist + (I − J⁺J)·avoidance, where J⁺ = Jᵀ(JJᵀ + λ²I)⁻¹. If a joint would exceed its
    speed, all slow in proportion, so that the tool keeps its direction.
    """

    def __init__(self, arm: Arm, twist_scale: Floats, max_velocity: Floats) -> None:
        self.kinematics = CameraKinematics(arm)
        self._axis_count, self._joint_count = len(twist_scale), len(arm.joints)
        self._twist_scale, self._max_velocity = twist_scale, max_velocity
        self._weights = _AXIS_WEIGHTS[: self._axis_count]
        self._damping = _DAMPING_M**2 * np.eye(self._axis_count)
        self._lower_rad, self._upper_rad = arm.joint_limits_rad

    def to_joint_velocity(self, actions: Floats, joints: Floats) -> Floats:
        motion, gripper = actions[:, : self._axis_count], actions[:, self._axis_count :]
        jacobian = self._compute_jacobian(joints) * self._weights[:, None]
        transpose = jacobian.swapaxes(1, 2)
        # Scaled by the action, so that an arm which is asked to rest does not rearrange itself.
        avoidance = self._compute_avoidance(joints) * np.abs(motion).max(axis=1, keepdims=True)
        twist = motion * self._twist_scale * self._weights
        residual = twist[..., None] - jacobian @ avoidance[..., None]
        correction = transpose @ np.linalg.solve(jacobian @ transpose + self._damping, residual)
        velocity = avoidance + correction[..., 0]
        velocity /= np.maximum(np.abs(velocity / self._max_velocity).max(axis=1, keepdims=True), 1)
        return np.concatenate([velocity, gripper], axis=1)

    def from_joint_velocity(self, velocity: Floats, joints: Floats) -> Floats:
        twist = self._compute_jacobian(joints) @ velocity[:, : self._joint_count, None]
        gripper = velocity[:, self._joint_count :]
        return np.concatenate([twist[..., 0] / self._twist_scale, gripper], axis=1)

    def _compute_jacobian(self, joints: Floats) -> Floats:
        return self.kinematics.compute_state(joints).jacobian[:, : self._axis_count]

    def _compute_avoidance(self, joints: Floats) -> Floats:
        """A velocity away from the joint limits, which reaches full speed at a limit."""
        near_lower = np.maximum(1 - (joints - self._lower_rad) / _LIMIT_ZONE_RAD, 0)
        near_upper = np.maximum(1 - (self._upper_rad - joints) / _LIMIT_ZONE_RAD, 0)
        avoidance: Floats = (near_lower - near_upper) * self._max_velocity
        return avoidance
