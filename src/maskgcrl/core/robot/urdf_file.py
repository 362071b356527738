"""Reads a URDF file into yourdfpy's records, and refuses what that library would misread."""

import math
import re
import shlex
from collections import Counter
from io import BytesIO
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import yourdfpy

from maskgcrl.core.errors import UserError

MAX_URDF_BYTES = 4 << 20
MAX_LINKS = 500
_NUMBER_COUNTS = {
    "origin": {"xyz": 3, "rpy": 3},
    "axis": {"xyz": 3},
    "limit": {"lower": 1, "upper": 1, "velocity": 1, "effort": 1},
    "safety_controller": {"soft_lower_limit": 1, "soft_upper_limit": 1},
    "mass": {"value": 1},
    "box": {"size": 3},
    "cylinder": {"radius": 1, "length": 1},
    "sphere": {"radius": 1},
    "mesh": {"scale": 3},
}
_REQUIRED_ATTRIBUTES = {
    "link": ("name",),
    "joint": ("name", "type"),
    "parent": ("link",),
    "child": ("link",),
    "box": ("size",),
    "cylinder": ("radius", "length"),
    "sphere": ("radius",),
    "mesh": ("filename",),
}
_SHAPES = ("box", "cylinder", "sphere", "mesh")
_USED_CHILDREN = {
    "robot": ("link", "joint"),
    "link": ("inertial", "collision", "visual"),
    "joint": ("parent", "child", "origin", "axis", "limit", "safety_controller", "mimic"),
    "inertial": ("mass",),
    "collision": ("origin", "geometry"),
    "visual": ("origin", "geometry"),
}


def read_urdf(path: Path) -> yourdfpy.Robot:
    """The links and joints, which form one tree. No mesh is opened.

    A link keeps its visual geometry only if it has no collision geometry.
    """
    root = _parse_xml(path)
    _refuse_xacro(root, path)
    if root.tag != "robot":
        raise UserError(f"The root element is <{root.tag}>, and a URDF's is <robot>.")
    root.attrib.setdefault("name", path.stem)
    _remove_unused_elements(root)
    for element in root:
        _check_element(element)
    content = BytesIO(ElementTree.tostring(root))
    robot = yourdfpy.URDF.load(content, build_scene_graph=False, load_meshes=False).robot
    _check_tree(robot)
    return robot


def _parse_xml(path: Path) -> Element:
    # yourdfpy recovers from malformed XML by dropping elements, which would shorten the arm.
    try:
        if path.stat().st_size > MAX_URDF_BYTES:
            raise UserError(f"The file is larger than the limit of {MAX_URDF_BYTES >> 20} MiB.")
        return ElementTree.fromstring(path.read_bytes())
    except OSError as error:
        raise UserError(f"Cannot read the file: {error.strerror}.") from None
    except (ElementTree.ParseError, LookupError) as error:
        raise UserError(f"The file is not valid XML: {error}.") from None


def _refuse_xacro(root: Element, path: Path) -> None:
    has_macros = any("xacro" in element.tag for element in root.iter())
    has_substitutions = any(
        re.search(r"\$[{(]", value)
        for child in root.findall("link") + root.findall("joint")
        for element in child.iter()
        for value in element.attrib.values()
    )
    if not (has_macros or has_substitutions):
        return
    arguments = [f"{x.get('name')}:=VALUE" for x in root if x.tag.endswith("xacro}arg")]
    stem = path.name.removesuffix(".xacro").removesuffix(".urdf")
    output = f"{stem}.urdf" if path.suffix == ".xacro" else f"{stem}.expanded.urdf"
    hint = f"\nIts arguments include {' '.join(arguments[:4])}." if arguments else ""
    raise UserError(
        "The file is an unexpanded xacro. With its packages sourced, expand it, and give the "
        f"result as robot:\n  xacro {shlex.quote(str(path))} -o {shlex.quote(output)}{hint}"
    )


def _remove_unused_elements(element: Element) -> None:
    used_tags = set(_USED_CHILDREN[element.tag])
    if element.find("collision") is not None:
        used_tags.discard("visual")
    element[:] = [child for child in element if child.tag in used_tags]
    for child in element:
        if child.tag in _USED_CHILDREN:
            _remove_unused_elements(child)


def _check_element(owner: Element) -> None:
    """Check one <link> or <joint> with all of its descendants."""
    label = f"{owner.tag} {owner.get('name')!r}"
    for element in owner.iter():
        for attribute in _REQUIRED_ATTRIBUTES.get(element.tag, ()):
            if not element.get(attribute):
                raise UserError(f"In {label}, <{element.tag}> has no {attribute}.")
        for attribute, count in _NUMBER_COUNTS.get(element.tag, {}).items():
            text = element.get(attribute)
            if text is not None and not _is_float_list(text, count):
                raise UserError(
                    f'In {label}, <{element.tag} {attribute}="{text:.60}"> must hold {count} '
                    "finite number(s), with decimal points and separated by spaces."
                )
        if element.tag in ("collision", "visual"):
            shapes = [shape.tag for shape in element.findall("geometry/*")]
            if len(shapes) != 1 or shapes[0] not in _SHAPES:
                raise UserError(
                    f"In {label}, a <geometry> must hold one of {', '.join(_SHAPES)}, not {shapes}."
                )
    if owner.tag == "joint" and (owner.find("parent") is None or owner.find("child") is None):
        raise UserError(f"The {label} needs a <parent> and a <child>.")


def _is_float_list(text: str, count: int) -> bool:
    try:
        return [math.isfinite(float(word)) for word in text.split()] == [True] * count
    except ValueError:
        return False


def _check_tree(robot: yourdfpy.Robot) -> None:
    link_names = [link.name for link in robot.links]
    if not 0 < len(link_names) <= MAX_LINKS:
        raise UserError(f"The file has {len(link_names)} links; from 1 to {MAX_LINKS} are read.")
    for description, names in (
        ("links have the name", link_names),
        ("joints have the name", [joint.name for joint in robot.joints]),
        ("joints have the child", [joint.child for joint in robot.joints]),
    ):
        for name, count in Counter(names).items():
            if count > 1:
                raise UserError(f"{count} {description} {name!r}.")
    for joint in robot.joints:
        if missing := {joint.parent, joint.child}.difference(link_names):
            raise UserError(f"Joint {joint.name!r} names the undefined link {min(missing)!r}.")
    child_names = {joint.child for joint in robot.joints}
    roots = [name for name in link_names if name not in child_names]
    reachable = roots[:1]
    for name in reachable:
        reachable += [joint.child for joint in robot.joints if joint.parent == name]
    if unreachable := set(link_names).difference(reachable):
        raise UserError(
            f"The links must form one tree, but {min(unreachable)!r} is not connected to a "
            f"single root (links without a parent: {', '.join(roots) or 'none'})."
        )
