"""Finds the pairs of fitted capsules that the safety filter must not keep apart."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from maskgcrl.core.arrays import Bools, Floats
from maskgcrl.core.clearance import Clearance
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.poses import into_frame
from maskgcrl.core.robot.capsule_fit import sample_surface
from maskgcrl.core.robots import Arm

_POSE_COUNT = 400
_NEAR_M = 0.01
"""The filter keeps this much further apart at 1 rad/s than at rest."""
_ALWAYS_FRACTION, _OFTEN_FRACTION = 0.95, 0.1
_TREE_POINT_COUNT, _QUERY_POINT_COUNT = 8000, 600
_CONTACT_M = 0.004
"""Samples of two intersecting surfaces come at least this close."""


def find_touching_capsules(arm: Arm, triangles: Sequence[Floats]) -> tuple[tuple[int, int], ...]:
    """`triangles` holds each link's geometry in that link's frame, from the base onwards.

    A pair is listed if it is near in almost every pose. For links two apart, it is also listed if
    it is often near and the other pairs detect every sampled contact of the links' geometry.
    """
    low, high = arm.joint_limits_rad
    poses = np.random.default_rng(0).uniform(low, high, (_POSE_COUNT, len(low)))
    clearance = Clearance(arm)
    gaps_m = {
        pair: gap_m
        for pair, gap_m in clearance.compute_pair_clearances(poses).items()
        if max(pair) < len(arm.capsules)
    }
    fractions = {pair: np.mean(gap_m < _NEAR_M) for pair, gap_m in gaps_m.items()}
    touching = {pair for pair in gaps_m if fractions[pair] >= _ALWAYS_FRACTION}
    base_frames = np.tile(np.eye(4), (_POSE_COUNT, 1, 1, 1))
    frames = np.concatenate([base_frames, Kinematics(arm).links(poses)], axis=1)
    for link in range(len(arm.joints) - 1):
        pairs = [
            pair
            for pair in gaps_m
            if [arm.capsules[index].link for index in pair] == [link, link + 2]
            and arm.capsules[pair[1]].simulated
        ]
        guarded = set(pairs) - touching
        frequent = [pair for pair in pairs if pair in guarded and fractions[pair] > _OFTEN_FRACTION]
        if not (frequent and len(triangles[link]) and len(triangles[link + 2])):
            continue
        rows = np.flatnonzero(np.any([gaps_m[pair] < 0 for pair in pairs], axis=0))
        contacts = _detect_contacts(
            triangles[link], frames[rows, link], triangles[link + 2], frames[rows, link + 2]
        )
        for pair in sorted(frequent, key=fractions.__getitem__, reverse=True):
            others = guarded - {pair}
            if all(any(gaps_m[other][row] < 0 for other in others) for row in rows[contacts]):
                guarded = others
                touching.add(pair)
    return tuple(sorted(touching))


def _detect_contacts(
    first: Floats, first_frames: Floats, second: Floats, second_frames: Floats
) -> Bools:
    """Whether two links' triangles meet, for each row of their frames (poses, 4, 4)."""
    points = sample_surface(second, _QUERY_POINT_COUNT)
    in_base = points @ second_frames[:, :3, :3].swapaxes(1, 2) + second_frames[:, None, :3, 3]
    tree = KDTree(sample_surface(first, _TREE_POINT_COUNT))
    in_first = into_frame(first_frames[:, None], in_base)
    distances_m, _ = tree.query(in_first, distance_upper_bound=_CONTACT_M)
    return np.asarray(np.isfinite(distances_m).any(axis=1))
