"""The intersection of camera rays with a horizontal plane."""

import numpy as np

from maskgcrl.core.arrays import Floats


def compute_plane_depth(rays: Floats, height_m: Floats, max_depth_m: float) -> Floats:
    """The multiple of each ray, (N, 1), at which it meets a plane `height_m` below the camera.

    `rays` are (N, 3) in the base frame and `height_m` is (N, 1). A ray that meets the plane beyond
    `max_depth_m`, or never, gets `max_depth_m`.
    """
    height_m = np.maximum(height_m, 1e-3)
    depth_m: Floats = height_m / np.maximum(-rays[:, 2:], height_m / max_depth_m)
    return depth_m
