"""The large images that a model needs, drawn on a thread so that the simulated robot runs on."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

import mujoco
import numpy as np

from maskgcrl.core.arrays import Image
from maskgcrl.core.errors import UserError
from maskgcrl.sim.opengl import GlCamera, enlarged
from maskgcrl.sim.raycast import RayCamera, View
from maskgcrl.sim.scene import Scene


class LargeCamera:
    def __init__(self, scene: Scene, warn: Callable[[str], object]) -> None:
        self._scene, self.pinhole = scene, enlarged(scene.task.camera)
        self._thread, self._still = ThreadPoolExecutor(1, "camera"), mujoco.MjData(scene.model)
        self._job: Future[None] = self._thread.submit(self._open, warn)
        self.finish()

    def _open(self, warn: Callable[[str], object]) -> None:
        self._camera: GlCamera | RayCamera
        try:
            self._camera = GlCamera(self._scene.model, self.pinhole)
        except UserError as error:
            warn(f"{error} Until then images have no textures or shadows.")
            self._camera = RayCamera(self._scene.model, self.pinhole)

    @property
    def is_busy(self) -> bool:
        return not self._job.done()

    def finish(self) -> None:
        self._job.result()

    def redecorate(self, rng: np.random.Generator) -> None:
        if isinstance(self._camera, GlCamera):
            self._thread.submit(self._camera.redecorate, rng).result()

    def take(self, deliver: Callable[[Image], None]) -> None:
        """Start on a picture of the scene as it is now."""
        self.finish()
        live, model = self._scene.camera_view, self._scene.model
        mujoco.mj_copyData(self._still, model, live.data)
        view = View(model, self._still, live.position.copy(), live.rotation.copy())
        self._job = self._thread.submit(lambda: deliver(self._camera.image(view)))
