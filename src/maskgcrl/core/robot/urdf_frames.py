"""Finds the base and flange frames of an arm in its URDF."""

import numpy as np
import yourdfpy

from maskgcrl.core.arrays import Floats
from maskgcrl.core.errors import UserError
from maskgcrl.core.poses import Pose, rotate_z_onto
from maskgcrl.core.rig import ArmSelection
from maskgcrl.core.robot.named_frames import NamedFrames, resolve_frame_name
from maskgcrl.core.robot.urdf_tree import UrdfTree, get_origin

# In order of preference: ROS-Industrial, Franka, UFACTORY, Kinova, KUKA, then common names.
_FLANGE_SUFFIXES = (
    *("tool0", "link8", "link_eef", "end_effector_link", "link_ee", "flange", "ee_link"),
    "end_effector",
)
_CONTROLLER_BASE_SUFFIXES = {"ur": "base", "franka": "link0"}
_PARALLEL_COSINE = 0.999


def find_named_frames(
    tree: UrdfTree, joints: list[yourdfpy.Joint], driver: str | None, selection: ArmSelection
) -> NamedFrames:
    """Base poses are in the root link's frame. `selection` only resolves an ambiguity."""
    prefix = selection.joint_prefix or ""
    base_poses = tree.find_attached_links(tree.root)
    flange_poses = tree.find_attached_links(joints[-1].child)
    base_name = _find_default_base(tree, joints[0], driver, selection.base_frame, prefix)
    flange_name = _find_default_flange(flange_poses, selection.flange_frame, prefix)
    direction = _find_outward_direction(tree, joints, flange_poses[flange_name])
    if direction[2] < _PARALLEL_COSINE:
        flange_poses[f"{flange_name}_z_out"] = flange_poses[flange_name] @ rotate_z_onto(direction)
        flange_name += "_z_out"
    return NamedFrames(
        base={name: Pose.of(pose) for name, pose in base_poses.items()},
        flange={name: Pose.of(pose) for name, pose in flange_poses.items()},
        default_base=base_name,
        default_flange=flange_name,
    )


def _has_suffix(name: str, suffix: str) -> bool:
    return name == suffix or name.endswith((f"_{suffix}", f"/{suffix}"))


def _find_default_base(
    tree: UrdfTree,
    first_joint: yourdfpy.Joint,
    driver: str | None,
    base_frame: str | None,
    prefix: str,
) -> str:
    poses = tree.find_attached_links(tree.root)
    ancestors = [tree.root, *(joint.child for joint in tree.find_path(first_joint.parent))]
    suffix = _CONTROLLER_BASE_SUFFIXES.get(driver or "", "base")
    # The search starts at the arm, so that a second arm's base is not taken.
    nearest = next(
        (
            names
            for ancestor in reversed(ancestors)
            if (names := [x for x in tree.find_attached_links(ancestor) if _has_suffix(x, suffix)])
        ),
        [],
    )
    if driver in _CONTROLLER_BASE_SUFFIXES and len(nearest) == 1:
        return nearest[0]
    if base_frame:
        return resolve_frame_name("base_frame", base_frame, poses, prefix)
    candidates = list(dict.fromkeys(ancestors + nearest))
    if not all(np.allclose(poses[name], np.eye(4), atol=1e-6) for name in candidates):
        raise UserError(
            f"The base frame is ambiguous: {', '.join(candidates)} do not coincide. Name the one "
            "that the rig is measured in as the rig's base_frame."
        )
    return str(first_joint.parent)


def _find_default_flange(poses: dict[str, Floats], flange_frame: str | None, prefix: str) -> str:
    for suffix in _FLANGE_SUFFIXES:
        names = [name for name in poses if _has_suffix(name, suffix)]
        if len(names) == 1:
            return names[0]
    if flange_frame:
        return resolve_frame_name("flange_frame", flange_frame, poses, prefix)
    if not all(np.allclose(pose, np.eye(4), atol=1e-6) for pose in poses.values()):
        raise UserError(
            f"The flange frame is ambiguous: {', '.join(poses)} do not coincide. Name the one "
            "that the gripper is mounted on as the rig's flange_frame."
        )
    return next(iter(poses))


def _find_outward_direction(tree: UrdfTree, joints: list[yourdfpy.Joint], flange: Floats) -> Floats:
    """The gripper's direction in `flange`: along the last axis and away from the wrist.

    It is the frame's own z if the last joint does not roll the flange.
    """
    previous, last = joints[-2:]
    axis = last.axis / np.linalg.norm(last.axis)
    last_origin = tree.find_attached_links(previous.child)[last.parent] @ get_origin(last)
    wrist_to_flange_m = flange[:3, 3] - np.linalg.inv(last_origin)[:3, 3]
    distance_m = float(wrist_to_flange_m @ axis)
    is_on_axis = np.linalg.norm(np.cross(flange[:3, 3], axis)) < 0.005
    if not is_on_axis or abs(distance_m) < 0.005:
        return np.array([0.0, 0.0, 1.0])
    direction: Floats = flange[:3, :3].T @ axis * np.sign(distance_m)
    return direction
