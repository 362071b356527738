"""A Universal Robots arm under joint velocity control, through ur_rtde."""

import time
from contextlib import suppress
from typing import Any, NoReturn

import numpy as np

from maskgcrl.core.arrays import Floats
from maskgcrl.core.devices import DEAD_MAN_S, DeviceFault, Reading
from maskgcrl.core.errors import UserError, require
from maskgcrl.core.interrupts import block_signals
from maskgcrl.core.robots import Arm
from maskgcrl.hardware.commands import NOT_READY, check_velocity
from maskgcrl.hardware.ur_monitor import NOT_RUNNING, PLAYING, STOPPED, UrMonitor, ask_dashboard

__all__ = ["UrArm", "UrMonitor"]

_RATE_HZ = 125.0
_CONTROLLER_STEP_S = 0.002
_FEED_S = DEAD_MAN_S / 5
_SETTLE_S = 1.0
_AT_REST_RAD_S = 0.005
_PROGRAM_ENDED = (
    f"The UR's control program ended: its watchdog heard nothing for {DEAD_MAN_S} s, or it was "
    "stopped on the pendant. Check this computer's load and the pendant, then resume."
)


class UrArm:
    """`read` raises a fault once and then goes on reporting; `move` is refused until `recover`.

    Only `recover` takes control, which ends any program on the robot. From then on the controller's
    watchdog needs a call at least every `DEAD_MAN_S`.
    """

    def __init__(self, address: str, arm: Arm) -> None:
        self._rtde = require("rtde_control", "ur")
        self._address, self._arm = address, arm
        self._acceleration = np.array([joint.acceleration_rad_s2 for joint in arm.joints])
        self._monitor = UrMonitor(address, arm)
        self._control: Any = None
        self._ready = False
        self._rest: Floats = np.zeros(len(arm.joints))
        self._velocity: Floats = self._rest
        self._moved_at = self._sent_at = 0.0

    def read(self) -> Reading:
        if self._ready:
            self._check()
            now = time.monotonic()
            if now - self._moved_at > DEAD_MAN_S:
                self._velocity = self._rest
            # A plain kick shares the command register, and could overwrite a stop not yet read.
            if now - self._sent_at > _FEED_S:
                self._send(self._velocity)
        return self._monitor.read()

    def move(self, velocity: Floats) -> None:
        if not self._ready:
            raise DeviceFault(NOT_READY)
        self._check()
        try:
            check_velocity(self._arm, velocity)
        except DeviceFault as fault:
            self._fail(str(fault))
        self._moved_at = time.monotonic()
        self._send(np.array(velocity))

    def stop(self) -> None:
        # speedStop would block, and starve the watchdog meanwhile.
        if self._ready:
            self._check()
            self._send(self._rest)

    def recover(self) -> None:
        # A new interface each time: ur_rtde may have uploaded its script again, with no watchdog.
        self._release()
        try:
            if self._monitor.lost:
                self._monitor = UrMonitor(self._address, self._arm)
            if hindrance := self._monitor.hindrance():
                raise DeviceFault(hindrance)
            # The arm may have had no power when the monitor connected.
            if self._monitor.check_kinematics() is None:
                raise DeviceFault(NOT_RUNNING)
            self._take_control()
        except UserError as error:
            raise DeviceFault(str(error)) from None

    def close(self) -> None:
        self._release()
        self._monitor.close()

    def _take_control(self) -> None:
        payload = self._arm.compute_controller_payload()
        try:
            # ur_rtde takes a socket call that a signal interrupts for a failed connection.
            with block_signals():
                self._control = self._rtde.RTDEControlInterface(self._address, _RATE_HZ)
            loaded = self._control.setPayload(payload.mass_kg, list(payload.centre_m))
            deadline = time.monotonic() + _SETTLE_S
            while self._monitor.runtime_state != PLAYING and time.monotonic() < deadline:
                time.sleep(1 / _RATE_HZ)
            self._ready = loaded and self._control.setWatchdog(1 / DEAD_MAN_S)
        except (RuntimeError, ValueError) as error:
            raise DeviceFault(
                f"Cannot take control of the UR at {self._address} ({error}). On the pendant, "
                "select Remote Control and disable EtherNet/IP, PROFINET and MODBUS."
            ) from None
        if not self._ready:
            self._fail("The UR refused its payload or watchdog. Check the pendant, then resume.")
        self._send(self._rest)

    def _check(self) -> None:
        if hindrance := self._monitor.hindrance():
            self._fail(hindrance)
        if self._monitor.runtime_state != PLAYING or not self._control.isConnected():
            self._fail(_PROGRAM_ENDED)

    def _send(self, velocity: Floats) -> None:
        started = time.monotonic()
        sent = self._speed(velocity)
        self._velocity, self._sent_at = velocity, time.monotonic()
        # A slow call may have reconnected, and so have restarted the script without its watchdog.
        if not sent or self._sent_at - started > DEAD_MAN_S:
            self._fail(self._monitor.hindrance() or _PROGRAM_ENDED)

    def _speed(self, velocity: Floats) -> bool:
        """All joints arrive together, as soon as the description's accelerations allow."""
        change = np.abs(velocity - self._monitor.read().velocity) + 1e-9
        leading = change.max() / (change / self._acceleration).max()
        try:
            return bool(self._control.speedJ(velocity.tolist(), leading, _CONTROLLER_STEP_S))
        except (RuntimeError, ValueError):
            return False

    def _fail(self, message: str) -> NoReturn:
        self._ready = False
        state = self._monitor.runtime_state
        if state == PLAYING and self._control.isConnected():
            self._speed(self._rest)
        # A safeguard only pauses the program, which would go on at its last speed after a reset.
        if state != STOPPED and not self._monitor.lost:
            with suppress(UserError):
                ask_dashboard(self._address, "stop")
        raise DeviceFault(message)

    def _release(self) -> None:
        """Brake, then end the script: left to the watchdog, that would be a protective stop."""
        if self._control is None:
            return
        with suppress(Exception):
            deadline = time.monotonic() + _SETTLE_S
            while self._ready and time.monotonic() < deadline:
                self.stop()
                time.sleep(_FEED_S)
                reading = self._monitor.read()
                # stopScript waits minutes for an answer, so the link must just have shown life.
                alive = reading.age_s < _FEED_S
                if alive and np.abs(reading.velocity).max() < _AT_REST_RAD_S:
                    self._control.stopScript()
                    break
        # Its destructor disconnects, and sleeps half a second with the GIL held.
        self._control, self._ready = None, False
