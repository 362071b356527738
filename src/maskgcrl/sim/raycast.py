"""A camera that casts rays: no OpenGL, and the same bits on every run."""

import math
from copy import copy
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import cv2
import mujoco
import numpy as np

from maskgcrl.core.arrays import Array, Floats, Image, Mask
from maskgcrl.core.camera import Pinhole
from maskgcrl.sim.building import NO_CONTACT
from maskgcrl.sim.coverage import find_covered_pixels
from maskgcrl.sim.tiles import Tiles

HIDDEN_GROUP = 5
_GROUPS = (np.arange(6) != HIDDEN_GROUP).astype(np.uint8)
_SHADES = 64
_LIGHT = np.array([-0.3, 0.2, 0.93]) / np.linalg.norm([-0.3, 0.2, 0.93]) * (_SHADES - 1) / 2
SKY_RGB = (0.56, 0.67, 0.8)
_FAR_M = 5.0
_get_tiles = lru_cache(2)(Tiles)


class View(NamedTuple):
    """A world, and the position and 3×3 rotation of an optical frame in it."""

    model: mujoco.MjModel
    data: mujoco.MjData
    position: Floats
    rotation: Floats

    def local(self, point: Floats) -> Floats:
        return (point - self.position) @ self.rotation


class _Backdrop:
    """The world body's planes and large boxes, copied into a model of their own.

    MuJoCo tests each ray against every body of a model, so rays cost a fifth as much in this one.
    """

    def __init__(self, model: mujoco.MjModel) -> None:
        is_flat = model.geom_type == int(mujoco.mjtGeom.mjGEOM_PLANE)
        is_flat |= (model.geom_type == int(mujoco.mjtGeom.mjGEOM_BOX)) & (model.geom_rbound > 0.5)
        self.geoms = np.flatnonzero(is_flat & (model.geom_bodyid == 0))
        spec = mujoco.MjSpec()
        for geom in self.geoms:
            geom_type = mujoco.mjtGeom(model.geom_type[geom])
            spec.worldbody.add_geom(type=geom_type, size=model.geom_size[geom], **NO_CONTACT)
        self._model = spec.compile()
        self._data = mujoco.MjData(self._model)

    def copy_view(self, view: View) -> View:
        """The same view of the backdrop alone, valid until the next call."""
        self._model.geom_group[:] = view.model.geom_group[self.geoms]
        self._data.geom_xpos[:] = view.data.geom_xpos[self.geoms]
        self._data.geom_xmat[:] = view.data.geom_xmat[self.geoms]
        return View(self._model, self._data, view.position, view.rotation)


