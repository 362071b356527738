"""Reads one RTDE sample of a UR's joints, TCP pose and TCP offset.

ur_rtde has no `tcp_offset` output, and its `getTCPOffset` needs the control interface, which ends
the robot's program. This connection only subscribes to outputs.
"""

import socket
import struct
from typing import BinaryIO, NamedTuple

import cv2
import numpy as np

from maskgcrl.core.arrays import Floats
from maskgcrl.core.errors import UserError
from maskgcrl.hardware.text_socket import CONNECT_TIMEOUT_S

_RTDE_PORT = 30004
_PROTOCOL_VERSION = 2
_RATE_HZ = 125.0
_HEADER = struct.Struct(">Hc")
_OUTPUTS = b"robot_mode,actual_q,actual_TCP_pose,tcp_offset"
_SAMPLE = struct.Struct(">xi18d")
"""The recipe's id, and then `_OUTPUTS`."""
_POWERED_ROBOT_MODES = (5, 6, 7)
"""Idle, backdrive and running."""


class PoseSample(NamedTuple):
    joints: Floats
    tcp_pose: Floats
    """(4, 4), in the controller's base frame."""
    tcp_offset: Floats
    """(4, 4), in the controller's flange frame."""


def read_pose_sample(address: str) -> PoseSample | None:
    """None while the joints have no power. A failed connection raises `OSError`."""
    with (
        socket.create_connection((address, _RTDE_PORT), CONNECT_TIMEOUT_S) as connection,
        connection.makefile("rb") as stream,
    ):

        def send_request(package_type: bytes, payload: bytes = b"") -> bytes:
            connection.sendall(_HEADER.pack(_HEADER.size + len(payload), package_type) + payload)
            return _read_package(stream, package_type)

        send_request(b"V", struct.pack(">H", _PROTOCOL_VERSION))
        if b"NOT_FOUND" in send_request(b"O", struct.pack(">d", _RATE_HZ) + _OUTPUTS):
            raise UserError(
                f"The UR at {address} has no RTDE output tcp_offset, so its kinematics cannot be "
                "checked. Update PolyScope to 5.5.1 or later (3.12 on a CB3)."
            )
        send_request(b"S")
        payload = _read_package(stream, b"U")
    if len(payload) != _SAMPLE.size:
        raise ConnectionError(f"an RTDE sample has {len(payload)} bytes, not {_SAMPLE.size}")
    robot_mode, *values = _SAMPLE.unpack(payload)
    if robot_mode not in _POWERED_ROBOT_MODES:
        return None
    joints, tcp_pose, tcp_offset = np.reshape(values, (3, 6))
    return PoseSample(joints, _convert_to_matrix(tcp_pose), _convert_to_matrix(tcp_offset))


def _read_package(stream: BinaryIO, expected_type: bytes) -> bytes:
    """The payload of the next package of this type. The controller may send text in between."""
    while len(header := stream.read(_HEADER.size)) == _HEADER.size:
        size, package_type = _HEADER.unpack(header)
        payload = stream.read(max(size - _HEADER.size, 0))
        if package_type == expected_type:
            return payload
    raise ConnectionError("the RTDE connection was closed")


def _convert_to_matrix(pose: Floats) -> Floats:
    """`pose` is a position in metres and a rotation vector."""
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = cv2.Rodrigues(pose[3:])[0], pose[:3]
    return matrix
