"""Forward kinematics of an arm, for any number of poses at once."""

import numpy as np

from maskgcrl.core.arrays import Floats, cross
from maskgcrl.core.poses import translation
from maskgcrl.core.robots import Arm


class Kinematics:
    """Joint positions are (..., joints) in radians; frames are (..., 4, 4) in the base frame."""

    def __init__(self, arm: Arm) -> None:
        origins = np.array([joint.origin() for joint in arm.joints])
        quarter_turn = np.zeros((4, 4))
        quarter_turn[1, 0], quarter_turn[0, 1] = 1, -1
        # origin · Rz(q) = cos(q) · _cos + sin(q) · _sin + _fixed
        self._cos = origins @ np.diag([1.0, 1, 0, 0])
        self._sin = origins @ quarter_turn
        self._fixed = origins @ np.diag([0.0, 0, 1, 1])
        self.flange_in_last_link = arm.flange.matrix()
        self._camera = self.flange_in_last_link @ arm.rig.camera.matrix()
        self._tool = self.flange_in_last_link @ [*arm.rig.tool_offset_m, 1]
        tool_frame = self.flange_in_last_link @ translation(arm.rig.tool_offset_m)
        self._hand = tool_frame @ arm.compute_gripper_orientation()

    def links(self, joints: Floats) -> Floats:
        """The frames of the moving links, (..., joints, 4, 4)."""
        angle = joints[..., None, None]
        frames: Floats = np.cos(angle) * self._cos + np.sin(angle) * self._sin + self._fixed
        for link in range(1, len(self._cos)):
            frames[..., link, :, :] = frames[..., link - 1, :, :] @ frames[..., link, :, :]
        return frames

    def flange(self, joints: Floats) -> Floats:
        return self.links(joints)[..., -1, :, :] @ self.flange_in_last_link

    def camera(self, joints: Floats) -> Floats:
        """The camera's optical frame."""
        return self.links(joints)[..., -1, :, :] @ self._camera

    def tool(self, joints: Floats) -> Floats:
        """The tool point, (..., 3)."""
        point: Floats = self.links(joints)[..., -1, :3, :] @ self._tool
        return point

    def hand(self, joints: Floats) -> Floats:
        """The frame at the tool point whose z points out of the gripper, and y across its gap."""
        return self.links(joints)[..., -1, :, :] @ self._hand

    def jacobian(self, joints: Floats) -> Floats:
        """(..., 6, joints): the tool point's linear velocity, and then the angular velocity."""
        links = self.links(joints)
        return compute_jacobian(links, links[..., -1, :3, :] @ self._tool)


def compute_jacobian(links: Floats, point_m: Floats) -> Floats:
    """The geometric Jacobian, (..., 6, joints), of a point (..., 3) fixed to the last link."""
    axes, levers = links[..., :3, 2], point_m[..., None, :] - links[..., :3, 3]
    return np.concatenate([cross(axes, levers), axes], axis=-1).swapaxes(-1, -2)
