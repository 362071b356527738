"""Derives an arm's description from its URDF. The result refers to no file."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import yourdfpy

from maskgcrl.core.arrays import Floats
from maskgcrl.core.errors import UserError
from maskgcrl.core.poses import Pose, into_frame, rotate_z_onto
from maskgcrl.core.rig import ArmSelection
from maskgcrl.core.robot.capsule_fit import fit_capsules
from maskgcrl.core.robot.default_rig import create_default_rig
from maskgcrl.core.robot.gripper import DEFAULT_GRIPPERS
from maskgcrl.core.robot.manufacturers import (
    find_shipped_arm,
    identify_model,
    merge_shipped_values,
)
from maskgcrl.core.robot.named_frames import NamedFrames
from maskgcrl.core.robot.touching import find_touching_capsules
from maskgcrl.core.robot.urdf_file import read_urdf
from maskgcrl.core.robot.urdf_frames import find_named_frames
from maskgcrl.core.robot.urdf_geometry import load_triangles
from maskgcrl.core.robot.urdf_joints import convert_joint
from maskgcrl.core.robot.urdf_tree import UrdfTree, get_origin
from maskgcrl.core.robots import Arm, Capsule

_DEFAULT_LINK_MASS_KG = 1.0
_MAX_EMPTY_LINK_M = 0.05
"""A link without geometry is accepted up to this length, as between the axes of a wrist."""
_MAX_SPIGOT_M = 0.015
"""A last link that extends further past its own frame does not end at that frame."""
_GENERIC_GRIPPER = {"palm_size_m": (0.06, 0.11, 0.07), "opening_m": 0.085, "force_n": 100}


def load_urdf_arm(path: Path, selection: ArmSelection | None) -> Arm:
    """The arm in its default frames, with a simulator rig."""
    selection = ArmSelection.pick(dict(selection or {}))
    try:
        return _derive_arm(path.absolute(), path.stat().st_mtime_ns, selection)
    except OSError as error:
        raise UserError(f"Cannot read {error.filename}: {error.strerror}.") from None
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


@lru_cache(maxsize=8)
def _derive_arm(path: Path, modified_ns: int, selection: ArmSelection) -> Arm:
    """`modified_ns` only invalidates the cache."""
    robot = read_urdf(path)
    tree = UrdfTree(robot)
    joints = tree.find_arm_joints(selection.flange_frame, selection.joint_prefix or "")
    driver, model = identify_model(robot, joints)
    frames = find_named_frames(tree, joints, driver, selection)
    root_pose = np.linalg.inv(frames.base[frames.default_base].matrix())
    base_frames = {name: pose.transform(root_pose) for name, pose in frames.base.items()}
    frames = frames.model_copy(update={"base": base_frames})
    values, triangles = _convert_chain(tree, joints, frames, path)
    flange = frames.flange[frames.default_flange]
    face_m = into_frame(flange.matrix(), triangles[-1])[..., 2].max(initial=0)
    if face_m > _MAX_SPIGOT_M and np.allclose(flange.xyz_m, 0) and not driver:
        frames = frames.model_copy(update={"mounting_face_m": round(float(face_m), 4)})
    # `Arm` requires a rig, and `create_default_rig` requires an `Arm`.
    provisional_rig = {
        "home_rad": [np.mean(joint["range_rad"]) for joint in values["joints"]],
        "workspace": {"low_m": (-1, -1, -1), "high_m": (1, 1, 1)},
        "table_height_m": 0,
        "tool_offset_m": (0, 0, 0),
        "payload": {"mass_kg": 0},
        "camera": Pose(xyz_m=(0, 0, 0)),
    }
    arm = Arm.parse(
        values
        | {
            "kind": "arm",
            "name": model or robot.name,
            "driver": driver,
            "flange": flange,
            "frames": frames,
            "gripper": DEFAULT_GRIPPERS.get(driver or "", _GENERIC_GRIPPER),
            "rig": provisional_rig,
        }
    )
    if shipped := find_shipped_arm(arm, model):
        arm = merge_shipped_values(arm, shipped)
    # `Arm` has rotated each link's frame so that its axis is z.
    rotations = [np.eye(3), *(rotate_z_onto(joint.axis)[:3, :3] for joint in joints)]
    triangles = [points @ rotation for points, rotation in zip(triangles, rotations, strict=True)]
    arm = arm.model_copy(update={"touching_capsules": find_touching_capsules(arm, triangles)})
    if shipped and all(
        joint.range_rad[0] < angle < joint.range_rad[1]
        for joint, angle in zip(arm.joints, shipped.home, strict=True)
    ):
        return arm.model_copy(update={"rig": shipped.rig})
    return arm.model_copy(update={"rig": create_default_rig(arm)})


def _convert_chain(
    tree: UrdfTree, joints: list[yourdfpy.Joint], frames: NamedFrames, path: Path
) -> tuple[dict[str, Any], list[Floats]]:
    """The `joints` and `capsules` of an `Arm`, and each link's triangles in its URDF frame."""
    # Other links on the base are fixtures of the cell, such as a table.
    poses = {joints[0].parent: frames.base[joints[0].parent].matrix()}
    triangles = [load_triangles(tree, poses, path)]
    capsules = _fit_link(0, triangles[0])
    converted_joints = []
    for index, joint in enumerate(joints, start=1):
        origin = poses[joint.parent] @ get_origin(joint)
        next_joint = joints[index] if index < len(joints) else None
        poses = tree.find_attached_links(joint.child, next_joint.name if next_joint else None)
        tool_poses = {} if next_joint else _find_tool_links(tree, poses, frames.default_flange)
        link_poses = {name: pose for name, pose in poses.items() if name not in tool_poses}
        triangles.append(load_triangles(tree, link_poses, path))
        if not len(triangles[-1]) and next_joint:
            _check_empty_link(joint.child, poses[next_joint.parent] @ get_origin(next_joint))
        capsules += _fit_link(index, triangles[-1]) or [
            Capsule(link=index, start_m=(0, 0, 0), end_m=(0, 0, 0), radius_m=0.01)
        ]
        capsules += _fit_link(index, load_triangles(tree, tool_poses, path), simulated=False)
        inertials = [tree.links[name].inertial for name in link_poses]
        mass_kg = sum(inertial.mass or 0 for inertial in inertials if inertial)
        converted_joints.append(convert_joint(joint, origin, mass_kg or _DEFAULT_LINK_MASS_KG))
    return {"joints": converted_joints, "capsules": capsules}, triangles


