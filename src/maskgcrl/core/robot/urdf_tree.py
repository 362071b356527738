"""A URDF's kinematic tree, and the chain of joints in it that is the arm."""

import re

import numpy as np
import yourdfpy

from maskgcrl.core.arrays import Floats
from maskgcrl.core.errors import UserError
from maskgcrl.core.robot.named_frames import resolve_frame_name

MAX_JOINTS = 12
_ROTARY_TYPES = ("revolute", "continuous")
_GRIPPER_JOINT = re.compile(r"finger|gripper|jaw|knuckle", re.IGNORECASE)
_FINGER_LINK = re.compile(r"finger|knuckle", re.IGNORECASE)
_MIN_ARM_DEPTH = 4
"""A branch with this many movable joints in series is an arm, and a shorter one a finger."""


def get_origin(element: yourdfpy.Joint | yourdfpy.Collision | yourdfpy.Visual) -> Floats:
    return np.eye(4) if element.origin is None else np.asarray(element.origin)


class UrdfTree:
    def __init__(self, robot: yourdfpy.Robot) -> None:
        self.links: dict[str, yourdfpy.Link] = {link.name: link for link in robot.links}
        self._parent_joints = {joint.child: joint for joint in robot.joints}
        self._child_joints = {
            name: [joint for joint in robot.joints if joint.parent == name] for name in self.links
        }
        (self.root,) = self.links.keys() - self._parent_joints.keys()

    def find_path(self, link: str) -> list[yourdfpy.Joint]:
        """The joints from the root to `link`."""
        path: list[yourdfpy.Joint] = []
        while link != self.root:
            path.insert(0, self._parent_joints[link])
            link = path[0].parent
        return path

    def find_attached_links(
        self, link: str, excluded_joint: str | None = None
    ) -> dict[str, Floats]:
        """The poses in `link` of itself and of the descendants that are fixed to it.

        With `excluded_joint`, every other movable joint counts as fixed at position zero.
        """
        poses: dict[str, Floats] = {link: np.eye(4)}
        names = [link]
        for name in names:
            for joint in self._child_joints[name]:
                if joint.type == "fixed" or excluded_joint not in (None, joint.name):
                    poses[joint.child] = poses[name] @ get_origin(joint)
                    names.append(joint.child)
        return poses

    def find_arm_joints(self, flange_frame: str | None, prefix: str) -> list[yourdfpy.Joint]:
        """The movable joints up to `flange_frame`, or else up to the fingers or the last link."""
        if flange_frame:
            last_link = resolve_frame_name("flange_frame", flange_frame, self.links, prefix)
        else:
            last_link = self._find_last_link(prefix)
        joints = [joint for joint in self.find_path(last_link) if joint.type != "fixed"]
        for joint in joints:
            if joint.type not in _ROTARY_TYPES or joint.mimic:
                joint_type = "mimic" if joint.mimic else joint.type
                raise UserError(
                    f"{joint.name!r} is a {joint_type} joint between {self.root!r} and "
                    f"{last_link!r}. An arm's joints must be revolute, continuous or fixed."
                )
        if not 2 <= len(joints) <= MAX_JOINTS:
            raise UserError(
                f"There are {len(joints)} movable joints between {self.root!r} and {last_link!r}, "
                f"and an arm needs from 2 to {MAX_JOINTS}. Name its flange in the rig's "
                "flange_frame."
            )
        return joints

    def _find_last_link(self, prefix: str) -> str:
        link = self.root
        while True:
            joints = self._find_next_joints(link)
            selected = [joint for joint in joints if self._leads_to_prefix(joint, prefix)] or joints
            arms = [joint for joint in selected if self._measure_depth(joint) >= _MIN_ARM_DEPTH]
            if len(arms) > 1:
                raise UserError(
                    f"Several arms begin at {', '.join(joint.name for joint in arms)}. Select one "
                    "with the rig's joint_prefix or flange_frame."
                )
            candidates = arms or [
                joint
                for joint in selected
                if joint.type in _ROTARY_TYPES and not self._is_finger(joint)
            ]
            if len(candidates) > 1:
                raise UserError(
                    f"The chain branches into {', '.join(joint.name for joint in candidates)}. "
                    "Name the arm's flange in the rig's flange_frame."
                )
            if not candidates:
                self._refuse_truncated_chain(selected)
                return link
            link = candidates[0].child

    def _refuse_truncated_chain(self, next_joints: list[yourdfpy.Joint]) -> None:
        """Only fingers may follow the arm, and not a linear axis or the rest of a wrist."""
        for joint in next_joints:
            is_paired = len(next_joints) > 1
            has_successor = not all(map(self._is_finger, self._find_next_joints(joint.child)))
            if has_successor or not (self._is_finger(joint) or is_paired):
                raise UserError(
                    f"{joint.name!r} is a {'mimic' if joint.mimic else joint.type} joint, which an "
                    "arm cannot have. If it is a gripper's, name the flange in the rig's "
                    "flange_frame."
                )

    def _is_finger(self, joint: yourdfpy.Joint) -> bool:
        siblings = self._child_joints[joint.parent]
        return bool(
            joint.mimic
            or any(other.mimic and other.mimic.joint == joint.name for other in siblings)
            or _GRIPPER_JOINT.search(joint.name)
            or _FINGER_LINK.search(joint.child)
        )

    def _find_next_joints(self, link: str) -> list[yourdfpy.Joint]:
        return [
            joint
            for name in self.find_attached_links(link)
            for joint in self._child_joints[name]
            if joint.type != "fixed"
        ]

    def _measure_depth(self, joint: yourdfpy.Joint) -> int:
        depth, level = 0, [joint]
        while level:
            depth += 1
            level = [child for parent in level for child in self._find_next_joints(parent.child)]
        return depth

    def _leads_to_prefix(self, joint: yourdfpy.Joint, prefix: str) -> bool:
        joints = [joint]
        for parent in joints:
            joints += self._find_next_joints(parent.child)
        return any(other.name.startswith(prefix) for other in joints)
