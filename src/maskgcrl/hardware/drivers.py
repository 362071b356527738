"""The arm drivers, by the name that a robot description gives."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import entry_points
from typing import Protocol

from maskgcrl.core.devices import GripperDevice, Reading, RobotDevice
from maskgcrl.core.errors import unknown
from maskgcrl.core.robots import Arm
from maskgcrl.hardware.franka import BRAKING_SHARE, FrankaArm, FrankaGripper, FrankaMonitor
from maskgcrl.hardware.robotiq import RobotiqGripper
from maskgcrl.hardware.ur import UrArm, UrMonitor


class Monitor(Protocol):
    """Watches an arm without taking control of it.

    One that has called `check_kinematics` may keep the result in an attribute `flange_error`.
    """

    def read(self) -> Reading: ...

    def problems(self) -> list[str]:
        """What stands in the way of a run, each with how to mend it."""
        ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class Driver:
    """Each class connects to an address without moving anything, or raises `UserError`."""

    arm: Callable[[str, Arm], RobotDevice]
    gripper: Callable[[str, Arm], GripperDevice]
    monitor: Callable[[str, Arm], Monitor]
    braking_share: float = 1.0
    """The share of the description's accelerations that a safety filter may count on."""


DRIVERS: dict[str, Driver] = {
    "franka": Driver(FrankaArm, FrankaGripper, FrankaMonitor, BRAKING_SHARE),
    "ur": Driver(UrArm, RobotiqGripper, UrMonitor),
}


def driver_of(arm: Arm) -> Driver:
    """A shipped driver, or one that an installed package declares."""
    added = entry_points(group="maskgcrl.drivers")
    if arm.driver in DRIVERS:
        return DRIVERS[arm.driver]
    if arm.driver is None or arm.driver not in added.names:
        raise unknown("driver", arm.driver, [*DRIVERS, *added.names])
    driver: Driver = added[arm.driver].load()
    return driver
