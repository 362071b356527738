"""An object's outline from any side, from its boxes so far.

One box cannot tell a long, diagonal object from its mirror image. Boxes from a hand that turns can.
"""

import numpy as np

from maskgcrl.core.arrays import Array, Bools, Floats

_UNIT_M = 0.05
_START, _START_DOUBT = np.array([1.0, 0, 0, 1]), np.diag([3.0, 3.0, 3.0, 1.0]) ** 2
_DRIFT = 0.03**2 * np.eye(4)
"""A nudged object turns."""
_ERROR = 0.15
_BASIS = np.array(
    [np.diag([1, 1, 0]), np.diag([1, -1, 0]), [[0, 1, 0], [1, 0, 0], [0, 0, 0]], np.diag([0, 0, 1])]
)


class Outlines:
    """Kalman filters for the upright ellipsoids that `count` robots see.

    An ellipsoid's squared width along n is nᵀQn, which is linear in the four numbers of Q.
    """

    def __init__(self, count: int) -> None:
        self._state, self._doubt = np.zeros((count, 4)), np.zeros((count, 4, 4))

    def __call__(
        self, rows: Array | slice, first: Bools, along: Floats, widths_m: Floats, whole: Bools
    ) -> Floats:
        """`widths_m`, (N, 2), lie `along` two directions in the base frame, (N, 2, 3), and count
        only where `whole`. Returns Q for those two directions in m², (N, 2, 2)."""
        state = np.where(first[:, None], _START, self._state[rows])
        doubt = np.where(first[:, None, None], _START_DOUBT, self._doubt[rows] + _DRIFT)
        terms = _compute_terms(along)
        design, widths = terms.diagonal(axis1=2, axis2=3), widths_m / _UNIT_M
        spread = whole[:, None, None] * doubt @ design
        noise = np.square(_ERROR * (1 + widths))[:, None] * np.eye(2)
        gain = spread @ np.linalg.inv(design.swapaxes(1, 2) @ spread + noise)
        state += np.einsum("nki,ni->nk", gain, widths**2 - np.einsum("nki,nk->ni", design, state))
        self._state[rows], self._doubt[rows] = state, doubt - gain @ spread.swapaxes(1, 2)
        return _project(state, terms)

    def compute_outline(self, rows: Array | slice, along: Floats) -> Floats:
        """Q as it stands, for two other directions."""
        return _project(self._state[rows], _compute_terms(along))


def _compute_terms(along: Floats) -> Floats:
    terms: Floats = along[:, None] @ _BASIS @ along[:, None].swapaxes(2, 3)
    return terms


def _project(state: Floats, terms: Floats) -> Floats:
    outline: Floats = _UNIT_M**2 * np.einsum("nk,nkij->nij", state, terms)
    return outline
