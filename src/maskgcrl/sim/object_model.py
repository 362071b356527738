"""Objects as free MuJoCo bodies, from primitives or from a user's mesh file."""

from dataclasses import dataclass
from itertools import product
from pathlib import Path

import mujoco
import numpy as np

from maskgcrl.core.arrays import Array, Floats, Vector3
from maskgcrl.core.colors import RGB
from maskgcrl.core.errors import UserError
from maskgcrl.core.objects import Item
from maskgcrl.core.poses import rotation
from maskgcrl.sim.building import add_geom, placed

MAX_MESH_BYTES = 50 << 20
SIZE_RANGE_M = 0.01, 1.0
_CORNERS = np.array(list(product((-1, 1), repeat=3)))


@dataclass(frozen=True)
class Bounds:
    """An object's extent in its own frame."""

    centre_m: Floats
    """The middle of its bounding box: the point that success is measured to."""
    radius_m: float
    """A sphere of this radius about the centre holds all of it."""
    footprint_m: float
    """Half of its longer side on the table."""
    bottom_m: float

    def scaled(self, factor: float) -> "Bounds":
        return Bounds(*(factor * value for value in vars(self).values()))


def add_object(
    spec: mujoco.MjSpec, name: str, item: Item, position: Vector3, size: float = 1.0
) -> None:
    body = spec.worldbody.add_body(
        name=f"object/{name}", pos=position, sleep=mujoco.mjtSleepPolicy.mjSLEEP_INIT
    )
    body.add_freejoint()
    for shape in item.shapes:
        turn = _turn(shape.euler_deg)
        turn[:3, 3] = np.multiply(size, shape.pos)
        pose = {"fromto": np.multiply(size, shape.fromto)} if shape.fromto else placed(turn)
        mass = item.mass_kg / len(item.shapes)
        add_geom(body, shape.type, np.multiply(size, shape.size), shape.rgb, mass=mass, **pose)
    if item.mesh:
        vertices, faces = _read_mesh(item.mesh, item.scale, item.euler_deg)
        spec.add_mesh(
            name=name,
            uservert=size * vertices.ravel(),
            userface=faces.ravel(),
            inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_CONVEX,
            maxhullvert=64,
        )
        add_geom(body, "mesh", [], RGB[item.color], meshname=name, mass=item.mass_kg)


def _turn(euler_deg: Vector3) -> Floats:
    x, y, z = np.radians(euler_deg)
    return rotation(0, x) @ rotation(1, y) @ rotation(2, z)


def _read_mesh(path: Path, scale: float, euler_deg: Vector3) -> tuple[Floats, Array]:
    """Vertices in metres, centred over the origin and standing on z = 0, and triangles."""
    import trimesh

    if path.suffix.lower() not in (".stl", ".obj"):
        raise UserError(f"{path} is not an STL or OBJ file.")
    if not path.is_file():
        raise UserError(f"The mesh file {path} does not exist.")
    if path.stat().st_size > MAX_MESH_BYTES:
        raise UserError(f"{path} is larger than the limit of 50 MiB for a mesh. Decimate it.")
    try:
        mesh = trimesh.load_mesh(path, skip_materials=True)
    except Exception as error:
        raise UserError(f"Cannot read the mesh {path}: {error}") from None
    if not len(mesh.faces):
        raise UserError(f"{path} holds no triangles.")
    vertices = scale * mesh.vertices @ _turn(euler_deg)[:3, :3].T
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    if not SIZE_RANGE_M[0] <= (size := (high - low).max()) <= SIZE_RANGE_M[1]:
        raise UserError(
            f"{path} is {size:.3g} m long at scale {scale:g}, and objects must be "
            f"{SIZE_RANGE_M[0]} to {SIZE_RANGE_M[1]} m. For millimetres, set `scale: 0.001`."
        )
    if np.linalg.matrix_rank(vertices - vertices.mean(axis=0), tol=1e-6) < 3:
        raise UserError(f"{path} is flat, and an object needs a volume.")
    return vertices - [*(low[:2] + high[:2]) / 2, low[2]], np.asarray(mesh.faces)


def resize(model: mujoco.MjModel, body: int, factor: float) -> bool:
    """Scale a compiled object, keeping its mass. False for a mesh, which is left as it is."""
    geoms = slice(first := model.body_geomadr[body], first + model.body_geomnum[body])
    if (model.geom_dataid[geoms] >= 0).any():
        return False
    for lengths in (model.geom_size, model.geom_pos, model.geom_rbound, model.geom_aabb):
        lengths[geoms] *= factor
    model.bvh_aabb[model.body_bvhadr[body] :][: model.body_bvhnum[body]] *= factor
    model.body_ipos[body] *= factor
    return True


def measure(model: mujoco.MjModel, body: int) -> Bounds:
    points, hulls = [], []
    for geom in np.flatnonzero(model.geom_bodyid == body).tolist():
        turn = np.empty(9)
        mujoco.mju_quat2Mat(turn, model.geom_quat[geom])
        axes, origin = turn.reshape(3, 3), model.geom_pos[geom]
        points += list(origin + _extremes(model, geom, axes))
        middle, half = model.geom_aabb[geom].reshape(2, 3)
        hulls += list(origin + (middle + _CORNERS * half) @ axes.T)
    low, high = np.min(points, axis=0), np.max(points, axis=0)
    centre = (low + high) / 2
    radius = min(np.linalg.norm(hulls - centre, axis=1).max(), np.linalg.norm(high - centre))
    return Bounds(centre, float(radius), float((high - centre)[:2].max()), float(low[2]))


def _extremes(model: mujoco.MjModel, geom: int, axes: Floats) -> Floats:
    """Points whose bounding box is the rotated geom's, relative to the geom's origin."""
    size, kind, along = model.geom_size[geom], mujoco.mjtGeom, np.abs(axes[:, 2])
    match kind(model.geom_type[geom]):
        case kind.mjGEOM_MESH:
            mesh = model.geom_dataid[geom]
            vertices = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
            turned = vertices @ axes.T
            return np.array([turned.min(axis=0), turned.max(axis=0)])
        case kind.mjGEOM_BOX:
            half = np.abs(axes) @ size
        case kind.mjGEOM_ELLIPSOID:
            half = np.linalg.norm(axes * size, axis=1)
        case kind.mjGEOM_CYLINDER:
            half = size[1] * along + size[0] * np.sqrt(np.maximum(1 - along**2, 0))
        case _:
            half = size[1] * along + size[0]
    return np.array([-half, half])
