"""Recognises a URDF's manufacturer and model, for what URDF cannot express."""

import re

import numpy as np
import yourdfpy

from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.robots import Arm, load_robot
from maskgcrl.core.schema import preset_names

_UR_JOINTS = ("shoulder_pan", "shoulder_lift", "elbow", "wrist_1", "wrist_2", "wrist_3")
_UR_MODEL = re.compile(r"(?<![a-z])ur\d+(?:e|long)?(?![a-z\d])")
_FRANKA_JOINT = re.compile(r"(?:^|[_/])(panda|fer|fr3)(?:v2)?_joint(\d)$")
_MATCH_TOLERANCE = 0.02
"""On each element of the flange's pose. A UR's factory calibration changes them by less."""


def identify_model(
    robot: yourdfpy.Robot, joints: list[yourdfpy.Joint]
) -> tuple[str | None, str | None]:
    """The hardware driver and the model's name, each None unless the URDF states it."""
    names = [joint.name for joint in joints]
    # franka_description can omit the joints' prefix, which is then only the robot's name.
    matches = [match for name in names if (match := _FRANKA_JOINT.search(f"{robot.name}_{name}"))]
    if len(names) == 7 and "".join(match[2] for match in matches) == "1234567":
        return "franka", "fr3" if matches[0][1] == "fr3" else "panda"
    suffixes = [f"{name}_joint" for name in _UR_JOINTS]
    if len(names) != len(suffixes) or not all(map(str.endswith, names, suffixes)):
        return None, None
    # Other manufacturers copy UR's joint names. Some UR models share meshes, so a mesh's path
    # tells the manufacturer but not the model.
    if model := _UR_MODEL.search(robot.name.lower()):
        return "ur", model[0]
    link = next(link for link in robot.links if link.name == joints[0].child)
    meshes = [x.geometry.mesh for x in link.collisions + link.visuals if x.geometry.mesh]
    return "ur" if any(_UR_MODEL.search(mesh.filename.lower()) for mesh in meshes) else None, None


def find_shipped_arm(arm: Arm, model: str | None) -> Arm | None:
    """The shipped arm with the driver and the kinematics of `arm`, and the name `model` if any."""
    poses = np.random.default_rng(0).uniform(-np.pi, np.pi, (8, len(arm.joints)))
    flanges = Kinematics(arm).flange(poses)
    for name in preset_names("robot"):
        if model not in (None, name):
            continue
        shipped = load_robot(name)
        if (
            isinstance(shipped, Arm)
            and (shipped.driver, len(shipped.joints)) == (arm.driver, len(arm.joints))
            and np.allclose(Kinematics(shipped).flange(poses), flanges, atol=_MATCH_TOLERANCE)
        ):
            return shipped
    return None


def merge_shipped_values(arm: Arm, shipped: Arm) -> Arm:
    """`arm` with the name, accelerations and gripper of `shipped`, and the narrower limits."""
    joints = []
    for joint, limit in zip(arm.joints, shipped.joints, strict=True):
        changes = {
            "range_rad": tuple(np.clip(joint.range_rad, *limit.range_rad).tolist()),
            "speed_rad_s": min(joint.speed_rad_s, limit.speed_rad_s),
            "acceleration_rad_s2": limit.acceleration_rad_s2,
        }
        joints.append(joint.model_copy(update=changes))
    return arm.model_copy(
        update={"name": shipped.name, "joints": tuple(joints), "gripper": shipped.gripper}
    )
