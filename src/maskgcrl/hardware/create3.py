"""An iRobot Create 3 as a device: when it is sent what, and which of its hazards stop it."""

import math
import time
from collections.abc import Callable, Iterable
from typing import Protocol

import numpy as np

from maskgcrl.core.arrays import Floats
from maskgcrl.core.devices import DEAD_MAN_S, DeviceFault, Reading
from maskgcrl.core.robots import Base
from maskgcrl.hardware.commands import NOT_READY, check_velocity
from maskgcrl.hardware.freshness import LOST_S

# The backup limit (0) and a nearby obstacle (5) are part of ordinary driving.
_HAZARDS = {4: "a dropped wheel", 2: "a cliff", 3: "a stalled wheel", 1: "a bump"}
_BUMP = 1
# Its processor cannot keep up with a command at each of the driver's ticks.
_SEND_EVERY_S = 0.025
# Wi-Fi loses messages, so a stop is said more than once.
_REPEAT_STOP_S = 0.3
_WHERE = (
    "Check that it is on, and that it shares this graph's namespace, ROS_DOMAIN_ID and "
    "RMW_IMPLEMENTATION."
)


class Link(Protocol):
    def connect(self) -> bool:
        """Find the topic that the robot takes velocities on, without sending any."""
        ...

    def send(self, velocity: Floats) -> None: ...


class Create3:
    """It sends nothing before `recover`, and nothing at rest, where the robot's buttons rule."""

    def __init__(self, base: Base, link: Link, clock: Callable[[], float] = time.monotonic) -> None:
        self._base, self._link, self._clock = base, link, clock
        self._ready = False
        self._velocity: Floats = np.zeros(2)
        self._measured: Floats = np.zeros(2)
        self._odometry_ns: int | None = None
        self._heard_at = self._sent_at = self._moved_at = self._send_until = -math.inf
        self._hazard: DeviceFault | None = None
        self._unreported: DeviceFault | None = None

    def on_odometry(self, stamp_ns: int, linear: float, angular: float) -> None:
        """The robot's clock need not agree with this one; it only has to advance."""
        if stamp_ns != self._odometry_ns:
            self._odometry_ns, self._heard_at = stamp_ns, self._clock()
            self._measured = np.array([linear, angular])

    def on_hazards(self, kinds: Iterable[int]) -> None:
        """`kinds` are the `type`s of a `HazardDetectionVector`."""
        present = set(kinds)
        self._hazard = None
        if found := [kind for kind in _HAZARDS if kind in present]:
            names = " and ".join(_HAZARDS[kind] for kind in found)
            self._hazard = DeviceFault(
                f"The Create 3 reports {names}. Put it on clear floor, then resume.",
                reflex=found == [_BUMP],
            )
            # A hazard may be over before the next `read`, and a bump must not hide a cliff.
            if self._unreported is None or self._unreported.reflex:
                self._unreported = self._hazard

    def read(self) -> Reading:
        now = self._clock()
        fault, self._unreported = self._unreported, None
        if self._ready and (fault := fault or self._silence()):
            self._ready = False
            self.stop()
            raise fault
        if fault and not fault.reflex:
            raise fault
        if now - self._moved_at > DEAD_MAN_S:
            self.stop()
        if now < self._send_until and now - self._sent_at >= _SEND_EVERY_S:
            self._send()
        return Reading(np.zeros(0), self._measured, min(now - self._heard_at, LOST_S))

    def move(self, velocity: Floats) -> None:
        if not self._ready:
            raise DeviceFault(NOT_READY)
        check_velocity(self._base, velocity)
        if not velocity.any():
            self.stop()
            return
        self._velocity, self._moved_at = velocity, self._clock()
        self._send_until = math.inf
        if self._moved_at - self._sent_at >= _SEND_EVERY_S:
            self._send()

    def stop(self) -> None:
        if self._velocity.any():
            self._velocity, self._send_until = np.zeros(2), self._clock() + _REPEAT_STOP_S
            self._send()

    def recover(self) -> None:
        if fault := self._silence() or self._hazard:
            raise fault
        if not self._link.connect():
            raise DeviceFault(f"No Create 3 subscribes to cmd_vel. {_WHERE}")
        self._ready, self._unreported = True, None

    def close(self) -> None:
        self.stop()
        self._ready = False
        for _ in range(3 if self._clock() < self._send_until else 0):
            time.sleep(_SEND_EVERY_S)
            self._send()

    def _silence(self) -> DeviceFault | None:
        if self._clock() - self._heard_at > LOST_S:
            return DeviceFault(f"No odom is coming from the Create 3. {_WHERE}")
        return None

    def _send(self) -> None:
        self._sent_at = self._clock()
        self._link.send(self._velocity)
