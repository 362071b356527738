"""Rigid transforms, as 4×4 matrices and as users write them."""

from typing import Self

import cv2
import numpy as np

from maskgcrl.core.arrays import Floats, Vector3
from maskgcrl.core.schema import Record


def rotation(axis: int, angle_rad: float) -> Floats:
    """The 4×4 rotation about x (0), y (1) or z (2)."""
    matrix = np.eye(4)
    i, j = (axis + 1) % 3, (axis + 2) % 3
    matrix[i, i] = matrix[j, j] = np.cos(angle_rad)
    matrix[j, i], matrix[i, j] = np.sin(angle_rad), -np.sin(angle_rad)
    return matrix


def translation(xyz_m: Vector3) -> Floats:
    matrix = np.eye(4)
    matrix[:3, 3] = xyz_m
    return matrix


def rotate_z_onto(axis: Vector3 | Floats) -> Floats:
    """The smallest 4×4 rotation that takes z to the direction of `axis`."""
    x, y, z = axis
    azimuth = np.arctan2(y, x)
    return rotation(2, azimuth) @ rotation(1, np.arctan2(np.hypot(x, y), z)) @ rotation(2, -azimuth)


def transform_point(transform: Floats, point: Vector3 | Floats) -> Vector3:
    x, y, z = (transform[:3] @ [*point, 1]).tolist()
    return x, y, z


def into_frame(frame: Floats, point: Floats) -> Floats:
    """Points (..., 3) of the parent frame in the coordinates of `frame` (..., 4, 4)."""
    offset = point - frame[..., :3, 3]
    local: Floats = (offset[..., None, :] @ frame[..., :3, :3])[..., 0, :]
    return local


def quaternion(frame: Floats) -> Floats:
    """The frame's rotation, w first."""
    axis = cv2.Rodrigues(frame[:3, :3])[0].ravel()
    angle = np.linalg.norm(axis)
    return np.append(np.cos(angle / 2), axis * np.sinc(angle / 2 / np.pi) / 2)


class Pose(Record):
    """A frame in its parent, as in URDF."""

    xyz_m: Vector3
    rpy_rad: Vector3 = (0.0, 0.0, 0.0)
    """Roll, pitch and yaw about the parent's fixed axes."""

    @classmethod
    def of(cls, frame: Floats) -> Self:
        yaw = np.arctan2(frame[1, 0], frame[0, 0])
        rest = rotation(2, -yaw) @ frame
        roll, pitch = np.arctan2(-rest[1, 2], rest[1, 1]), np.arctan2(-rest[2, 0], rest[0, 0])
        return cls(xyz_m=tuple(frame[:3, 3]), rpy_rad=(roll, pitch, yaw))

    def transform(self, transform: Floats) -> Self:
        """This frame in another parent, given the 4×4 pose of its own parent there."""
        return self.of(transform @ self.matrix())

    def matrix(self) -> Floats:
        roll, pitch, yaw = self.rpy_rad
        return translation(self.xyz_m) @ rotation(2, yaw) @ rotation(1, pitch) @ rotation(0, roll)