def _find_tool_links(tree: UrdfTree, poses: dict[str, Floats], flange: str) -> dict[str, Floats]:
    """The links of `poses`, which are fixed to the last link, that are not part of the arm."""
    last_link = next(iter(poses))
    flange_link = flange if flange in tree.links else last_link
    arm_links = {last_link, *(joint.child for joint in tree.find_path(flange_link))}
    return {name: pose for name, pose in poses.items() if name not in arm_links}


def _check_empty_link(name: str, next_origin: Floats) -> None:
    if (length_m := np.linalg.norm(next_origin[:3, 3])) > _MAX_EMPTY_LINK_M:
        raise UserError(
            f"Link {name!r} is {length_m:.2f} m long and has no <collision> or <visual> geometry, "
            "which the safety filter needs. Add a <collision> with a mesh or a cylinder."
        )


def _fit_link(link: int, triangles: Floats, simulated: bool = True) -> list[Capsule]:
    if not len(triangles):
        return []
    return [
        Capsule(
            link=link,
            start_m=tuple(capsule.start_m),
            end_m=tuple(capsule.end_m),
            radius_m=capsule.radius_m,
            rgb=(0.8, 0.8, 0.82),
            simulated=simulated,
        )
        for capsule in fit_capsules(triangles)
    ]
