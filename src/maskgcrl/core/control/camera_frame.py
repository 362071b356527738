"""The levelled camera frame, in which camera actions and their observations are expressed.

Its z is the optical axis. Its roll is that of a camera which looks straight down, with the image's
top pointing away from the arm's base, and is then turned onto the optical axis by the shortest
rotation. It is therefore the same however the real camera is rolled on its bracket.
"""

from dataclasses import dataclass

import numpy as np

from maskgcrl.core.arrays import Floats, cross
from maskgcrl.core.kinematics import Kinematics, compute_jacobian
from maskgcrl.core.robots import Arm

_DOWN = np.array([0.0, 0.0, -1.0])


@dataclass(frozen=True)
class CameraState:
    """One row a robot in each field."""

    pose: Floats
    """The optical frame in the base frame, (N, 4, 4)."""
    rotation: Floats
    """The levelled frame's axes in the base frame, (N, 3, 3)."""
    roll: Floats
    """From the optical frame's x and y to the levelled frame's, (N, 2, 2)."""
    jacobian: Floats
    """From joint velocities to the tool point's twist in the levelled frame, (N, 6, joints)."""

    def to_levelled(self, vectors: Floats) -> Floats:
        """Vectors (N, 3) of the base frame in the levelled frame."""
        levelled: Floats = (vectors[:, None] @ self.rotation)[:, 0]
        return levelled


class CameraKinematics:
    def __init__(self, arm: Arm) -> None:
        self._kinematics = Kinematics(arm)
        flange = self._kinematics.flange_in_last_link
        self._camera = flange @ arm.rig.camera.matrix()
        self._tool = flange @ [*arm.rig.tool_offset_m, 1]
        self._cached: tuple[bytes, CameraState] | None = None

    def compute_state(self, joints: Floats) -> CameraState:
        """`joints` is (N, joints). An observation and the action after it share one computation."""
        key = joints.tobytes()
        if self._cached is None or self._cached[0] != key:
            links = self._kinematics.links(joints)
            pose = links[:, -1] @ self._camera
            rotation = _compute_levelled_rotation(pose)
            inverse = rotation.swapaxes(1, 2)
            jacobian = compute_jacobian(links, links[:, -1, :3] @ self._tool)
            halves = inverse[:, None] @ jacobian.reshape(len(joints), 2, 3, -1)
            roll = inverse[:, :2] @ pose[:, :3, :2]
            self._cached = key, CameraState(pose, rotation, roll, halves.reshape(jacobian.shape))
        return self._cached[1]


def _compute_levelled_rotation(pose: Floats) -> Floats:
    forward = pose[:, :3, 2]
    heading = np.arctan2(pose[:, 1, 3], pose[:, 0, 3])
    right = np.zeros_like(forward)
    right[:, 0], right[:, 1] = np.sin(heading), -np.cos(heading)
    # The shortest rotation is undefined only for a camera that looks straight up.
    factor = (right * forward).sum(axis=1) / np.maximum(1 - forward[:, 2], 1e-9)
    right -= factor[:, None] * (forward + _DOWN)
    rotation = np.empty((len(pose), 3, 3))
    rotation[..., 0], rotation[..., 1], rotation[..., 2] = right, cross(forward, right), forward
    return rotation
