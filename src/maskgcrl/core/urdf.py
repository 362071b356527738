"""A robot's description as URDF, and its frames, for RViz and TF."""

from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from maskgcrl.core.arrays import Floats
from maskgcrl.core.clearance import hull
from maskgcrl.core.poses import Pose, translation
from maskgcrl.core.robots import Arm, Base, Joint

BASE_FRAME = "base_link"
FLANGE_FRAME = "flange"
CAMERA_FRAME = "camera_optical_frame"


@dataclass(frozen=True)
class Link:
    parent: str
    name: str
    origin: Floats
    joint: Joint | None = None
    """The hinge about the link's z, if it moves."""


def links(robot: Arm | Base) -> list[Link]:
    """Every frame but `BASE_FRAME`, with the moving ones first and in the joints' order."""
    if isinstance(robot, Base):
        return [Link(BASE_FRAME, CAMERA_FRAME, robot.camera.matrix())]
    base, flange, frames = get_base_frame(robot), get_flange_frame(robot), robot.frames
    names = [base, *(f"link{i + 1}" for i in range(len(robot.joints)))]
    result = [
        *(Link(names[i], names[i + 1], j.origin(), j) for i, j in enumerate(robot.joints)),
        Link(names[-1], flange, robot.flange.matrix()),
        Link(flange, "tool", translation(robot.rig.tool_offset_m)),
        Link(flange, CAMERA_FRAME, robot.rig.camera.matrix()),
    ]
    if frames and base != BASE_FRAME:
        result.append(Link(BASE_FRAME, base, np.linalg.inv(frames.base[BASE_FRAME].matrix())))
    if frames and flange != FLANGE_FRAME:
        result.append(Link(names[-1], FLANGE_FRAME, frames.flange[FLANGE_FRAME].matrix()))
    return result


def get_base_frame(robot: Arm | Base) -> str:
    """The TF name of the frame that positions are in. On a UR it is `base`, not `base_link`."""
    if isinstance(robot, Base) or robot.frames is None:
        return BASE_FRAME
    return _select_frame_name(BASE_FRAME, robot.frames.default_base, robot.frames.base, np.eye(4))


def get_flange_frame(arm: Arm) -> str:
    """The TF name of the arm's flange frame. On a UR it is `tool0`, not `flange`."""
    if arm.frames is None:
        return FLANGE_FRAME
    default_name, poses = arm.frames.default_flange, arm.frames.flange
    return _select_frame_name(FLANGE_FRAME, default_name, poses, arm.flange.matrix())


def _select_frame_name(
    standard_name: str, default_name: str, poses: dict[str, Pose], frame: Floats
) -> str:
    """`standard_name`, unless the manufacturer gives that name to a frame other than `frame`."""
    matches = [name for name, pose in poses.items() if np.allclose(pose.matrix(), frame)]
    if standard_name not in poses or standard_name in matches:
        return standard_name
    return default_name if default_name in matches else f"rig_{standard_name}"


def urdf(robot: Arm | Base) -> str:
    """An arm is drawn as the hull that the safety filter guards."""
    root = Element("robot", name=robot.name)
    names = dict.fromkeys([get_base_frame(robot), *(x.name for x in links(robot)), BASE_FRAME])
    elements = [SubElement(root, "link", name=name) for name in names]
    for link in links(robot):
        name, kind = (
            (link.joint.name, "revolute") if link.joint else (f"{link.name}_joint", "fixed")
        )
        joint = SubElement(root, "joint", name=name, type=kind)
        SubElement(joint, "parent", link=link.parent)
        SubElement(joint, "child", link=link.name)
        _origin(joint, Pose.of(link.origin))
        if hinge := link.joint:
            SubElement(joint, "axis", xyz="0 0 1")
            values = *hinge.range_rad, hinge.torque_nm, hinge.speed_rad_s
            keys = "lower", "upper", "effort", "velocity"
            SubElement(joint, "limit", dict(zip(keys, map(str, values), strict=True)))
    if isinstance(robot, Base):
        _visual(
            elements[0], Pose(xyz_m=(0, 0, 0.05)), "cylinder", radius=robot.radius_m, length=0.07
        )
    else:
        for part in hull(robot).values():
            x, y, z = axis = np.subtract(part.end_m, part.start_m)
            turn = 0, np.arctan2(np.hypot(x, y), z), np.arctan2(y, x)
            middle = Pose(xyz_m=tuple(part.start_m + axis / 2), rpy_rad=turn)
            if length := float(np.linalg.norm(axis)):
                _visual(
                    elements[part.link], middle, "cylinder", radius=part.radius_m, length=length
                )
            for end in (part.start_m, part.end_m):
                _visual(elements[part.link], Pose(xyz_m=end), "sphere", radius=part.radius_m)
    return tostring(root, encoding="unicode")


def _origin(parent: Element, pose: Pose) -> None:
    xyz, rpy = (" ".join(f"{x:.9g}" for x in part) for part in (pose.xyz_m, pose.rpy_rad))
    SubElement(parent, "origin", xyz=xyz, rpy=rpy)


def _visual(link: Element, pose: Pose, shape: str, **sizes: float) -> None:
    visual = SubElement(link, "visual")
    _origin(visual, pose)
    SubElement(SubElement(visual, "geometry"), shape, {k: f"{x:.6g}" for k, x in sizes.items()})
    SubElement(SubElement(visual, "material", name="hull"), "color", rgba="0.85 0.85 0.85 1")
