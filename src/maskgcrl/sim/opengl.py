"""The second camera: MuJoCo's OpenGL renderer, with a textured ground, a lamp and shadows."""

import atexit
import os
from ctypes.util import find_library
from functools import cache
from importlib import import_module
from typing import Any

import cv2
import mujoco
import numpy as np

from maskgcrl.core.arrays import Floats, Image
from maskgcrl.core.camera import Pinhole
from maskgcrl.core.errors import UserError
from maskgcrl.sim.building import GROUND
from maskgcrl.sim.raycast import HIDDEN_GROUP, SKY_RGB, View

HEIGHT = 450
_NEAR_M, _FAR_M = 0.005, 5.0


def enlarged(camera: Pinhole) -> Pinhole:
    """The same view with enough pixels for a detector: 450×800 for 90×160."""
    factor = -(-HEIGHT // camera.height)
    return Pinhole(factor * camera.height, factor * camera.width, camera.fovy_deg)


@cache
def gl_context() -> Any:
    """One for the process, with no window: EGL, or OSMesa if that is all or MUJOCO_GL says so."""
    backend = os.environ.get("MUJOCO_GL", "")
    if backend not in ("egl", "osmesa"):
        backend = "egl" if find_library("EGL") else "osmesa"
    try:
        context = import_module(f"mujoco.{backend}").GLContext(16, 16)
        context.make_current()
    except Exception as error:
        raise UserError(
            f"The simulator's OpenGL camera cannot start with {backend} ({error}). Run "
            "`sudo apt install libosmesa6`, and set MUJOCO_GL=osmesa."
        ) from None
    # Left to the interpreter's shutdown, it would be freed after PyOpenGL is gone.
    atexit.register(context.free)
    return context


class GlCamera:
    """Renders views of one model, from the thread that made it."""

    def __init__(self, model: mujoco.MjModel, pinhole: Pinhole) -> None:
        self.pinhole, self._model = pinhole, model
        gl_context().make_current()
        look = model.vis
        look.global_.offheight, look.global_.offwidth = pinhole.height, pinhole.width
        look.quality.shadowsize, look.quality.offsamples = 1024, 0
        look.quality.numslices, look.quality.numstacks, look.quality.numquads = 20, 10, 1
        look.headlight.ambient, look.headlight.diffuse = [0.35] * 3, [0.25] * 3
        look.headlight.specular = [0.05] * 3
        # Objects that wait far off would widen the extent, and so blur the shadows.
        model.stat.extent = 1.0
        self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._scene, self._options = mujoco.MjvScene(model, model.ngeom), mujoco.MjvOption()
        self._options.geomgroup[:] = np.arange(6) != HIDDEN_GROUP
        self._options.sitegroup[:] = 0
        self._scene.flags[mujoco.mjtRndFlag.mjRND_REFLECTION] = False
        self.redecorate(np.random.default_rng(0))

    def redecorate(self, rng: np.random.Generator) -> None:
        """Draw a new grain for the ground, and a new place and brightness for the lamp."""
        model, texture = self._model, self._model.texture(GROUND).id
        pixels = 255 * _grain(model.tex_width[texture], rng)[..., None] * rng.uniform(0.9, 1, 3)
        model.tex_data[model.tex_adr[texture] :][: pixels.size] = pixels.ravel()
        mujoco.mjr_uploadTexture(model, self._context, texture)
        lamp = model.light("lamp")
        lamp.pos = [*rng.uniform(-1, 1, 2), 2.2]
        lamp.dir = -lamp.pos / np.linalg.norm(lamp.pos)
        lamp.diffuse = [rng.uniform(0.45, 0.7)] * 3

    def image(self, view: View) -> Image:
        model, scene, size = self._model, self._scene, (self.pinhole.height, self.pinhole.width)
        mujoco.mj_camlight(model, view.data)
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(
            model, view.data, self._options, None, mujoco.MjvCamera(), everything, scene
        )
        top = _NEAR_M * self.pinhole.half_extent[1]
        for eye in scene.camera:
            eye.pos, eye.forward, eye.up = view.position, view.rotation[:, 2], -view.rotation[:, 1]
            eye.frustum_near, eye.frustum_far, eye.frustum_center = _NEAR_M, _FAR_M, 0.0
            eye.frustum_bottom, eye.frustum_top = -top, top
        headlight = scene.lights[0]
        headlight.pos, headlight.dir = view.position, view.rotation[:, 2]
        rgb, viewport = np.empty((*size, 3), np.uint8), mujoco.MjrRect(0, 0, *size[::-1])
        mujoco.mjr_render(viewport, scene, self._context)
        mujoco.mjr_readPixels(rgb, None, viewport, self._context)
        # Ambient light keeps every surface from black, so black is where nothing was drawn.
        sky = cv2.inRange(rgb, np.zeros(3), np.zeros(3))
        cv2.add(rgb, np.append(255 * np.array(SKY_RGB), 0), rgb, sky)
        return np.ascontiguousarray(rgb[::-1])


def _grain(side: int, rng: np.random.Generator) -> Floats:
    """Streaks as of wood, (side, side), from 0.6 to 1. Filtered by FFT, so that they tile."""
    down, across = np.fft.fftfreq(side)[:, None], np.fft.rfftfreq(side)
    stretch_down, stretch_across = rng.permutation([1.0, rng.uniform(4, 12)])
    frequency = np.hypot(stretch_down * down, stretch_across * across)
    noise = np.fft.irfft2(np.fft.rfft2(rng.normal(size=(side, side))) / (frequency + 0.03))
    grain: Floats = np.clip(0.85 + rng.uniform(0.03, 0.07) * noise / noise.std(), 0.6, 1)
    return grain
