"""What a driver needs of a robot, a gripper or a camera, real or simulated."""

from dataclasses import dataclass
from typing import Protocol

from maskgcrl.core.arrays import Floats, Image

DEAD_MAN_S = 0.1
"""A controller that hears nothing from its driver for this long brakes by itself."""


class DeviceFault(RuntimeError):
    """A device cannot go on. The message names the cause and what to do."""

    def __init__(self, message: str, *, reflex: bool = False) -> None:
        super().__init__(message)
        self.reflex = reflex
        """Whether software may clear it unasked. Never true of a protective or emergency stop."""


@dataclass(frozen=True)
class Reading:
    position: Floats
    """Joint positions in radians, in the description's order; empty for a base."""
    velocity: Floats
    """One value an action axis."""
    age_s: float = 0.0
    """How long ago the robot's own clock was last seen to advance."""


class RobotDevice(Protocol):
    """Called from one thread, every few milliseconds. Any method may raise `DeviceFault`."""

    def read(self) -> Reading:
        """The newest state, without waiting. Also keeps an idle controller's watchdog fed."""
        ...

    def move(self, velocity: Floats) -> None:
        """Run at this velocity until the next call, or for `DEAD_MAN_S` at most."""
        ...

    def stop(self) -> None:
        """Tell the robot to brake now. Harmless at rest."""
        ...

    def recover(self) -> None:
        """Become ready to move, at the start or after a fault, without moving. May take seconds."""
        ...

    def close(self) -> None:
        """Stop and disconnect. Never raises."""
        ...


@dataclass(frozen=True)
class Grip:
    width_m: float
    holding: bool


class GripperDevice(Protocol):
    """No method blocks."""

    def command(self, close: bool) -> None: ...

    def read(self) -> Grip: ...

    def close(self) -> None:
        """Disconnect, leaving the fingers as they are."""
        ...


@dataclass(frozen=True)
class Intrinsics:
    """In pixels, with the first pixel's centre at 0, as in `CameraInfo`."""

    fx: float
    fy: float
    cx: float
    cy: float


@dataclass(frozen=True)
class Frame:
    image: Image
    stamp_ns: int
    """When it was captured, on the clock of `time.time_ns`."""
    intrinsics: Intrinsics


class CameraDevice(Protocol):
    def read(self) -> Frame | None:
        """Wait briefly for the next frame. None while the camera is away: it reopens by itself."""
        ...

    def close(self) -> None: ...
