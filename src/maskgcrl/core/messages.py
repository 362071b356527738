"""The values in standard ROS messages, whichever library read them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from maskgcrl.core.arrays import Floats
from maskgcrl.core.devices import Grip, Intrinsics
from maskgcrl.core.driver import DriverState


def stamp_of(message: Any) -> int:
    stamp = message.header.stamp
    return int(stamp.sec * 10**9 + stamp.nanosec)


def read_camera_info(message: Any) -> tuple[Intrinsics, int, int]:
    k = message.k.tolist()
    return Intrinsics(k[0], k[4], k[2], k[5]), message.height, message.width


def read_joints(message: Any, names: Sequence[str]) -> tuple[Floats, Floats] | None:
    """Positions and velocities in the order of `names`, or None from a message of other joints."""
    known = list(message.name)
    if not set(names) <= set(known) or len(message.position) != len(known):
        return None
    order = [known.index(name) for name in names]
    velocity = message.velocity if len(message.velocity) == len(known) else np.zeros(len(known))
    joints = np.array([message.position, velocity])[:, order]
    return (joints[0], joints[1]) if np.isfinite(joints).all() else None


def read_point(message: Any) -> Floats:
    return np.array([message.point.x, message.point.y, message.point.z])


def read_grip(message: Any) -> Grip:
    return Grip(message.position[0], message.effort[0] > 0)


def read_command(message: Any) -> tuple[list[str], list[float]]:
    """The axes and their velocities, from a `JointState`, a `TwistStamped` or a `Twist`."""
    if hasattr(message, "velocity"):
        return list(message.name), list(message.velocity)
    twist = getattr(message, "twist", message)
    return ["linear", "angular"], [twist.linear.x, twist.angular.z]


def read_driver_state(message: Any) -> DriverState:
    status = message.status[0]
    values = {pair.key: pair.value for pair in status.values}
    return DriverState(values["mode"], status.message, int(values["stops"]))
