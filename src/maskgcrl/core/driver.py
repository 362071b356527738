"""What every driver does between the graph and its robot, real or simulated."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from maskgcrl.core.arrays import Floats
from maskgcrl.core.devices import DEAD_MAN_S, DeviceFault, Reading, RobotDevice
from maskgcrl.core.homing import Blocked, Homing
from maskgcrl.core.robots import Arm
from maskgcrl.core.safety import SafetyFilter
from maskgcrl.core.task import Task

TICK_S = 0.01
SILENCE_S = 0.12
"""Commands, images or joint states that stop for this long stop the robot."""
MAX_COMMAND_AGE_S = 0.3
"""A command is as old as the frame that it answers."""
HOMING_RAD_S = 0.4
_SLOWEST_TICK_S = 2 * TICK_S
_RECOVERY_PAUSE_S = 1.0
_RECOVERY_WINDOW_S = 600.0

Mode = Literal["stopped", "ready", "homing"]


@dataclass(frozen=True)
class DriverState:
    mode: Mode
    reason: str
    """Why it is stopped."""
    stops: int
    """How often it has stopped, so that a listener misses none."""


@dataclass(frozen=True)
class Stop:
    reason: str
    kind: Literal["asked", "late", "reflex", "fault"] = "fault"


class Driver:
    """Checks commands, filters them, watches for silence, homes, and latches every stop.

    It reads no clock. Every `now` is in seconds on a clock that never jumps.
    """

    def __init__(
        self, task: Task, device: RobotDevice, guard: SafetyFilter, recoveries: int = 0
    ) -> None:
        """It starts stopped. It clears up to `recoveries` reflexes in ten minutes by itself."""
        self._device, self._names, self._filter = device, task.robot.action_names, guard
        speed = min(HOMING_RAD_S, task.settings.speed)
        self._way_home = Homing(task.robot, speed) if isinstance(task.robot, Arm) else None
        self._recoveries, self._recovered = recoveries, list[float]()
        self.stopped: Stop | None = Stop("waiting for resume", "asked")
        self.reading: Reading | None = None
        self._stops, self._homing = 0, False
        self._wanted, self._sent = np.zeros((2, len(self._names)))
        self._command_at = self._image_at = self._stopped_at = self._ticked_at = -np.inf
        self._behind_s = 0.0

    @property
    def state(self) -> DriverState:
        mode: Mode = "stopped" if self.stopped else "homing" if self._homing else "ready"
        return DriverState(mode, self.stopped.reason if self.stopped else "", self._stops)

    def saw_image(self, now: float) -> None:
        self._image_at = now

    def command(
        self, names: Sequence[str], values: Sequence[float], age_s: float, now: float
    ) -> None:
        """Take a velocity for the ticks to come. All zeros is a rest, which needs no repeating."""
        if self.stopped:
            return
        if sorted(names) != sorted(self._names) or len(values) != len(names):
            given = f"{len(values)} velocities for {', '.join(names) or 'no joints'}"
            self.stop(Stop(f"a command had {given}, not one for each of {', '.join(self._names)}"))
        elif not np.isfinite(values).all():
            self.stop(Stop("a command held a value that is not finite"))
        elif any(values) and not abs(age_s) <= MAX_COMMAND_AGE_S:
            when = f"{abs(age_s):.2f} s {'old' if age_s > 0 else 'in the future'}"
            self.stop(Stop(f"a command's stamp was {when}; are the clocks in step?", "late"))
        elif not self._homing:
            self._wanted = np.array([values[names.index(name)] for name in self._names])
            self._command_at = now

    def renew_command(self, now: float) -> None:
        """In lock-step no time passes between a command and its tick, however slow the computer."""
        self._command_at = self._ticked_at = now

    def stop(self, stop: Stop) -> None:
        """Brake, and stay stopped until `resume`. A stop that software may clear gives way."""
        if self.stopped:
            if self.stopped.kind in ("asked", "fault") or stop.kind in ("late", self.stopped.kind):
                return
            if stop.kind == "reflex":
                # Clearing the reflex must not also clear the stop that came before it.
                stop = Stop(f"{self.stopped.reason}; and then {stop.reason}")
        self._stops += self.stopped is None
        self.stopped, self._stopped_at = stop, np.inf
        self.rest()
        try:
            self._device.stop()
        except DeviceFault as fault:
            self.stopped = Stop(f"{stop.reason}; and then {fault}")

    def rest(self) -> None:
        """Forget all motion, as when the robot has been stopped or put back."""
        self._homing = False
        self._wanted, self._sent = np.zeros((2, len(self._names)))

    def resume(self) -> None:
        """Become ready, at rest. Raises `DeviceFault` if the robot cannot."""
        if self.stopped:
            try:
                self._device.recover()
            except DeviceFault as fault:
                self.stopped = Stop(str(fault))
                raise
            self.stopped = None

    def go_home(self, now: float) -> None:
        """Start homing, if ready. `state` tells when it is over."""
        if not self.stopped:
            self._wanted = np.zeros(len(self._names))
            if self._way_home:
                self._homing = True
                self._way_home.restart()

    def tick(self, now: float) -> None:
        """Read the robot and send it its next velocity."""
        # Short stalls in a row delay braking as much as one long one, so they add up.
        behind_s = max(self._behind_s + now - self._ticked_at - _SLOWEST_TICK_S, 0.0)
        self._behind_s, self._ticked_at = behind_s if self._sent.any() else 0.0, now
        self.reading = None
        try:
            self.reading = self._device.read()
            if not self.stopped:
                self._drive(self.reading, now)
        except DeviceFault as fault:
            self.stop(Stop(str(fault), "reflex" if fault.reflex else "fault"))
        if self.stopped and self.stopped.kind == "reflex":
            self._recover(self.stopped, now)

    def _drive(self, reading: Reading, now: float) -> None:
        moving = self._homing or self._wanted.any()
        if not (moving or self._sent.any()):
            return
        if not (reading.age_s <= SILENCE_S and np.isfinite(reading.position).all()):
            self.stop(Stop("the robot's state stopped coming"))
        elif moving and now - self._image_at > SILENCE_S:
            self.stop(Stop("images stopped coming", "late"))
        elif self._wanted.any() and now - self._command_at > SILENCE_S:
            self.stop(Stop("commands stopped coming", "late"))
        elif self._way_home and self._behind_s > DEAD_MAN_S:
            self.stop(Stop("the driver stalled; is its computer overloaded?", "late"))
        else:
            if self._way_home:
                self._way_home.passed(reading.position)
            wanted = self._homeward(reading.position, now) if self._homing else self._wanted
            if not self.stopped:
                self._sent = self._filter(wanted[None], self._sent[None], reading.position[None])[0]
                self._device.move(self._sent)

    def _homeward(self, joints: Floats, now: float) -> Floats:
        assert self._way_home
        velocity = None
        try:
            velocity = self._way_home(joints, now)
        except Blocked as error:
            self.stop(Stop(str(error)))
        self._homing = velocity is not None
        return np.zeros_like(joints) if velocity is None else velocity

    def _recover(self, stop: Stop, now: float) -> None:
        self._stopped_at = min(self._stopped_at, now)
        self._recovered = [at for at in self._recovered if now - at < _RECOVERY_WINDOW_S]
        if len(self._recovered) >= self._recoveries:
            self.stopped = Stop(stop.reason)
        elif now - self._stopped_at >= _RECOVERY_PAUSE_S:
            self._recovered.append(now)
            try:
                self.resume()
            except DeviceFault:
                return
