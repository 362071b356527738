"""Conversions between the package's values and standard ROS messages."""

import json
from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from geometry_msgs.msg import TwistStamped
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, JointState
from std_msgs.msg import String

from maskgcrl.core.arrays import Array, Floats
from maskgcrl.core.devices import Intrinsics
from maskgcrl.core.driver import DriverState
from maskgcrl.core.images import encode_jpeg
from maskgcrl.core.messages import read_camera_info as read_camera_info
from maskgcrl.core.messages import read_command as read_command
from maskgcrl.core.messages import read_driver_state as read_driver_state
from maskgcrl.core.messages import read_joints as read_joints
from maskgcrl.core.messages import stamp_of as stamp_of
from maskgcrl.core.robots import Arm, Base
from maskgcrl.core.urdf import CAMERA_FRAME
from maskgcrl.ros import topics


def stamped(kind: Any, stamp_ns: int, frame: str = "") -> Any:
    message = kind()
    header = message.header
    header.stamp.sec, header.stamp.nanosec = divmod(stamp_ns, 10**9)
    header.frame_id = frame
    return message


def json_message(**fields: Any) -> Any:
    """Arrays become lists, whose numbers read back to the last bit."""
    return String(data=json.dumps(fields, default=lambda array: array.tolist()))


def set_xyz(vector: Any, xyz: Sequence[float] | Floats) -> None:
    vector.x, vector.y, vector.z = map(float, xyz)


def image_message(pixels: Array, stamp_ns: int) -> Any:
    """An RGB image or a mask."""
    message = stamped(Image, stamp_ns, CAMERA_FRAME)
    message.height, message.width = pixels.shape[:2]
    message.encoding, message.step = "rgb8" if pixels.ndim == 3 else "mono8", pixels[0].size
    # rclpy checks bytes and lists element by element, and takes an array as it is.
    data = array("B")
    data.frombytes(np.ascontiguousarray(pixels).data.cast("B"))
    message.data = data
    return message


def compressed_message(image: Array, stamp_ns: int) -> Any:
    message = stamped(CompressedImage, stamp_ns, CAMERA_FRAME)
    message.format, message.data = "rgb8; jpeg compressed bgr8", array("B", encode_jpeg(image))
    return message


def camera_info(intrinsics: Intrinsics, height: int, width: int, stamp_ns: int) -> Any:
    message = stamped(CameraInfo, stamp_ns, CAMERA_FRAME)
    message.height, message.width, message.distortion_model = height, width, "plumb_bob"
    k = np.array([[intrinsics.fx, 0, intrinsics.cx], [0, intrinsics.fy, intrinsics.cy], [0, 0, 1]])
    message.d, message.r = array("d", [0.0] * 5), np.eye(3).ravel()
    message.k, message.p = k.ravel(), np.column_stack([k, np.zeros(3)]).ravel()
    return message


def joint_message(
    names: Sequence[str], stamp_ns: int, frame: str = "", **columns: Sequence[float] | Floats
) -> Any:
    """`columns` are any of position, velocity and effort."""
    message = stamped(JointState, stamp_ns, frame)
    message.name = list(names)
    for column, values in columns.items():
        setattr(message, column, array("d", values))
    return message


def command_topic(robot: Arm | Base) -> topics.Topic:
    return topics.JOINT_COMMAND if isinstance(robot, Arm) else topics.BASE_COMMAND


def command_message(robot: Arm | Base, velocity: Floats, stamp_ns: int, simulated: bool) -> Any:
    frame = topics.SIMULATED if simulated else ""
    if isinstance(robot, Arm):
        names = (*robot.action_names, topics.GRIPPER)[: len(velocity)]
        return joint_message(names, stamp_ns, frame, velocity=velocity)
    message = stamped(TwistStamped, stamp_ns, frame)
    message.twist.linear.x, message.twist.angular.z = map(float, velocity)
    return message


def status_message(name: str, problem: str, values: dict[str, Any], stamp_ns: int) -> Any:
    message = stamped(DiagnosticArray, stamp_ns)
    level = DiagnosticStatus.WARN if problem else DiagnosticStatus.OK
    pairs = [KeyValue(key=key, value=str(value)) for key, value in values.items()]
    message.status = [DiagnosticStatus(level=level, name=name, message=problem, values=pairs)]
    return message


def driver_state_message(state: DriverState, stamp_ns: int) -> Any:
    return status_message(
        "driver", state.reason, {"mode": state.mode, "stops": state.stops}, stamp_ns
    )
