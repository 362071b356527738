"""An object's place and shape, fitted to planes through the camera that touch it."""

from dataclasses import dataclass

import numpy as np

from maskgcrl.core.arrays import Floats
from maskgcrl.core.rig import TYPICAL_CENTRE_M

_CENTRE, _SHAPE = slice(0, 3), slice(3, 11)
"""Parts of the state. The rest is the camera's shift in metres and its turn in radians."""
_HALF_HEIGHT = 3
_TYPICAL_SHAPE_M = TYPICAL_CENTRE_M, -0.015, -0.015, 0.035, 0, 0, 0, 0
_SHAPE_SPREADS_M = 0.04, 0.01, 0.01, 0.03, 0.015, 0.015, 0.004, 0.004
_SPREADS = 1, 1, 0.05, *_SHAPE_SPREADS_M, *[0.006] * 3, *[0.03] * 3
_OFF_TABLE_M = 0.015
_DRIFT_M = 0.0002
"""How far in a frame a resting object seems to move, because its shape is not the fit's."""


def _shape_terms(directions: Floats) -> Floats:
    """Half the height, the upper and the lower shoulder, the radius, oblong and square."""
    across, up = directions[..., 0] + 1j * directions[..., 1], directions[..., 2]
    level, heading = np.abs(across), np.angle(across)
    waves = [wave(turns * heading) for turns in (2, 4) for wave in (np.cos, np.sin)]
    sides = [up.clip(min=0), -up.clip(max=0), 1, *waves]
    return np.stack([np.abs(up), *(level * side for side in sides)], axis=-1)


@dataclass(frozen=True)
class Solid:
    """An upright object, in metres in the base frame."""

    centre: Floats
    shape: Floats

    def extent(self, directions: Floats) -> Floats:
        """How far it reaches from its centre along unit vectors (..., 3)."""
        extent: Floats = _shape_terms(directions) @ self.shape
        return extent


class OutlineFit:
    """A Kalman filter. It leans towards a typical object that stands on the table.

    It also fits the error of the camera's mount, which shows as the camera turns: at the
    distance of a grasp, 1 cm and 3° would otherwise put the fingers 2 cm off.
    """

    def __init__(self, table_height_m: float, near: Floats, wander_m: float = 0.0) -> None:
        """`near` is a first guess at the centre, and `wander_m` how far it may slide a frame."""
        self._state = np.zeros(len(_SPREADS))
        self._state[_CENTRE] = *near[:2], table_height_m + TYPICAL_CENTRE_M
        self._state[_SHAPE] = _TYPICAL_SHAPE_M
        self._covariance = np.diag(np.square(_SPREADS))
        self._noise = np.zeros(len(_SPREADS))
        self._noise[_CENTRE] = _DRIFT_M**2 + np.array([1, 1, 0]) * wander_m**2
        bottom = np.zeros((1, len(_SPREADS)))
        bottom[0, [2, _HALF_HEIGHT]] = 1, -1
        self._correct(bottom, np.zeros(1), _OFF_TABLE_M)

    @property
    def solid(self) -> Solid:
        return Solid(self._state[_CENTRE], self._state[_SHAPE])

    def gaps(self, camera: Floats, inward: Floats) -> Floats:
        """How far the object is inside each plane, given by its normal in the camera's frame."""
        rows, offsets = self._planes(camera, inward)
        gaps: Floats = rows @ self._state - offsets
        return gaps

    def touch(self, camera: Floats, inward: Floats, error_m: float) -> None:
        """Add one frame's planes."""
        self._covariance += np.diag(self._noise)
        rows, offsets = self._planes(camera, inward)
        self._correct(rows, offsets - rows @ self._state, error_m)

    def _planes(self, camera: Floats, inward: Floats) -> tuple[Floats, Floats]:
        rotation, eye = camera[:3, :3], camera[:3, 3]
        normals, seen = inward @ rotation.T, (self._state[_CENTRE] - eye) @ rotation
        rows = np.hstack([normals, -_shape_terms(-normals), -inward, np.cross(inward, seen)])
        return rows, normals @ eye

    def _correct(self, rows: Floats, misses: Floats, error_m: float) -> None:
        shared = rows @ self._covariance
        gain = np.linalg.solve(shared @ rows.T + error_m**2 * np.eye(len(rows)), shared).T
        self._state = self._state + gain @ misses
        self._covariance -= gain @ shared
        self._covariance = (self._covariance + self._covariance.T) / 2
