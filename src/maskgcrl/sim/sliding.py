"""A target that is slid over the table, as if with a stick."""

import numpy as np

from maskgcrl.sim.tabletop import Tabletop

_OUT_M, _SWEEP_M = 0.15, 0.2


class Slider:
    """Draws the target out of its row towards the arm, and then from side to side."""

    def __init__(self, scene: Tabletop, speed_m_s: float) -> None:
        joint = scene.data.joint(scene.model.body(f"object/{scene.target}").jntadr[0])
        self._pose, self._velocity, self._speed = joint.qpos, joint.qvel, speed_m_s
        self._start, self._travel_m = self._pose.copy(), 0.0
        ahead = self._start[:2] / np.linalg.norm(self._start[:2])
        side = np.array([-ahead[1], ahead[0]])
        self._axes = np.array(
            [-ahead, side * np.copysign(1, side @ scene.camera_view.position[:2])]
        )

    def advance(self, duration_s: float) -> None:
        self._travel_m += self._speed * duration_s
        out_m = min(self._travel_m, _OUT_M)
        sideways_m = _SWEEP_M - abs((self._travel_m - out_m) % (2 * _SWEEP_M) - _SWEEP_M)
        self._pose[:], self._velocity[:] = self._start, 0
        self._pose[:2] += [out_m, sideways_m] @ self._axes
