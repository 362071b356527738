"""A UR10e in MuJoCo above a calibration board, with the poses that a user would guide it to."""

from functools import cache

import cv2
import mujoco
import numpy as np

from maskgcrl.core.camera import Pinhole
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.poses import Pose, translation
from maskgcrl.core.robots import load_robot
from maskgcrl.hardware.board import Board, render_board
from maskgcrl.sim.arm_model import add_arm
from maskgcrl.sim.building import NO_CONTACT, add_geom, new_spec, placed
from maskgcrl.sim.raycast import RayCamera, View

TABLE_M = -0.03
CAMERA = Pose(xyz_m=(0.025, -0.085, 0.035), rpy_rad=(-0.15, 0.06, 0.1))
LENS = Pinhole(360, 640, 50.0)
BOARD = Board()
SHIPPED = load_robot("ur10e")
ARM = SHIPPED.model_copy(update={"rig": SHIPPED.rig.model_copy(update={"camera": CAMERA})})
_KINEMATICS = Kinematics(ARM)
_BOARD_MIDDLE = Pose(xyz_m=(0.15, 0.75, TABLE_M), rpy_rad=(np.pi, 0, 0)).matrix()
_CELLS = 8
"""A square's side in the cells that markers are made of."""


def _solve(frame_of, wanted):
    def miss(joints):
        frame = frame_of(joints)
        turn = cv2.Rodrigues(frame[:3, :3] @ wanted[:3, :3].T)[0]
        return np.append(frame[:3, 3] - wanted[:3, 3], turn)

    joints = np.array([4.71, -1.6, 2.0, 4.3, -1.57, 0.0])
    for _ in range(30):
        now = miss(joints)
        slope = np.array([miss(joints + nudge) - now for nudge in 1e-4 * np.eye(6)]).T / 1e-4
        joints -= np.linalg.solve(slope, now).clip(-0.3, 0.3)
    assert np.abs(miss(joints)).max() < 1e-5
    return joints


def tool_at(x, y, z):
    """Joint positions with the tool pointing down."""
    tool = Pose(xyz_m=(x, y, z), rpy_rad=(np.pi, 0, 0)).matrix()
    return _solve(_KINEMATICS.flange, tool @ np.linalg.inv(translation(ARM.rig.tool_offset_m)))


@cache
def views():
    """Eight pairs of joint positions and what the camera sees from there."""
    spec = new_spec(0.04)
    add_geom(spec.worldbody, "plane", [2, 2, 1], (1, 1, 1), pos=[0, 0, TABLE_M - 1e-4])
    add_arm(spec, ARM)
    _add_board(spec.worldbody.add_body(**placed(_BOARD_MIDDLE)))
    model = spec.compile()
    data, camera, pairs = mujoco.MjData(model), RayCamera(model, LENS), []
    for i, angle in enumerate(np.linspace(0, 2 * np.pi, 8, endpoint=False)):
        turn = 0.4 * np.cos(angle), 0.4 * np.sin(angle), 0.4 * (i % 3 - 1)
        eye = Pose(xyz_m=(0, 0, 0), rpy_rad=turn).matrix() @ translation((0, 0, -0.3 - i % 2 / 20))
        data.qpos[:6] = joints = _solve(_KINEMATICS.camera, _BOARD_MIDDLE @ eye)
        mujoco.mj_forward(model, data)
        site = data.site("camera")
        pairs.append((joints, camera.image(View(model, data, site.xpos, site.xmat.reshape(3, 3)))))
    return pairs


def _add_board(body):
    """The black parts, as few rectangles as a greedy cut gives."""
    black = render_board(BOARD, _CELLS)[..., 0] < 128
    cell_m, middle = BOARD.square_m / _CELLS, np.array(black.shape[::-1]) / 2
    while black.any():
        top, left = np.argwhere(black)[0]
        width = np.argmin(black[top, left:])
        height = np.argmin(black[top:, left : left + width].all(axis=1))
        black[top : top + height, left : left + width] = False
        half = np.array([width, height]) / 2
        centre = (half + np.array([left, top]) - middle) * cell_m
        add_geom(body, "box", [*half * cell_m, 1e-5], (0, 0, 0), pos=[*centre, 0], **NO_CONTACT)


def show(video, image):
    """A looping video is opened anew at its end, so replacing it changes what a camera sees."""
    partial = video.with_name(f"next-{video.name}")
    writer = cv2.VideoWriter(str(partial), cv2.VideoWriter.fourcc(*"MJPG"), 30, image.shape[1::-1])
    writer.write(cv2.cvtColor(image, cv2.COLOR_RGB2BGR))
    writer.release()
    partial.replace(video)
    return video
