"""The MuJoCo model of an arm, its gripper and its camera, from the arm's description."""

import math

import mujoco
import numpy as np

from maskgcrl.core.clearance import CAMERA_RADIUS_M, FINGERTIP_LENGTH_M, compute_finger_extension
from maskgcrl.core.poses import translation
from maskgcrl.core.robots import Arm, Capsule
from maskgcrl.sim.building import ROBOT_CONTACT, add_camera, add_geom, add_motor, placed

FINGERS = ("left_finger", "right_finger")
_DARK = (0.4, 0.4, 0.42)
_FINGER_HALF_THICKNESS_M = 0.006
_FINGER_BOXES_M = (0.008, 0.006), (0.0035, FINGERTIP_LENGTH_M)
"""Each box's half width, and its end on the finger's z: a taper inside the filter's hull."""
# The servo reaches full torque at this speed error, which gives a lag of 10 to 20 ms.
_FULL_TORQUE_RAD_S = 0.7


def add_arm(spec: mujoco.MjSpec, arm: Arm) -> None:
    """The joints and their motors come first in the model's order, then the two fingers."""
    links = [spec.worldbody.add_body(name="base")]
    for joint in arm.joints:
        # A real controller cancels gravity, and so do these links.
        link = links[-1].add_body(name=f"{joint.name}_link", gravcomp=1, **placed(joint.origin()))
        armature = max(joint.torque_nm / 200, 0.1)
        link.add_joint(name=joint.name, axis=[0, 0, 1], range=joint.range_rad, armature=armature)
        motor = add_motor(spec, joint.name, joint.torque_nm)
        motor.set_to_velocity(kv=joint.torque_nm / _FULL_TORQUE_RAD_S)
        links.append(link)
    masses = [1.0, *(joint.link_mass_kg for joint in arm.joints)]
    capsules = [part for part in arm.capsules if part.simulated]
    for part in capsules:
        siblings = sum(other.link == part.link for other in capsules)
        _add_capsule(links[part.link], part, mass_kg=masses[part.link] / siblings)
    flange = links[-1].add_body(name="flange", gravcomp=1, **placed(arm.flange.matrix()))
    flange.explicitinertial, flange.inertia = True, [0.002] * 3
    flange.mass, flange.ipos = max(arm.rig.payload.mass_kg, 0.01), arm.rig.payload.centre_m
    flange.add_site(name="tool", pos=arm.rig.tool_offset_m)
    lens = add_camera(flange, arm.rig.camera.matrix())
    # The housing ends behind the lens, inside the sphere that the safety filter guards.
    half = CAMERA_RADIUS_M * np.array([0.5, 0.5, 0.3])
    add_geom(lens, "box", half, _DARK, pos=[0, 0, -half[2] - 0.001], mass=0, **ROBOT_CONTACT)
    _add_gripper(spec, flange, arm)


def _add_capsule(body: mujoco.MjsBody, capsule: Capsule, mass_kg: float) -> None:
    options = {"mass": mass_kg, **ROBOT_CONTACT}
    # MuJoCo refuses a capsule of zero length.
    if math.dist(capsule.start_m, capsule.end_m) < 1e-6:
        add_geom(body, "sphere", [capsule.radius_m], capsule.rgb, pos=capsule.start_m, **options)
    else:
        ends = [*capsule.start_m, *capsule.end_m]
        add_geom(body, "capsule", [capsule.radius_m], capsule.rgb, fromto=ends, **options)


def _add_gripper(spec: mujoco.MjSpec, flange: mujoco.MjsBody, arm: Arm) -> None:
    gripper, hand = arm.gripper, arm.compute_gripper_orientation()
    half = np.array(gripper.palm_size_m) / 2
    palm = placed(arm.compute_gripper_pose() @ translation((0.0, 0.0, half[2])))
    add_geom(flange, "box", half, gripper.rgb, **palm, **ROBOT_CONTACT)
    for linkage in gripper.linkages:
        capsule = Capsule(link=len(arm.joints), rgb=gripper.rgb, **dict(linkage))
        _add_capsule(flange, capsule.transform(arm.compute_gripper_pose()), mass_kg=0)
    extension_m = compute_finger_extension(arm)
    tip = tuple(arm.rig.tool_offset_m + extension_m * hand[:3, 2])
    length = max(arm.compute_tool_distance() + extension_m - gripper.palm_size_m[2], 0.014)
    for name, side in zip(FINGERS, (1, -1), strict=True):
        finger = flange.add_body(name=name, gravcomp=1, **placed(translation(tip) @ hand))
        finger.add_joint(
            name=name,
            type=mujoco.mjtJoint.mjJNT_SLIDE,
            axis=[0, side, 0],
            range=[-0.002, gripper.opening_m / 2 + 0.002],
            armature=0.5,
        )
        for (half_width, past), start in zip(_FINGER_BOXES_M, (-length, 0), strict=True):
            add_geom(
                finger,
                "box",
                [half_width, _FINGER_HALF_THICKNESS_M, (past - start) / 2],
                _DARK,
                pos=[0, side * _FINGER_HALF_THICKNESS_M, (past + start) / 2],
                mass=0.01,
                # Rubber pads touch with a patch, which resists twisting too.
                condim=4,
                friction=[1.0, 0.01, 0.0001],
                **ROBOT_CONTACT,
            )
        add_motor(spec, name, gripper.force_n).set_to_position(kp=800, kv=60)
