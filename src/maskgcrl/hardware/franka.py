"""A Franka Panda or FR3 under joint velocity control, through franky."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np

from maskgcrl.core.arrays import Floats
from maskgcrl.core.devices import DEAD_MAN_S, DeviceFault, Reading
from maskgcrl.core.errors import UserError
from maskgcrl.core.robots import Arm
from maskgcrl.hardware.commands import NOT_READY, check_velocity
from maskgcrl.hardware.franka_gripper import FrankaGripper
from maskgcrl.hardware.franka_link import FrankaLink, extra_load, mode_fault, realtime_problems
from maskgcrl.hardware.franka_models import fr3_speed_limit

__all__ = ["BRAKING_SHARE", "FrankaArm", "FrankaGripper", "FrankaMonitor"]

BRAKING_SHARE = 0.5
"""The share of the description's accelerations that the arm is driven with.

At the full ones a single late packet is a reflex, and franky caps several joints below them.
"""
_JERK_RAMP_S = 0.01
_SETTLE_S = 2.0
_LOAD_RADIUS_M = 0.05


class FrankaArm:
    """`read` raises a fault once and then goes on reporting; `move` is refused until `recover`.

    If the caller stalls, franky's thread brakes after `DEAD_MAN_S`. If the whole process dies or
    freezes, the controller misses its packets and stops in a reflex.
    """

    def __init__(self, address: str, arm: Arm) -> None:
        self._address, self._arm = address, arm
        self._link = FrankaLink(address, arm)
        self._ready = self._moving = False
        try:
            extra_load(arm.compute_controller_payload(), self._link.state())
        except (UserError, DeviceFault) as error:
            self._link.close()
            raise UserError(str(error)) from None

    def read(self) -> Reading:
        with self._faults():
            self._link.robot.poll_motion()
            state = self._link.state()
            if self._ready and (fault := mode_fault(state)):
                raise fault
            return self._link.reading(state)

    def move(self, velocity: Floats) -> None:
        if not self._ready:
            raise DeviceFault(NOT_READY)
        with self._faults():
            check_velocity(self._arm, velocity)
            franky = self._link.franky
            dead_man = franky.Duration(round(DEAD_MAN_S * 1000))
            self._link.start(franky.JointVelocityMotion(self._legal(velocity), duration=dead_man))
            self._moving = True

    def stop(self) -> None:
        with self._faults():
            self._brake()

    def recover(self) -> None:
        self._settle()
        with self._faults():
            if not self._link.connected:
                self._link = FrankaLink(self._address, self._arm)
            fault = mode_fault(self._link.state())
            if fault and fault.reflex:
                self._link.robot.recover_from_errors()
                fault = mode_fault(self._link.state())
            if fault:
                raise fault
            self._configure()
            self._ready = True

    def close(self) -> None:
        self._settle()
        self._link.close()

    def _configure(self) -> None:
        mass_kg, centre_m = extra_load(self._arm.compute_controller_payload(), self._link.state())
        robot = self._link.robot
        # The controller refuses a load without inertia; a small solid ball's is near enough.
        inertia = 0.4 * mass_kg * _LOAD_RADIUS_M**2 * np.eye(3)
        robot.set_load(mass_kg, centre_m.tolist(), inertia.ravel().tolist())
        acceleration = BRAKING_SHARE * np.array([j.acceleration_rad_s2 for j in self._arm.joints])
        robot.joint_acceleration_limit.set(acceleration)
        robot.joint_jerk_limit.set(acceleration / _JERK_RAMP_S)

    def _legal(self, velocity: Floats) -> Floats:
        """Slowed as a whole, so that it stays on the path that the safety filter checked."""
        limit = self._link.robot.joint_velocity_limit.get()
        if self._link.model == "fr3":
            position = np.array(self._link.state().q)
            limit = np.minimum(limit, fr3_speed_limit(position, velocity, DEAD_MAN_S))
        over = np.abs(velocity) > limit
        share = np.min(limit[over] / np.abs(velocity[over]), initial=1.0)
        legal: Floats = np.clip(velocity * share, -limit, limit)
        return legal

    def _brake(self) -> None:
        # Each new stop motion would put off the end of the one before it.
        moving, self._moving = self._moving, False
        if moving and self._link.connected and self._link.robot.is_in_control:
            self._link.start(self._link.franky.JointVelocityStopMotion())

    def _settle(self) -> None:
        self._ready = False
        with suppress(Exception):
            self._brake()
        with suppress(Exception):
            self._link.robot.join_motion(_SETTLE_S)

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (RuntimeError, UserError, self._link.franky.Exception) as error:
            self._ready = False
            with suppress(Exception):
                self._brake()
            raise self._diagnose(error) from None

    def _diagnose(self, error: Exception) -> DeviceFault:
        if isinstance(error, DeviceFault):
            return error
        if isinstance(error, UserError):
            return DeviceFault(str(error))
        # A reflex and a user stop abort a motion alike; only the state tells them apart.
        try:
            fault = mode_fault(self._link.state())
        except DeviceFault as lost:
            return lost
        return fault or DeviceFault(f"The Franka stopped ({error}). Check Desk, then resume.")


class FrankaMonitor:
    """Watches the arm without commanding it. Connect first, then begin hand-guiding."""

    def __init__(self, address: str, arm: Arm) -> None:
        self._link, self._payload = FrankaLink(address, arm), arm.compute_controller_payload()
        self.flange_error = self._link.flange_error

    def read(self) -> Reading:
        return self._link.reading(self._link.state())

    def problems(self) -> list[str]:
        problems = []
        try:
            state = self._link.state()
            if fault := mode_fault(state):
                problems.append(str(fault))
            extra_load(self._payload, state)
        except (DeviceFault, UserError) as error:
            problems.append(str(error))
        return problems + realtime_problems()

    def close(self) -> None:
        self._link.close()