class RayCamera:
    """Renders any view of models that share their geoms' shapes, colours and bodies.

    Most of an image is the sky and the backdrop, whose faces are uniform in colour, so a tile whose
    four corners agree takes their colour. Rays are cast in the full model only through the pixels
    that another geom's bounding box covers.
    """

    def __init__(self, model: mujoco.MjModel, pinhole: Pinhole) -> None:
        self.pinhole = pinhole
        self._tiles = _get_tiles(pinhole.height, pinhole.width)
        self._backdrop = _Backdrop(model)
        self._is_foreground = np.ones(model.ngeom, bool)
        self._is_foreground[self._backdrop.geoms] = False
        # A miss is geom −1, which indexes the last row of these tables.
        self._geom_bodies = np.append(model.geom_bodyid, -1)
        brightness = np.linspace(0.35, 1.0, _SHADES)[:, None]
        palette = np.zeros((model.ngeom + 1, _SHADES, 4), np.uint8)
        palette[:-1, :, :3] = 255 * model.geom_rgba[:, None, :3] * brightness
        palette[-1, :, :3] = 255 * np.array(SKY_RGB)
        self._palette = palette.view(np.uint32).ravel()
        self._backdrop_palette = palette[[*self._backdrop.geoms, -1]].view(np.uint32).ravel()
        self._foreground_pixels = self._foreground_geoms = np.zeros(0, int)

    def with_fovy(self, model: mujoco.MjModel, fovy_deg: float) -> "RayCamera":
        """A camera of `model` that shares all of this one's tables, and so costs microseconds."""
        if fovy_deg == self.pinhole.fovy_deg:
            return self
        camera = copy(self)
        camera.pinhole = replace(self.pinhole, fovy_deg=fovy_deg)
        return camera

    def image(self, view: View) -> Image:
        points = self._tiles.pixel_points.reshape(-1, 3)
        backdrop_view, palette = self._backdrop.copy_view(view), self._backdrop_palette
        corner_colors, _ = self._shade_rays(backdrop_view, self._tiles.corner_points, palette)
        rgba, edge_pixels = self._tiles.fill_from_corners(corner_colors)
        rgba[edge_pixels], _ = self._shade_rays(backdrop_view, points.take(edge_pixels, 0), palette)

        pixels = self._foreground_pixels = self._find_foreground_pixels(view)
        rgba[pixels], self._foreground_geoms = self._shade_rays(
            view, points.take(pixels, 0), self._palette
        )
        channels = rgba.view(np.uint8).reshape(self.pinhole.height, self.pinhole.width, 4)
        image: Array = cv2.cvtColor(channels, cv2.COLOR_RGBA2RGB)
        return image

    def _find_foreground_pixels(self, view: View) -> Array:
        model, data = view.model, view.data
        (geoms,) = (self._is_foreground & (model.geom_group != HIDDEN_GROUP)).nonzero()
        axes = data.geom_xmat.take(geoms, 0).reshape(-1, 3, 3)
        boxes = model.geom_aabb.take(geoms, 0)
        lens_m = ((view.position - data.geom_xpos.take(geoms, 0))[:, None] @ axes)[:, 0]
        rotations = axes.swapaxes(1, 2) @ view.rotation
        return find_covered_pixels(self.pinhole, rotations, lens_m - boxes[:, :3], boxes[:, 3:])

    def silhouette_in_image(self, body: int) -> Mask:
        """The pixels of the last `image` that show `body`."""
        mask = np.zeros((self.pinhole.height, self.pinhole.width), np.uint8)
        mask.ravel()[self._foreground_pixels] = self._match_body(body, self._foreground_geoms)
        return mask

    def silhouette(self, view: View, body: int, centre_m: Floats, radius_m: float) -> Mask:
        """The same mask without an image: rays are cast only at the body's bounding sphere.

        `centre_m` is in the camera's frame.
        """
        x, y, z = centre_m.tolist()
        window = (
            self._project_span(y, z, radius_m, self.pinhole.height),
            self._project_span(x, z, radius_m, self.pinhole.width),
        )
        mask = np.zeros((self.pinhole.height, self.pinhole.width), np.uint8)
        points = self._tiles.pixel_points[window]
        geoms = self._cast_rays(view, points.reshape(-1, 3), None)
        mask[window] = self._match_body(body, geoms).reshape(points.shape[:2])
        return mask

    def _project_span(self, offset_m: float, depth_m: float, radius_m: float, size: int) -> slice:
        """The pixels that a sphere can cover, along an image axis of `size` pixels."""
        distance_m = math.hypot(offset_m, depth_m)
        if distance_m <= radius_m:
            return slice(0, size)
        bearing, half_angle = math.atan2(offset_m, depth_m), math.asin(radius_m / distance_m)
        low, high = (
            size / 2 + self.pinhole.focal_px * math.tan(min(max(angle, -1.57), 1.57))
            for angle in (bearing - half_angle, bearing + half_angle)
        )
        return slice(max(int(low), 0), max(int(high) + 1, 0))

    def _match_body(self, body: int, geoms: Array) -> Mask:
        mask: Mask = ((self._geom_bodies == body) * np.uint8(255)).take(geoms)
        return mask

    def _shade_rays(self, view: View, points: Floats, palette: Array) -> tuple[Array, Array]:
        """The RGBA, as one 32-bit word, and the geom of the ray through each of `points`."""
        normals = np.empty(points.shape)
        geoms = self._cast_rays(view, points, normals.ravel())
        shades = (normals @ _LIGHT + _SHADES / 2).astype(np.int32)
        return palette.take(geoms * _SHADES + shades), geoms

    def _cast_rays(self, view: View, points: Floats, normals: Floats | None) -> Array:
        """The geom that each ray hits. `points` (rays, 3) are those of `Tiles`."""
        count, pixel_size = len(points), 1 / self.pinhole.focal_px
        geoms = np.empty(count, np.int32)
        if count:
            to_world = view.rotation.T.copy()
            to_world[:2] *= pixel_size
            directions = (points @ to_world).ravel()
            mujoco.mj_multiRay(
                *(view.model, view.data, view.position, directions, _GROUPS, True, -1),
                *(geoms, np.empty(count), normals, count, _FAR_M),
            )
        return geoms
