"""How far a pose of an arm is from each thing that it must not touch or cross."""

import math
from itertools import combinations

import numpy as np

from maskgcrl.core.arrays import Floats
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.poses import transform_point
from maskgcrl.core.rig import Rig
from maskgcrl.core.robots import Arm, Capsule

JOINT_MARGIN_RAD = 0.03
MARGIN_M = 0.01
_VERTICAL_COSINE = 0.9999
_SHOULDER_RADIUS_M = 0.03
CAMERA_RADIUS_M = 0.025
FINGER_RADIUS_M = 0.012
FINGERTIP_LENGTH_M = 0.0097
"""How far a tapered fingertip extends past the end of its capsule's axis."""


def tool_bounds(rig: Rig) -> tuple[Floats, Floats]:
    """The low and the high corner of where the tool point may be: the box, less the margin."""
    return np.add(rig.workspace.low_m, MARGIN_M), np.subtract(rig.workspace.high_m, MARGIN_M)


def compute_finger_extension(arm: Arm) -> float:
    """The metres by which the axes of the fingers' capsules extend past the tool point."""
    fingertip_m = arm.gripper.fingertip_distance_m or 0.0
    return max(fingertip_m - FINGERTIP_LENGTH_M - arm.compute_tool_distance(), 0.0)


def hull(arm: Arm) -> dict[str, Capsule]:
    """Capsules around the links and all that the flange carries, by a name for messages."""
    gripper, last = arm.gripper, len(arm.joints)
    depth, width, height = gripper.palm_size_m
    gripper_pose = arm.compute_gripper_pose()
    hand = gripper_pose[:3, :3]
    tip = arm.rig.tool_offset_m + hand[:, 2] * compute_finger_extension(arm)
    camera = np.array(arm.rig.camera.xyz_m)
    side = hand @ [0, gripper.opening_m / 2 + FINGER_RADIUS_M / 2, 0]
    overhang = min(depth, height) / 4
    palm = gripper_pose[:3] @ [0, 0, height / 2, 1]
    across = hand @ [0, width / 2 - overhang, 0]
    carried = {
        "the hand": (palm - across, palm + across, math.hypot(depth / 2, height / 2, overhang)),
        "the left finger": (palm + side, tip + side, FINGER_RADIUS_M),
        "the right finger": (palm - side, tip - side, FINGER_RADIUS_M),
        "the tool": (palm, tip, FINGER_RADIUS_M),
        "the camera": (camera, camera, CAMERA_RADIUS_M),
    }
    for index, part in enumerate(gripper.linkages):
        start, end = (gripper_pose[:3] @ [*point, 1] for point in (part.start_m, part.end_m))
        carried[f"finger linkage {index}"] = start, end, part.radius_m
    flange = arm.flange.matrix()
    return {f"link {part.link} (part {i})": part for i, part in enumerate(arm.capsules)} | {
        name: Capsule(
            link=last,
            start_m=transform_point(flange, start),
            end_m=transform_point(flange, end),
            radius_m=radius,
        )
        for name, (start, end, radius) in carried.items()
    }


