"""Taking an object from above, and putting it down."""

from collections.abc import Sequence

import numpy as np

from maskgcrl.behaviours.moves import UP, Moves, Progress, Script, miss, moved, turn_between
from maskgcrl.behaviours.senses import LOST_S, Senses
from maskgcrl.core.arrays import Floats
from maskgcrl.core.clearance import FINGER_RADIUS_M, MARGIN_M, compute_finger_extension
from maskgcrl.core.fitting import Solid
from maskgcrl.core.poses import rotation, translation
from maskgcrl.core.robots import Arm

HOVER_M = 0.13
"""From the tool point to the centre. Nearer, the fingers would hide the object's edge."""
LIFT_M = 0.18
"""An object is carried this high, over the others."""
_SURVEY_RAD = 1.2
_SAME_OBJECT_M = 0.08
_YAWS = np.linspace(-np.pi / 2, np.pi / 2, 37)
_SAME_YAW = 0.45
_WORTH_M_RAD = 0.008
"""How much narrower the object must be to be worth a radian's turn."""
_PALM_ROOM_M, _FLOOR_ROOM_M, _DROP_M = 0.02, 0.0003, 0.004
_SLIP_S, _THERE_M = 0.3, 0.03


def pointing_down(place: Floats, yaw_rad: float) -> Floats:
    """The hand's pose, with its fingers closing along the heading `yaw_rad` in the base frame."""
    return translation(tuple(place)) @ rotation(2, yaw_rad + np.pi / 2) @ rotation(0, np.pi)


class Grab:
    def __init__(self, arm: Arm, senses: Senses, moves: Moves) -> None:
        self._senses, self._moves, rig = senses, moves, arm.rig
        self._last_joint = np.mean(arm.joints[-1].range_rad)
        self._depth_m = arm.compute_tool_distance() - arm.gripper.palm_size_m[2] - _PALM_ROOM_M
        fingertip_m = FINGER_RADIUS_M + compute_finger_extension(arm)
        lowest = max(rig.workspace.low_m[2], rig.table_height_m + fingertip_m)
        self._floor_m = lowest + MARGIN_M + _FLOOR_ROOM_M

    @property
    def yaw_rad(self) -> float:
        """The heading that the fingers would close along, were the hand tilted straight down."""
        _, across, out = self._senses.hand[:3, :3].T
        x, y, _ = across + across[2] * (out - UP) / (1 - out[2])
        return float(np.arctan2(y, x))

    def survey(self, solid: Solid, failed_rad: Sequence[float] = ()) -> Script[Solid | None]:
        """Swing round the object to above it, turning the wrist, so that its masks show its
        shape and the camera's error. Then turn to its narrow side, but not to a heading that has
        failed. None if the arm cannot get there, or the target is lost."""
        # Pointing down, the last joint turns against the heading.
        yaw = self.yaw_rad + np.copysign(_SURVEY_RAD, self._senses.joints[-1] - self._last_joint)
        if not (surveyed := (yield from self._hover(solid, yaw, 0.02))):
            return None
        yaws = yaw + _YAWS
        widths = 2 * surveyed.extent(np.column_stack([np.cos(yaws), np.sin(yaws), 0 * yaws]))
        failures = (np.abs(np.sin(np.subtract.outer(yaws, failed_rad))) < _SAME_YAW).sum(axis=1)
        best = yaws[np.argmin(widths + _WORTH_M_RAD * np.abs(_YAWS) + failures)]
        return (yield from self._hover(surveyed, best, 0.012))

    def _hover(self, solid: Solid, yaw_rad: float, within_m: float) -> Script[Solid | None]:
        senses, progress = self._senses, Progress(self._senses)
        down, first = pointing_down(solid.centre, yaw_rad), solid.centre
        while True:
            while not senses.visible:
                if senses.unseen_s > LOST_S:
                    return None
                yield self._moves.rest
                progress = Progress(senses)
            if senses.target and np.linalg.norm(senses.target.centre - first) < _SAME_OBJECT_M:
                solid = senses.target
            turn = turn_between(senses.hand, down)
            # Further out while the hand is tilted, it stays clear of the table.
            place = solid.centre - senses.hand[:3, 2] * HOVER_M * (1.3 + 0.3 * senses.hand[2, 2])
            if (error := miss(place - senses.tool, turn)) < within_m:
                return solid
            if progress.has_stalled(error):
                return solid if error < 3 * within_m else None
            yield self._moves.towards(place, turn, solid.centre)

    def grasp_point(self, solid: Solid) -> Floats:
        """As far down the object as the fingers reach, with the palm clear of its top."""
        point: Floats = solid.centre + UP * (solid.extent(UP) - self._depth_m)
        return point

    def take(self, point: Floats, yaw_rad: float) -> Script[Floats | None]:
        """From above `point`: down, close and up. The pose of the grasp, if something is held."""
        senses, moves = self._senses, self._moves
        yaw_rad += np.pi * round((self.yaw_rad - yaw_rad) / np.pi)
        pose = pointing_down(np.append(point[:2], max(point[2], self._floor_m)), yaw_rad)
        yield from moves.go(moved(pose, UP * max(senses.tool[2] - pose[2, 3], 0.08)), 0.012)
        # A flat object is squeezed out unless the fingertips are below its widest part.
        yield from moves.go(pose, 0.001 if pose[2, 3] < self._floor_m + _DROP_M else 0.004)
        held = yield from moves.close(pose)
        if not held and (room_m := pose[2, 3] - self._floor_m) > _DROP_M:
            # The fingers met, so nothing is under the palm: the object is lower than it looked.
            pose = moved(pose, -UP * min(room_m, self._depth_m))
            ready = (yield from moves.open()) and (yield from moves.go(pose, 0.001))
            held = ready and (yield from moves.close(pose))
        pose = senses.hand
        if held and (yield from self.holding_on(moves.rise(pose[2, 3] + LIFT_M))):
            return pose
        yield from self.let_go()
        return None

    def holding_on(self, motion: Script[bool]) -> Script[bool]:
        """Make a motion, until it ends or the object slips. Whether it is still held."""
        senses = self._senses
        held_at_s, self._last_held = senses.time_s, senses.tool
        for velocity in motion:
            if senses.holding:
                held_at_s, self._last_held = senses.time_s, senses.tool
            if senses.time_s - held_at_s > _SLIP_S:
                return False
            yield velocity
        return True

    def put(self, pose: Floats) -> Script[str]:
        """Carry what is held to above `pose`, and set it down: placed, dropped or blocked.

        What is blocked is still held."""
        senses, moves, pose = self._senses, self._moves, moved(pose, _DROP_M * UP)
        height_m = max(senses.tool[2], pose[2, 3] + LIFT_M / 3)
        above = moved(pose, UP * (height_m - pose[2, 3]))
        for motion in (moves.rise(height_m), moves.go(above, 0.025), moves.go(pose, 0.005)):
            if not (held := (yield from self.holding_on(motion))):
                break
        # An object that has sagged in the fingers meets the table early, which loosens it.
        if np.linalg.norm(self._last_held - pose[:3, 3]) < _THERE_M:
            return "placed" if (yield from self.let_go()) else "blocked"
        if held:
            return "blocked"
        yield from self.let_go()
        return "dropped"

    def let_go(self) -> Script[bool]:
        opened = yield from self._moves.open()
        if opened:
            yield from self._moves.rise(self._floor_m + LIFT_M)
        return opened
