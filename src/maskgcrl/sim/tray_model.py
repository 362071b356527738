"""A tray scene as a MuJoCo model, and its views from above."""

from functools import cache
from pathlib import Path

import cv2
import mujoco
import numpy as np

from maskgcrl.core.arrays import Floats, Image, Vector3
from maskgcrl.core.camera import Pinhole
from maskgcrl.core.poses import rotation, translation
from maskgcrl.core.tray import HALF_TRAY_M, KINDS, ZONE_M, TrayScene
from maskgcrl.sim.building import NO_CONTACT, add_geom, placed
from maskgcrl.sim.raycast import RayCamera, View

_MESH_FOLDER = "meshes"
_HEIGHT_M, _FOVY_DEG = 2.0, 26.0
_DOWN = rotation(0, np.pi)[:3, :3]


@cache
def _stl_files() -> dict[str, bytes]:
    from maskgcrl.sim.tableware import mesh

    return {
        f"{name}.stl": mesh(name, kind.size_m).export(file_type="stl")  # type: ignore[misc]
        for name, kind in KINDS.items()
    }


class TrayModel:
    def __init__(self, scene: TrayScene, height_px: int = 480) -> None:
        self._scene, self._spec = scene, _spec(scene)
        self._model = self._spec.compile()
        data = mujoco.MjData(self._model)
        mujoco.mj_kinematics(self._model, data)
        self._camera = RayCamera(self._model, Pinhole(height_px, height_px * 4 // 3, _FOVY_DEG))
        self._view = View(self._model, data, np.array([0, 0, _HEIGHT_M]), _DOWN)

    def xml(self) -> str:
        self._spec.meshdir = f"../{_MESH_FOLDER}"
        return str(self._spec.to_xml())

    def pixel(self, xy_m: Floats) -> tuple[int, int]:
        """The column and row that show this point of the tray."""
        pinhole = self._camera.pinhole
        x, y = xy_m * pinhole.focal_px / _HEIGHT_M
        return int(pinhole.width / 2 + x), int(pinhole.height / 2 - y)

    def top_view(self) -> Image:
        return self._camera.image(self._view)

    def views(self) -> tuple[Image, Image]:
        """The top view, and the same with each object's box and name, and the zones' names."""
        plain = self.top_view()
        labelled = plain.copy()
        for piece in self._scene.objects:
            body = self._model.body(piece.name).id
            x, y, width, height = cv2.boundingRect(self._camera.silhouette_in_image(body))
            cv2.rectangle(labelled, (x, y), (x + width - 1, y + height - 1), (0, 0, 0))
            _label(labelled, piece.name, x, max(y - 4, 10))
        for zone in self._scene.zones:
            x, y = self.pixel(np.array(zone.xy_m))
            _label(labelled, zone.name, x - 20, y + 4)
        return plain, labelled


def _label(image: Image, text: str, x: int, y: int) -> None:
    font = cv2.FONT_HERSHEY_SIMPLEX
    cv2.putText(image, text, (x, y), font, 0.45, (0, 0, 0), 1, cv2.LINE_AA)


def _spec(scene: TrayScene) -> mujoco.MjSpec:
    spec = mujoco.MjSpec()
    spec.modelname, spec.assets, world = "tray", _stl_files(), spec.worldbody
    world.add_light(pos=[0, 0, _HEIGHT_M])
    world.add_camera(name="top", pos=[0, 0, _HEIGHT_M], fovy=_FOVY_DEG, resolution=[640, 480])
    add_geom(world, "box", [1, 1, 0.01], (0.45, 0.36, 0.27), name="table", pos=[0, 0, -0.03])
    add_geom(world, "box", [*HALF_TRAY_M, 0.01], (0.86, 0.86, 0.84), name="tray", pos=[0, 0, -0.01])
    for zone in scene.zones:
        add_zone(world, zone.name, (*zone.xy_m, 0), ZONE_M, zone.rgb)
    for piece in scene.objects:
        pose = translation((*piece.xy_m, 0)) @ rotation(2, piece.yaw_rad)
        body = world.add_body(name=piece.name, **placed(pose))
        body.add_freejoint()
        spec.add_mesh(name=piece.name, file=f"{piece.name}.stl")
        add_geom(body, "mesh", [], piece.rgb, meshname=piece.name)
    return spec


def export_meshes(folder: Path) -> None:
    (folder / _MESH_FOLDER).mkdir(parents=True)
    for name, content in _stl_files().items():
        (folder / _MESH_FOLDER / name).write_bytes(content)


def export_scene(scene: TrayScene, stem: Path) -> None:
    """Four files whose names begin so, in a folder within that of `export_meshes`."""
    model = TrayModel(scene)
    Path(f"{stem}.xml").write_text(model.xml())
    for ending, image in zip(("", "-labelled"), model.views(), strict=True):
        png = cv2.imencode(".png", cv2.cvtColor(image, cv2.COLOR_RGB2BGR))[1]
        Path(f"{stem}{ending}.png").write_bytes(png.tobytes())
    Path(f"{stem}.json").write_text(scene.model_dump_json(indent=2) + "\n")


def add_zone(
    world: mujoco.MjsBody, name: str, centre_m: Vector3, side_m: float, rgb: Vector3
) -> None:
    """A pale square, against which an object of the zone's own colour shows."""
    red, green, blue = (0.62 + 0.38 * share for share in rgb)
    size = [side_m / 2, side_m / 2, 0.0003]
    add_geom(
        world, "box", size, (red, green, blue), name=f"zone/{name}", pos=centre_m, **NO_CONTACT
    )