class Clearance:
    """Maps joint positions (..., joints) to clearances (..., len(names)), negative when broken.

    They are in radians for the joint limits and in metres for the workspace box, the table
    and the arm's own links, each less a margin for tracking error.
    """

    def __init__(self, arm: Arm) -> None:
        self._kinematics = Kinematics(arm)
        self._links = len(arm.joints)
        parts, rig = hull(arm), arm.rig
        # The base keeps its height, and so does the first link if its axis is vertical.
        last_level_link = 1 if abs(arm.joints[0].origin()[2, 2]) > _VERTICAL_COSINE else 0
        lifted = {name: part for name, part in parts.items() if part.link > last_level_link}
        part_names = list(parts)
        touching = [{part_names[i], part_names[j]} for i, j in arm.touching_capsules]
        pairs = [
            (first, second)
            for first, second in combinations(sorted(parts, key=lambda n: parts[n].link), 2)
            if parts[second].link - parts[first].link > 1
            and (parts[first].link, parts[second].link) not in arm.neighbours
            and {first, second} not in touching
        ]
        self._pair_indices = [(part_names.index(a), part_names.index(b)) for a, b in pairs]
        self.names = [
            *(
                f"{name} and its {end} limit"
                for end in ("lower", "upper")
                for name in arm.action_names
            ),
            *(f"the tool and the box's {end} {axis}" for end in ("low", "high") for axis in "xyz"),
            *(f"{name} and the table" for name in lifted for _ in range(2)),
            *(f"{first} and {second}" for first, second in pairs),
        ]
        ranges = arm.joint_limits_rad
        self._low, self._high = ranges[0] + JOINT_MARGIN_RAD, ranges[1] - JOINT_MARGIN_RAD
        self._box_low, self._box_high = tool_bounds(rig)
        radii = np.repeat([part.radius_m for part in lifted.values()], 2)
        self._floor = rig.table_height_m + MARGIN_M + radii
        if last_level_link:
            self._exempt_shoulder(arm, list(lifted.values()))
        self._apart = MARGIN_M + np.array([parts[a].radius_m + parts[b].radius_m for a, b in pairs])

        # Every point and direction needed is linear in the link frames: one product finds them all.
        ends = {name: self._ends(part) for name, part in parts.items()}
        axes = {name: end - start for name, (start, end) in ends.items()}
        tool = transform_point(arm.flange.matrix(), rig.tool_offset_m)
        tool_weights = np.append(np.zeros(4 * self._links), [*tool, 1])
        self._weights = np.array(
            [
                tool_weights,
                *(end for name in lifted for end in ends[name]),
                *(axes[first] for first, _ in pairs),
                *(axes[second] for _, second in pairs),
                *(ends[first][0] - ends[second][0] for first, second in pairs),
            ]
        ).T.copy()
        self._squares = np.array(
            [[axes[pair[i]] @ axes[pair[i]] + 1e-12 for pair in pairs] for i in (0, 1)]
        )

    def _exempt_shoulder(self, arm: Arm, lifted: list[Capsule]) -> None:
        """Capsule ends on the second joint's axis barely change height, so no pose clears them.

        A capsule that contains a low shoulder may be within the margin of the mounting surface.
        """
        frame = self._kinematics.links(arm.home)[1]
        ends = [(part.link, end) for part in lifted for end in (part.start_m, part.end_m)]
        for index, (link, (x, y, z)) in enumerate(ends):
            if link == 2 and (radius_m := math.hypot(x, y)) < _SHOULDER_RADIUS_M:
                lowest_m = frame[2, 3] + frame[2, 2] * z - radius_m
                if lowest_m < self._floor[index] + MARGIN_M:
                    self._floor[index] = lowest_m - 4 * MARGIN_M

    def _ends(self, part: Capsule) -> Floats:
        weights = np.zeros((2, self._links + 1, 4))
        weights[:, part.link] = [*part.start_m, 1], [*part.end_m, 1]
        return weights.reshape(2, -1)

    def __call__(self, joints: Floats) -> Floats:
        flat = joints.reshape(-1, self._links)
        frames = np.empty((3, len(flat), self._links + 1, 4))
        frames[:, :, 0] = _BASE_FRAME
        frames[:, :, 1:] = self._kinematics.links(flat)[:, :, :3].transpose(2, 0, 1, 3)
        points = frames.reshape(3, len(flat), -1) @ self._weights
        tool, split = points[:, :, 0].T, 1 + len(self._floor)
        pairs = points[:, :, split:].reshape(3, len(flat), 3, -1).transpose(2, 0, 1, 3)
        clearances = (
            flat - self._low,
            self._high - flat,
            tool - self._box_low,
            self._box_high - tool,
            points[2, :, 1:split] - self._floor,
            self._segment_distance(np.ascontiguousarray(pairs)) - self._apart,
        )
        return np.concatenate(clearances, axis=1).reshape(*joints.shape[:-1], -1)

    def _segment_distance(self, pairs: Floats) -> Floats:
        """The least |gap + s·first − t·second| for s and t in [0, 1]; vectors are (3, ...)."""
        first, second, gap = pairs
        a, e = self._squares
        b, c, f = _dot(first, second), _dot(first, gap), _dot(second, gap)
        s = _unit((b * f - c * e) / (a * e - b * b + 1e-18))
        t = _unit((b * s + f) / e)
        s = _unit((b * t - c) / a)
        shortest = gap + s * first - t * second
        return np.sqrt(_dot(shortest, shortest))

    def compute_pair_clearances(self, joints: Floats) -> dict[tuple[int, int], Floats]:
        """The clearances between capsules, by their indices in `hull`, the lower link's first."""
        columns = np.moveaxis(self(joints), -1, 0)[::-1]
        return dict(zip(reversed(self._pair_indices), columns, strict=False))

    def broken(self, joints: Floats) -> list[str]:
        """What one pose is too close to."""
        return list(dict.fromkeys(self.names[i] for i in np.flatnonzero(self(joints) < 0)))


_BASE_FRAME = np.eye(4)[:3, None]


def _dot(u: Floats, v: Floats) -> Floats:
    product: Floats = np.add.reduce(u * v)
    return product


def _unit(x: Floats) -> Floats:
    return np.minimum(np.maximum(x, 0.0), 1.0)
