import cv2
import numpy as np
import pytest

from maskgcrl.core.devices import Intrinsics
from maskgcrl.core.errors import UserError
from maskgcrl.core.poses import Pose, translation
from maskgcrl.hardware.board import MARGIN_SQUARES, Board, find_corners, render_board, save_board
from maskgcrl.hardware.handeye import solve_hand_eye

BOARD = Board()
LENS = Intrinsics(600.0, 600.0, 423.5, 239.5)
CAMERA = Pose(xyz_m=(0.05, -0.04, 0.02), rpy_rad=(-0.12, 0.05, 0.8)).matrix()
PLACED = Pose(xyz_m=(0.4, 0.1, 0.0), rpy_rad=(np.pi, 0, 0.3)).matrix()
SQUARE_PX = 48


def shoot(turns, mount=CAMERA):
    """Flange poses, and noisy images of the board from cameras that look at its middle."""
    rng = np.random.default_rng(0)
    page, pitch = render_board(BOARD, SQUARE_PX), BOARD.square_m / SQUARE_PX
    edge = pitch / 2 - MARGIN_SQUARES * BOARD.square_m
    page_to_board = np.array([[pitch, 0, edge], [0, pitch, edge], [0, 0, 0], [0, 0, 1]])
    lens = np.array([[LENS.fx, 0, LENS.cx], [0, LENS.fy, LENS.cy], [0, 0, 1]])
    middle = (BOARD.columns * BOARD.square_m / 2, BOARD.rows * BOARD.square_m / 2, 0)
    flanges, images = [], []
    for turn in turns:
        back = translation(rng.uniform((-0.04, -0.02, -0.5), (0.04, 0.02, -0.35)))
        eye = Pose(xyz_m=middle, rpy_rad=tuple(turn)).matrix() @ back
        warp = lens @ np.linalg.inv(eye)[:3] @ page_to_board
        image = cv2.warpPerspective(page, warp, (848, 480), borderValue=(120, 120, 120))
        noise = rng.integers(0, 8, (480, 848, 1), np.uint8)
        images.append(image // 4 * 3 + noise)
        flanges.append(PLACED @ eye @ np.linalg.inv(mount))
    return flanges, images


TURNS = np.random.default_rng(1).uniform(-0.5, 0.5, (10, 3))


@pytest.fixture(scope="module")
def views():
    return shoot(TURNS)


@pytest.mark.parametrize("rpy", [(-0.12, 0.05, 0.8), (0, 0, np.pi), (0.3, np.pi / 2, 0)])
def test_finds_the_camera_and_the_board(rpy):
    mount = Pose(xyz_m=(0.05, -0.04, 0.02), rpy_rad=rpy).matrix()
    camera, board, residuals_m, scale = solve_hand_eye(*shoot(TURNS, mount), LENS, BOARD)
    np.testing.assert_allclose(camera.matrix(), mount, atol=2e-3)
    np.testing.assert_allclose(board.matrix(), PLACED, atol=2e-3)
    assert scale == pytest.approx(1, abs=0.005)
    assert residuals_m.shape == (10,)
    assert residuals_m.max() < 5e-4


def test_refuses_too_few_or_unpaired_views(views):
    flanges, images = views
    with pytest.raises(UserError, match="at least 6"):
        solve_hand_eye(flanges[:5], images[:5], LENS, BOARD)
    with pytest.raises(UserError, match="one of each"):
        solve_hand_eye(flanges[:9], images, LENS, BOARD)


def test_names_the_view_without_the_board(views):
    flanges, images = views
    with pytest.raises(UserError, match="not seen in view 10"):
        solve_hand_eye(flanges, [*images[:9], np.zeros_like(images[0])], LENS, BOARD)


def test_refuses_turns_about_one_axis():
    with pytest.raises(UserError, match="turn too little"):
        solve_hand_eye(*shoot(TURNS * (0, 0, 1)), LENS, BOARD)


def test_names_the_view_in_which_the_board_had_slipped(views):
    flanges, images = views
    with pytest.raises(UserError, match="most in view 10"):
        solve_hand_eye([*flanges[:9], translation((0.02, 0, 0)) @ flanges[9]], images, LENS, BOARD)


def test_refuses_shuffled_poses_and_a_wrong_square_size(views):
    flanges, images = views
    with pytest.raises(UserError, match="disagree"):
        solve_hand_eye(flanges[::-1], images, LENS, BOARD)
    with pytest.raises(UserError, match="measure 28 mm"):
        solve_hand_eye(flanges, images, LENS, Board(square_m=0.028))


def test_measures_a_board_that_the_printer_shrank(views):
    scale = solve_hand_eye(*views, LENS, Board(square_m=0.037)).scale
    assert scale * 0.037 == pytest.approx(BOARD.square_m, rel=0.005)


def test_the_printed_board_states_its_size(tmp_path):
    image_file = pytest.importorskip("PIL.Image")
    save_board(BOARD, tmp_path / "board.png")
    with image_file.open(tmp_path / "board.png") as page:
        points, pixels = find_corners(BOARD, np.asarray(page))
        metres = pixels / page.info["dpi"] * 0.0254
    np.testing.assert_allclose(metres - metres[0], (points - points[0])[:, :2], atol=2e-4)
