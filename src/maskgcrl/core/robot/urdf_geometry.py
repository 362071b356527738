"""The collision geometry of a URDF's links, as triangles."""

import os
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import trimesh
import yourdfpy

from maskgcrl.core.arrays import Floats
from maskgcrl.core.errors import UserError
from maskgcrl.core.robot.urdf_tree import UrdfTree, get_origin

MAX_MESH_BYTES = 64 << 20
MAX_LINK_SIZE_M = 5.0
_MIN_MESH_SIZE_M = 0.001
_MESH_SUFFIXES = (".stl", ".obj", ".dae", ".ply", ".glb")
_CYLINDER_SECTIONS = 24
_ICOSPHERE_INRADIUS = 0.982


def load_triangles(tree: UrdfTree, link_poses: Mapping[str, Floats], urdf_path: Path) -> Floats:
    """The geometry of the links in `link_poses`, in their common frame: (triangles, 3, 3)."""
    triangles = [np.zeros((0, 3, 3))]
    for name, pose in link_poses.items():
        link = tree.links[name]
        for element in link.collisions or link.visuals:
            try:
                shape = _triangulate(element.geometry, urdf_path)
            except UserError as error:
                raise UserError(f"Link {name!r}: {error}") from None
            transform = pose @ get_origin(element)
            triangles.append(shape @ transform[:3, :3].T + transform[:3, 3])
            if (size_m := np.abs(triangles[-1]).max()) > MAX_LINK_SIZE_M:
                raise UserError(
                    f"The geometry of link {name!r} extends {size_m:.0f} m, and the limit is "
                    f"{MAX_LINK_SIZE_M:g} m. URDF lengths are in metres: a mesh in millimetres "
                    'needs scale="0.001 0.001 0.001".'
                )
    return np.concatenate(triangles)


def _triangulate(geometry: yourdfpy.Geometry, urdf_path: Path) -> Floats:
    """Round shapes become polyhedra that contain them."""
    if geometry.mesh:
        path = _find_mesh_file(geometry.mesh.filename, urdf_path)
        scale = 1.0 if geometry.mesh.scale is None else geometry.mesh.scale
        triangles: Floats = _read_mesh(path) * scale
        if (size_m := np.ptp(triangles, axis=(0, 1)).max()) < _MIN_MESH_SIZE_M:
            raise UserError(f"{path} measures {size_m:.2g} m at scale {scale}. Check the scale.")
        return triangles
    if geometry.box:
        mesh = trimesh.creation.box(geometry.box.size)
    elif geometry.cylinder:
        radius_m = geometry.cylinder.radius / np.cos(np.pi / _CYLINDER_SECTIONS)
        mesh = trimesh.creation.cylinder(radius_m, geometry.cylinder.length, _CYLINDER_SECTIONS)
    else:
        mesh = trimesh.creation.icosphere(2, geometry.sphere.radius / _ICOSPHERE_INRADIUS)
    return np.asarray(mesh.triangles)


def _find_mesh_file(uri: str, urdf_path: Path) -> Path:
    scheme, separator, location = uri.strip().rpartition("://")
    if separator and scheme not in ("package", "file"):
        raise UserError(f"The mesh {uri} must be a package://, file:// or relative path.")
    candidates, advice, package_path = [], "", location
    if scheme != "package":
        candidates = [urdf_path.parent / location, urdf_path.parent / unquote(location)]
        # xacro expands $(find PACKAGE) to PREFIX/share/PACKAGE, which may be another computer's.
        package_path = location.rpartition("/share/")[2] if "/share/" in location else ""
    if package_path:
        package, _, relative_path = package_path.partition("/")
        candidates += [x / relative_path for x in _list_package_directories(package, urdf_path)]
        advice = f" Source the workspace that has {package}, or put {package} beside the URDF."
    for candidate in candidates:
        if os.path.isfile(candidate):  # noqa: PTH113 (Path.is_file raises PermissionError)
            return candidate
    raise UserError(f"Cannot find the mesh {uri}.{advice}")


def _list_package_directories(package: str, urdf_path: Path) -> list[Path]:
    """Where `package` may be: around the URDF, installed, or under another directory name."""
    ancestors = [*urdf_path.parents, *urdf_path.resolve().parents]
    prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
    return [
        *(ancestor / package for ancestor in ancestors),
        *(Path(prefix, "share", package) for prefix in prefixes),
        *urdf_path.parents[:3],
    ]


def _read_mesh(path: Path) -> Floats:
    if path.suffix.lower() not in _MESH_SUFFIXES:
        raise UserError(f"The mesh {path} must be one of {', '.join(_MESH_SUFFIXES)}.")
    if path.stat().st_size > MAX_MESH_BYTES:
        raise UserError(f"{path} is larger than the limit of {MAX_MESH_BYTES >> 20} MiB.")
    try:
        scene = trimesh.load_scene(path, process=False, skip_materials=True)
        if scene.units:
            scene = scene.convert_units("meters")
        triangles = np.asarray(scene.to_mesh().triangles)
    # Each of trimesh's parsers raises its own exception types for a damaged file.
    except Exception as error:
        raise UserError(f"The mesh {path} is damaged or unreadable: {error!r:.200}") from None
    if not (triangles.size and np.isfinite(triangles).all()):
        raise UserError(f"The mesh {path} is damaged: it holds no valid triangles.")
    return triangles
