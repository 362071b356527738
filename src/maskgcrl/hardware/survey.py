"""From guided poses to a rig. Each measurement raises `UserError` if its poses will not do."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from maskgcrl.core.arrays import Floats
from maskgcrl.core.camera import Pinhole
from maskgcrl.core.clearance import MARGIN_M, Clearance
from maskgcrl.core.devices import Frame
from maskgcrl.core.errors import UserError
from maskgcrl.core.framing import widest_fovy
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.poses import Pose
from maskgcrl.core.rig import Box, Rig
from maskgcrl.core.robots import Arm
from maskgcrl.core.schema import write_yaml
from maskgcrl.core.settings import TaskSettings
from maskgcrl.core.task import make_task
from maskgcrl.hardware.board import Board, find_corners
from maskgcrl.hardware.draft import Draft, Joints
from maskgcrl.hardware.handeye import HandEye, separation, solve_hand_eye

_NEW_VIEW_M, _NEW_VIEW_DEG = 0.02, 3.0
_MIN_SIDE_M = 5 * MARGIN_M
_BOARD_OFF_TABLE_M = 0.015
_BOARD_SIZE_SLACK = 0.02
_NO_BOX = Box(low_m=(-99, -99, -99), high_m=(99, 99, 99))


class Survey:
    """`arm` holds the tool offset and payload; `robot` is its name or path, for the file.

    `sample` is any frame of the camera.
    """

    def __init__(
        self, arm: Arm, robot: str, board: Board, epsilon: float, draft: Draft, sample: Frame
    ) -> None:
        self.draft, self._arm, self._board, self._epsilon = draft, arm, board, epsilon
        self._kinematics, self._sample = Kinematics(arm), sample
        self._hand_eye: HandEye | None = None
        usual = TaskSettings.parse({})
        shape = Pinhole(usual.image_height, usual.image_width, usual.fovy)
        fovy = widest_fovy(shape, sample.intrinsics, *sample.image.shape[:2])
        self.rig = arm.rig
        self._set(robot=robot, fovy_deg=min(fovy, 140.0), row=None)

    def tool(self, joints: Joints | Sequence[Joints]) -> Floats:
        return self._kinematics.tool(np.array(joints))

    def table(self) -> str:
        joints = self.draft.poses.table
        height = self.tool(joints)[2]
        if height > self._kinematics.flange(np.array(joints))[2, 3]:
            raise UserError("The tool points upwards, so it cannot be touching the table.")
        self._set(table_height_m=_rounded(height))
        return f"The table is at z = {self.rig.table_height_m:.3f} m."

    def add_view(self, joints: Floats, frame: Frame) -> str:
        if (corners := find_corners(self._board, frame.image)) is None:
            raise UserError(
                f"The {self._board.columns}×{self._board.rows} board is not seen. Bring most of "
                "it into the picture, 25 to 50 cm away, sharp and free of glare."
            )
        flange = self._kinematics.flange(joints)
        for number, other in self.draft.poses.views.items():
            metres, degrees = separation(flange, self._kinematics.flange(np.array(other)))
            if metres < _NEW_VIEW_M and degrees < _NEW_VIEW_DEG:
                raise UserError(f"This is view {number} again. Move and tilt the camera first.")
        return f"View {self.draft.add_view(joints, frame.image)} shows {len(corners[0])} corners."

    def camera(self) -> str:
        views = self.draft.poses.views
        images = [self.draft.image(number) for number in views]
        if any(image.shape != self._sample.image.shape for image in images):
            raise UserError("The camera's image size has changed. Type `redo camera`.")
        flanges = [self._kinematics.flange(np.array(joints)) for joints in views.values()]
        solved = solve_hand_eye(flanges, images, self._sample.intrinsics, self._board, list(views))
        self._hand_eye, pose = solved, solved.camera
        self._set(camera=Pose(xyz_m=_rounded(pose.xyz_m), rpy_rad=_rounded(pose.rpy_rad)))
        return (
            f"The camera is at {metres_text(pose.xyz_m)} on the flange. "
            f"The {len(views)} views agree within {solved.residuals_m.max() * 1000:.1f} mm."
        )

    def home(self) -> str:
        self._set(home_rad=_rounded(self.draft.poses.home), workspace=_NO_BOX)
        arm = Arm.parse(dict(self._arm) | {"rig": self.rig})
        if broken := Clearance(arm).broken(arm.home):
            raise UserError(f"This pose leaves too little room between {'; '.join(broken)}.")
        return f"At home the tool is at {metres_text(self.tool(self.rig.home_rad))}."

    def box(self) -> str:
        """Also writes the whole rig to the draft, and checks that file as a graph will."""
        if len(corners := self.draft.poses.box) < 2:
            raise UserError("A box needs at least two opposite corners.")
        points = self.tool(corners)
        low, high = points.min(axis=0), points.max(axis=0)
        low[2] = max(low[2], self.rig.table_height_m)
        if flat := [x for x, side in zip("xyz", high - low, strict=True) if side < _MIN_SIDE_M]:
            raise UserError(
                f"The box is under {_MIN_SIDE_M} m along {' and '.join(flat)}. "
                "Add the corner that is diagonally opposite."
            )
        self._set(workspace=Box(low_m=_rounded(low), high_m=_rounded(high)))
        write_yaml(self.draft.candidate, self.rig.model_dump(mode="json", exclude_none=True))
        try:
            make_task({"rig": self.draft.candidate, "epsilon": self._epsilon})
        except UserError as error:
            raise UserError(f"{error} A corner further out widens the box.") from None
        return f"The box runs from {metres_text(low)} to {metres_text(high)}."

    def doubts(self) -> list[str]:
        """The arm's motion measures the board a second time, and the board measures the table."""
        if self._hand_eye is None:
            return []
        board, scale, doubts = self._board, self._hand_eye.scale, []
        if abs(scale - 1) > _BOARD_SIZE_SLACK:
            doubts.append(
                f"The views suggest squares of {scale * board.square_m * 1000:.1f} mm, not "
                f"{board.square_m * 1000:g} mm, which would misplace the camera. Measure the "
                "print, and run again with --square-m. If it is right, check --camera-fovy, or "
                "take views both nearer and further away."
            )
        middle = np.array([board.columns / 2, board.rows / 2, 0]) * board.square_m
        gap = (self._hand_eye.board.matrix() @ [*middle, 1])[2] - self.rig.table_height_m
        if abs(gap) > _BOARD_OFF_TABLE_M:
            doubts.append(
                f"The board was seen {abs(gap) * 1000:.0f} mm {'above' if gap > 0 else 'below'} "
                "the table. If it lay on the table, the touch or --tool-offset is wrong."
            )
        return doubts

    def _set(self, **changes: Any) -> None:
        self.rig = Rig.parse(dict(self.rig) | changes)


def metres_text(point: Floats | Sequence[float]) -> str:
    return f"({', '.join(f'{x + 0.0:.3f}' for x in np.round(point, 3))}) m"


def _rounded(values: Any) -> Any:
    # Adding zero turns −0.0 into 0.0.
    return (np.round(values, 4) + 0.0).tolist()
