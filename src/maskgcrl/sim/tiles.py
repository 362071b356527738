"""An image's pixels and its square tiles. Nothing here depends on the field of view."""

import numpy as np

from maskgcrl.core.arrays import Array, Floats

_SIDE_PX = 6


class Tiles:
    """Points are (x, y, 1), in pixels from the image's centre. Tiles may overhang the far edges."""

    def __init__(self, height: int, width: int) -> None:
        self._height, self._width = height, width
        self._row_count, self._column_count = -(-height // _SIDE_PX), -(-width // _SIDE_PX)
        self.pixel_points = self._make_points(np.arange(height) + 0.5, np.arange(width) + 0.5)
        """(H, W, 3)."""
        corner_rows = _SIDE_PX * np.arange(self._row_count + 1)
        corner_columns = _SIDE_PX * np.arange(self._column_count + 1)
        self.corner_points = self._make_points(corner_rows, corner_columns).reshape(-1, 3)
        overhang = (0, -height % _SIDE_PX), (0, -width % _SIDE_PX)
        indices = np.pad(np.arange(height * width).reshape(height, width), overhang, "edge")
        tiled = indices.reshape(self._row_count, _SIDE_PX, self._column_count, _SIDE_PX)
        self._pixel_indices = tiled.swapaxes(1, 2).reshape(-1, _SIDE_PX**2)

    def _make_points(self, rows_px: Array, columns_px: Array) -> Floats:
        x, y = np.meshgrid(columns_px - self._width / 2, rows_px - self._height / 2)
        return np.stack([x, y, np.ones(x.shape)], axis=-1)

    def fill_from_corners(self, corner_values: Array) -> tuple[Array, Array]:
        """A flat image in which each tile has its top left corner's value, and the flat indices
        of the pixels in tiles whose four corners differ."""
        corners = corner_values.reshape(self._row_count + 1, self._column_count + 1)
        top_left = corners[:-1, :-1]
        is_mixed = (top_left != corners[1:, :-1]) | (top_left != corners[:-1, 1:])
        is_mixed |= top_left != corners[1:, 1:]
        rows = top_left.repeat(_SIDE_PX, axis=1)[:, : self._width]
        image = rows.repeat(_SIDE_PX, axis=0)[: self._height]
        return image.ravel(), self._pixel_indices[is_mixed.ravel()].ravel()
