"""From a robot's description to its devices, without moving anything."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Any

from maskgcrl.core.devices import GripperDevice, RobotDevice
from maskgcrl.core.errors import UserError
from maskgcrl.core.robots import Arm, Base
from maskgcrl.hardware.drivers import driver_of
from maskgcrl.hardware.gripper import AbsentGripper
from maskgcrl.ros.create3 import VELOCITY_TOPICS, connect_create3
from maskgcrl.ros.node import GraphNode
from maskgcrl.ros.settings import DriverSettings


@dataclass(frozen=True)
class Connection:
    robot: RobotDevice
    gripper: GripperDevice | None = None
    braking_share: float = 1.0
    lacks_rig: bool = False
    own_topics: tuple[str, ...] = ()
    """Topics on which the robot obeys anyone, so that only its driver may publish them."""


def _arm(node: GraphNode[DriverSettings], arm: Arm, devices: ExitStack) -> Connection:
    settings, vendor = node.settings, driver_of(arm)
    if not settings.robot_ip:
        raise UserError("A real arm needs its address, as robot_ip.")
    robot = devices.enter_context(closing(vendor.arm(settings.robot_ip, arm)))
    gripper: GripperDevice | None = None
    if settings.gripper:
        try:
            gripper = devices.enter_context(closing(vendor.gripper(settings.robot_ip, arm)))
        except UserError as error:
            gripper = AbsentGripper(f"{error} Then restart the driver.")
            node.get_logger().warning(
                f"{error} Reaching needs no gripper: gripper:=false leaves it out."
            )
    return Connection(robot, gripper, vendor.braking_share, lacks_rig=not settings.rig)


def _base(node: GraphNode[DriverSettings], base: Base, devices: ExitStack) -> Connection:
    robot = devices.enter_context(closing(connect_create3(node, base)))
    return Connection(robot, own_topics=tuple({topic.name for topic in VELOCITY_TOPICS}))


_KINDS: dict[str, Callable[[GraphNode[DriverSettings], Any, ExitStack], Connection]] = {
    "arm": _arm,
    "base": _base,
}


def connect(node: GraphNode[DriverSettings], devices: ExitStack) -> Connection:
    """Closing `devices` disconnects."""
    return _KINDS[node.task.robot.kind](node, node.task.robot, devices)
