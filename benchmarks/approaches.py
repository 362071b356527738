"""Wrist-camera episodes in the OpenGL look, with the truth: a wavering approach to one object."""

from collections.abc import Iterator, Sequence

import mujoco
import numpy as np

from maskgcrl.core.arrays import Floats, Image, Mask
from maskgcrl.core.safety import safety_filter
from maskgcrl.core.task import make_task
from maskgcrl.sim.opengl import GlCamera, enlarged
from maskgcrl.sim.raycast import RayCamera
from maskgcrl.sim.scenes import make_scenes

SPLITS = ("tuning", "test")
NEAREST_M = 0.05
"""From the tool point to the object's centre: half of what success needs."""
_STALL_STEPS = 10


class Approaches:
    """The splits share no object, layout, table or lamp."""

    def __init__(self, split: str, seed: int) -> None:
        self.task, self._stream = make_task({}), (seed, SPLITS.index(split))
        self.names: Sequence[str] = list(self.task.objects)[SPLITS.index(split) :: 2]
        (self._scene,) = make_scenes(self.task)
        pinhole = enlarged(self.task.camera)
        self._camera = GlCamera(self._scene.model, pinhole)
        self._rays = RayCamera(self._scene.model, pinhole)

    def start(self, episode: int) -> tuple[str, list[str]]:
        """The object that is approached, and those that are not in the scene."""
        self._rng = rng = np.random.default_rng((*self._stream, episode))
        target = self.names[episode % len(self.names)]
        self._scene.reset(target, self.names, rng)
        self._camera.redecorate(rng)
        absent = [name for name in self.names if self._position(name)[0] > 5]
        return target, absent

    def _position(self, name: str) -> Floats:
        return self._scene.data.body(f"object/{name}").xpos

    def image(self) -> Image:
        return self._camera.image(self._scene.camera_view)

    def silhouette(self) -> Mask:
        scene = self._scene
        body = scene.model.body(f"object/{scene.target}").id
        return self._rays.silhouette(scene.camera_view, body, scene.target_in_camera(), 0.11)

    def moves(self) -> Iterator[None]:
        """Yields at each control period. Half-way, the aim swings, so the object may leave."""
        scene, rng, period_s = self._scene, self._rng, self.task.settings.period
        guard, velocity = safety_filter(self.task.robot, 1.0, period_s), np.zeros((1, 7))
        pace, aims = rng.uniform(0.15, 0.4), rng.uniform(-1, 1, (2, 2)) * [[0.25], [0.6]]
        distances = [np.inf] * _STALL_STEPS
        for _ in range(self.task.settings.episode_steps):
            target = scene.target_in_camera()
            gap = target - self.task.robot.tool_in_camera()
            distances.append(distance := np.linalg.norm(gap))
            if not NEAREST_M < distance < distances[-1 - _STALL_STEPS] - 0.005:
                return
            turn = 2 * np.cross([*aims[int(distance < 0.25)], 1], target / np.linalg.norm(target))
            twist = np.array([pace * gap / distance, turn]) @ scene.camera_view.rotation.T
            jacobian = np.zeros((6, scene.model.nv))
            mujoco.mj_comPos(scene.model, scene.data)
            tool = scene.model.site("tool").id
            mujoco.mj_jacSite(scene.model, scene.data, jacobian[:3], jacobian[3:], tool)
            rows = jacobian[:, :7]
            wanted = rows.T @ np.linalg.solve(rows @ rows.T + 1e-3 * np.eye(6), twist.ravel())
            wanted += 0.2 * rng.normal(size=7)
            velocity = guard(wanted[None], velocity, scene.joints()[None])
            scene.step(velocity[0], period_s)
            yield
