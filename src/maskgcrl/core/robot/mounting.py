"""Applies a rig's frames, joint prefix and gripper to an arm's description."""

from typing import Any

import numpy as np

from maskgcrl.core.errors import UserError
from maskgcrl.core.poses import Pose, transform_point
from maskgcrl.core.rig import Rig
from maskgcrl.core.robot.named_frames import resolve_frame_name
from maskgcrl.core.robots import Arm


def apply_rig(arm: Arm, rig: Rig, source: object) -> Arm:
    """The arm as `rig` sets it up. `source` names the rig in error messages."""
    try:
        arm = _select_frames(arm, rig)
    except UserError as error:
        raise UserError(f"{source}: {error}") from None
    joints = arm.joints
    if prefix := rig.joint_prefix:
        names = [name.removeprefix(arm.rig.joint_prefix or "") for name in arm.action_names]
        if not all(name.startswith(prefix) for name in names):
            names = [prefix + name for name in names]
        joints = tuple(
            joint.model_copy(update={"name": name})
            for joint, name in zip(joints, names, strict=True)
        )
    if "tool_offset_m" not in rig.model_fields_set:
        offset = transform_point(arm.compute_gripper_pose(), rig.tool_offset_m)
        rig = rig.model_copy(update={"tool_offset_m": offset})
    changes = {"joints": joints, "gripper": rig.gripper or arm.gripper, "rig": rig}
    return Arm.parse(dict(arm) | changes, source)


def _select_frames(arm: Arm, rig: Rig) -> Arm:
    frames, prefix = arm.frames, rig.joint_prefix or ""
    if frames is None:
        if rig.base_frame or rig.flange_frame:
            raise UserError(
                f"base_frame and flange_frame select named frames, and the description of "
                f"{arm.name} has none. Remove the keys, or give a URDF or a shipped arm as robot."
            )
        return arm
    base_name = resolve_frame_name(
        "base_frame", rig.base_frame or frames.default_base, frames.base, prefix
    )
    flange_name = resolve_frame_name(
        "flange_frame", rig.flange_frame or frames.default_flange, frames.flange, prefix
    )
    changes: dict[str, Any] = {"flange": frames.flange[flange_name]}
    transform = np.linalg.inv(frames.base[base_name].matrix())
    if not np.allclose(transform, np.eye(4), atol=1e-12):
        first_joint, *other_joints = arm.joints
        first_origin = Pose.of(transform @ first_joint.origin())
        base_frames = {name: pose.transform(transform) for name, pose in frames.base.items()}
        changes |= {
            "joints": (first_joint.model_copy(update=dict(first_origin)), *other_joints),
            "capsules": tuple(
                capsule.transform(transform) if capsule.link == 0 else capsule
                for capsule in arm.capsules
            ),
            "frames": frames.model_copy(update={"base": base_frames}),
        }
    return arm.model_copy(update=changes)
