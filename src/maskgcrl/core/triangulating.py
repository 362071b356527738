"""Where an arm's target is, from its masks as the camera moves."""

import numpy as np

from maskgcrl.core.arrays import Bools, Floats, Mask
from maskgcrl.core.camera import Pinhole
from maskgcrl.core.edges import FINGER_FRACTION, behind_fingers, compute_hand_fraction, edges_of
from maskgcrl.core.fitting import OutlineFit, Solid
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.locating import IN_A_ROW, UNKNOWN, is_home
from maskgcrl.core.poses import into_frame
from maskgcrl.core.rig import TYPICAL_CENTRE_M
from maskgcrl.core.robots import Arm

_INWARD = np.array([[1.0, 0], [0, 1], [-1, 0], [0, -1]])
"""The direction in the image from each edge of a box to its inside."""
_EDGE_ERROR_RAD = 0.03
_EDGE_ERROR_M = 0.005
_LEVEL = 0.2
"""A ray that falls by less than this meets the table too far off to say where."""
_NARROW_PART_M = 0.004
_JUMP_M = 0.04
_JUMP_RAD = 0.1
_PARALLAX_MEMORY = 0.998
"""Long, because a slow arm shifts a mask little between the frames of a fast camera."""
_LEAST_SHIFT_RAD = 0.015
_BETTER = 1.5
"""How many times better than a mask that stands still the fit must foretell the masks."""
_CENTRE_HEIGHTS_M = -0.05, 0.2
"""Where above the table an object's centre can be estimated to lie."""


class _Parallax:
    """Whether a mask's edges follow a point in the world, and not one place in the image."""

    def __init__(self) -> None:
        self._counts, self._means, self._shifts, self._misses = np.zeros((4, 4))

    def add(self, edges_rad: Floats, misses_rad: Floats, whole: Bools) -> None:
        """`misses_rad` is how far each edge is from where the fit foretold it."""
        self._counts = _PARALLAX_MEMORY**whole * self._counts + whole
        share = whole / np.maximum(self._counts, 1)
        self._means += share * (edges_rad - self._means)
        self._shifts += share * ((edges_rad - self._means) ** 2 - self._shifts)
        self._misses += share * (misses_rad**2 - self._misses)

    def is_seen(self) -> bool:
        shift, miss = np.sqrt([self._shifts.mean(), self._misses.mean()])
        return bool(shift > max(_BETTER * miss, _LEAST_SHIFT_RAD))


class Triangulator:
    """Fits the target's centre and shape to the edges of its masks as the camera moves.

    Each edge is a plane through the camera that touches the target, so a mask that the image's
    border or the fingers cut off still counts with the edges that it has. The fit is given out
    only while several masks in a row agree with it, and starts anew at home, with a new prompt,
    and when several in a row do not.

    A mask that is fixed in the image, as that of a part of the gripper is, fits a point that the
    camera seems to have reached. So the fit must also lie on the table, and must have foretold the
    masks better than their mean does.
    """

    def __init__(
        self, arm: Arm, camera: Pinhole, wander_m: float = 0.0, near_hand: bool = False
    ) -> None:
        """`wander_m` is how far the target may slide over the table from frame to frame.

        `near_hand` is for a camera policy, which keeps its target in line with the tool, where the
        palm or the image's border clips the mask. Edges that the palm may occlude are then not
        used, and a clipped mask starts a `guess`, which the first complete mask replaces. A
        joint-space policy centres its mask.
        """
        self._hand_fraction = compute_hand_fraction(arm) if near_hand else FINGER_FRACTION
        self._near_hand = near_hand
        self._kinematics, self._camera, self._home = Kinematics(arm), camera, arm.home
        self._prompt, self._tool = "", arm.tool_in_camera()
        self._table_m, self._wander_m = arm.rig.table_height_m, wander_m
        self.forget()

    def forget(self) -> None:
        self._fit: OutlineFit | None = None
        self._has_complete_mask = False
        self._agreed = self._disagreed = 0
        self._parallax, self._moved = _Parallax(), False

    @property
    def guess(self) -> Solid | None:
        """The fit as it stands, whether or not it is given out."""
        return self._fit.solid if self._fit else None

    def __call__(self, mask: Mask, joints: Floats, prompt: str) -> Floats:
        if is_home(joints, self._home) or prompt != self._prompt or self._disagreed >= IN_A_ROW:
            self.forget()
        pose, self._prompt = self._kinematics.camera(joints), prompt
        box = edges_of(mask, self._camera)
        agrees = box is not None and self._take(pose, *box)
        self._agreed = self._agreed + 1 if agrees else 0
        self._disagreed = 0 if agrees else self._disagreed + (box is not None)
        # A target that is being followed stays at one place in the image, so once is enough.
        self._moved = self._parallax.is_seen() or (self._moved and self._wander_m > 0)
        if not (self._fit and self._has_complete_mask and self._moved) or self._agreed < IN_A_ROW:
            return UNKNOWN
        centre, (lowest, highest) = self._fit.solid.centre, _CENTRE_HEIGHTS_M
        on_table = lowest <= centre[2] - self._table_m <= highest
        return into_frame(pose, centre) if on_table else UNKNOWN

    def _take(self, pose: Floats, edges: Floats, whole: Bools) -> bool:
        """Add a mask to the fit, if it agrees with it."""
        if not self._has_complete_mask and (whole & ~behind_fingers(edges, self._tool)).all():
            # A sliver of the target fits a small object that is much nearer.
            self.forget()
            self._has_complete_mask = True
        whole = whole & ~behind_fingers(edges, self._tool, self._hand_fraction)
        inward = np.column_stack([_INWARD, -_INWARD.sum(axis=1) * edges])
        inward /= np.linalg.norm(inward, axis=1, keepdims=True)
        if self._fit is None:
            if not (self._has_complete_mask or self._near_hand):
                return False
            ray = pose[:3, :3] @ [*(edges[:2] + edges[2:]) / 2, 1]
            ray /= np.linalg.norm(ray)
            distance_m = abs(pose[2, 3] - self._table_m - TYPICAL_CENTRE_M) / max(-ray[2], _LEVEL)
            self._fit = OutlineFit(self._table_m, pose[:3, 3] + distance_m * ray, self._wander_m)
        else:
            solid, beyond = self._fit.solid, self._fit.gaps(pose, inward)
            distance_m = float(np.linalg.norm(solid.centre - pose[:3, 3]))
            # A mask that is cut off may end short of the target's edge, but not far beyond it.
            across = 2 * solid.extent(np.eye(3)).max()
            miss = np.where(whole, np.abs(beyond), np.maximum(beyond, -beyond - across))
            if miss.max() > _JUMP_M + _JUMP_RAD * distance_m:
                return False
            if self._near_hand:
                # Beside a clipped edge the mask may show only a narrow part, as a bottle's neck.
                is_beside_clip = ~(np.roll(whole, 1) & np.roll(whole, -1))
                whole = whole & ~(is_beside_clip & (beyond < -_NARROW_PART_M))
            self._parallax.add(np.arctan(edges), beyond / distance_m, whole)
        self._fit.touch(pose, inward[whole], _EDGE_ERROR_RAD * distance_m + _EDGE_ERROR_M)
        return bool(into_frame(pose, self._fit.solid.centre)[2] > 0)
