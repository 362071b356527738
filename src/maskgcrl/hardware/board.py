"""The ChArUco calibration board: drawing it for print, and finding it in an image."""

from pathlib import Path
from struct import pack
from zlib import crc32

import cv2
import numpy as np
from pydantic import Field

from maskgcrl.core.arrays import Floats, Image
from maskgcrl.core.errors import UserError
from maskgcrl.core.schema import Record

MARGIN_SQUARES = 0.25
_MARKER_SHARE = 0.75
_MIN_CORNERS = 8
_PRINT_SQUARE_PX = 400
_PNG_HEADER_BYTES = 33


class Board(Record):
    """The default fits A4 and US Letter, in landscape.

    Its frame starts at the pattern's top left corner, with x right, y down and z into the paper.
    """

    columns: int = Field(default=7, ge=4, le=14)
    """The squares across the board."""
    rows: int = Field(default=5, ge=4, le=14)
    """The squares down the board."""
    square_m: float = Field(default=0.035, gt=0, lt=0.5)
    """The side of a square, as measured on the print."""


def _charuco(board: Board) -> cv2.aruco.CharucoBoard:
    markers = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_100)
    size = (board.columns, board.rows)
    return cv2.aruco.CharucoBoard(size, board.square_m, _MARKER_SHARE * board.square_m, markers)


def render_board(board: Board, square_px: int = _PRINT_SQUARE_PX) -> Image:
    """The pattern within a white margin of `MARGIN_SQUARES`."""
    pattern = _charuco(board).generateImage((board.columns * square_px, board.rows * square_px))
    page = np.pad(pattern, round(MARGIN_SQUARES * square_px), constant_values=255)
    return np.dstack([page] * 3).astype(np.uint8)


def save_board(board: Board, path: Path) -> None:
    """Write a PNG that states its physical size, to be printed at 100%."""
    png = cv2.imencode(".png", render_board(board))[1].tobytes()
    per_metre = round(_PRINT_SQUARE_PX / board.square_m)
    chunk = b"pHYs" + pack(">IIB", per_metre, per_metre, 1)
    density = pack(">I", len(chunk) - 4) + chunk + pack(">I", crc32(chunk))
    try:
        path.write_bytes(png[:_PNG_HEADER_BYTES] + density + png[_PNG_HEADER_BYTES:])
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from None


def find_corners(board: Board, image: Image) -> tuple[Floats, Floats] | None:
    """Inner corners on the board (N, 3) and in the image (N, 2); None if too few fix a pose."""
    charuco = _charuco(board)
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    pixels, ids, _, _ = cv2.aruco.CharucoDetector(charuco).detectBoard(grey)
    if ids is None or len(ids) < _MIN_CORNERS or charuco.checkCharucoCornersCollinear(ids):
        return None
    points = np.array(charuco.getChessboardCorners(), float).reshape(-1, 3)[ids.ravel().astype(int)]
    return points, np.array(pixels, float).reshape(-1, 2)
