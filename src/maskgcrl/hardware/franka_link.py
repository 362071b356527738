"""A connection to a Franka controller, and what its state means."""

import os
import re
import resource
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from maskgcrl.core.arrays import Floats
from maskgcrl.core.devices import DeviceFault, Reading
from maskgcrl.core.errors import UserError, require
from maskgcrl.core.rig import Payload
from maskgcrl.core.robots import Arm
from maskgcrl.hardware.franka_models import check_description, connected_model
from maskgcrl.hardware.freshness import LOST_S, Freshness
from maskgcrl.hardware.kinematics_check import FlangeError, check_kinematics
from maskgcrl.hardware.text_socket import TextSocket

_PORT = 1337
_HANG_UP_S = 0.1
_WHEELS = "https://timschneider42.github.io/franky/whl/by-robot-server-version"
_MASS_TOLERANCE_KG = 0.02
_MODES = {
    "UserStopped": "The Franka's user stop is pressed. Release it once the workspace is clear.",
    "Guiding": "The Franka is being hand-guided. Let go of it and select Execution in Desk.",
    "Other": "The Franka is not ready. In Desk, clear its messages and unlock the joints.",
}


class FrankaLink:
    """Connecting moves nothing, though franky sets the collision thresholds to 20 N·m and 30 N."""

    def __init__(self, address: str, arm: Arm) -> None:
        self.franky = require("franky", "franka")
        self._address, self._freshness = address, Freshness()
        # libfranka gives the thread that connects the top real-time priority, and franky's 1 kHz
        # loop inherits that of the thread that starts it. No other Python code should run there.
        self._urgent = ThreadPoolExecutor(1, "franka")
        self._robot: Any = None
        try:
            self._robot = self._urgent.submit(self._connect).result()
            self.model = connected_model(self._robot)
            check_description(arm, self.model)
            self.flange_error = self._check_kinematics(arm)
        except BaseException:
            self.close()
            raise

    @property
    def connected(self) -> bool:
        return self._robot is not None

    @property
    def robot(self) -> Any:
        if self._robot is None:
            raise self._lost()
        return self._robot

    def state(self) -> Any:
        # On a dead link an idle robot raises after a second, and a moving one repeats itself.
        with suppress(self.franky.NetworkException, self.franky.ProtocolException):
            state = self.robot.state
            if self._freshness.age_s(state.time.to_sec()) <= LOST_S:
                return state
        self.close()
        raise self._lost()

    def reading(self, state: Any) -> Reading:
        age_s = self._freshness.age_s(state.time.to_sec())
        return Reading(np.array(state.q), np.array(state.dq), age_s)

    def start(self, motion: Any) -> None:
        self._urgent.submit(lambda: self.robot.move(motion, asynchronous=True)).result()

    def close(self) -> None:
        # franky's destructor waits for the controller's answer, which may never come.
        last_reference, self._robot = [self._robot], None
        hang_up = threading.Thread(target=last_reference.clear, name="franka-close", daemon=True)
        hang_up.start()
        hang_up.join(_HANG_UP_S)
        self._urgent.shutdown(wait=False)

    def _check_kinematics(self, arm: Arm) -> FlangeError:
        try:
            state = self.state()
        except DeviceFault as fault:
            raise UserError(str(fault)) from None
        return check_kinematics(arm, np.array(state.q), state.O_T_EE.matrix, state.F_T_EE.matrix)

    def _lost(self) -> DeviceFault:
        return DeviceFault(
            f"The link to the Franka at {self._address} is lost. "
            "Check the cable and that FCI is active in Desk."
        )

    def _connect(self) -> Any:
        franky = self.franky
        try:
            knock(self._address, _PORT)
            # Late packets end in a reflex, which is a safe stop, so any kernel may try.
            return franky.Robot(self._address, realtime_config=franky.RealtimeConfig.Ignore)
        except franky.IncompatibleVersionException as error:
            found = re.search(r"server version: (\d+)", str(error), re.IGNORECASE)
            raise UserError(
                f"The installed franky does not speak this robot's protocol ({error}). PyPI's "
                "wheel is for a current FR3; a Panda or an older FR3 needs its own: "
                "pip install --force-reinstall --no-deps franky-control "
                f"--index-url {_WHEELS}/{found[1] if found else 'SERVER_VERSION'}/"
            ) from None
        except (OSError, franky.Exception) as error:
            raise UserError(
                f"Cannot connect to a Franka at {self._address} ({error}). Check the address and "
                "the cable, unlock the joints and activate FCI in Desk, release the user stop, "
                "and close any other program that is connected to the robot."
            ) from None


def knock(address: str, port: int) -> None:
    """Raise `OSError` within seconds where libfranka would wait a minute for an answer."""
    TextSocket(address, port).close()
    # The controller serves one client at a time, and has to see this one leave.
    time.sleep(_HANG_UP_S)


def mode_fault(state: Any) -> DeviceFault | None:
    """Why the arm cannot move in this state, if it cannot."""
    mode = state.robot_mode.name
    if mode in _MODES:
        return DeviceFault(_MODES[mode])
    if mode != "Reflex":
        return None
    errors = state.current_errors
    names = [name for name in dir(errors) if getattr(errors, name) is True]
    late = realtime_problems() if "communication_constraints_violation" in names else []
    message = f"The Franka stopped in a reflex ({', '.join(names) or 'no cause given'})."
    advice = "Check that it touches nothing and that the rig's payload is right, then resume."
    return DeviceFault(" ".join([message, *(late or [advice])]), reflex=True)


def extra_load(payload: Payload, state: Any) -> tuple[float, Floats]:
    """The mass and centre of what the flange carries beyond the end effector set in Desk."""
    mass_kg = payload.mass_kg - state.m_ee
    if mass_kg < -_MASS_TOLERANCE_KG:
        raise UserError(
            f"The rig's payload is {payload.mass_kg} kg, less than the {state.m_ee:.2f} kg end "
            "effector set in Desk. Give the rig everything on the flange, or correct Desk."
        )
    if mass_kg < _MASS_TOLERANCE_KG:
        return 0.0, np.zeros(3)
    moment = payload.mass_kg * np.array(payload.centre_m) - state.m_ee * np.array(state.F_x_Cee)
    return mass_kg, moment / mass_kg


def realtime_problems() -> list[str]:
    """What makes this computer likely to miss the controller's 1 ms deadline."""
    problems = []
    if not Path("/sys/kernel/realtime").exists() and "PREEMPT_RT" not in os.uname().version:
        problems.append(
            "This kernel is not real-time, so a Franka may stop with "
            "communication_constraints_violation. Run the driver on a PREEMPT_RT kernel."
        )
    top = os.sched_get_priority_max(os.SCHED_FIFO)
    if os.geteuid() != 0 and 0 <= resource.getrlimit(resource.RLIMIT_RTPRIO)[0] < top:
        problems.append(
            "This user may not use real-time priority, which a Franka's 1 kHz loop needs. "
            f"Add `YOUR_USER - rtprio {top}` to /etc/security/limits.conf and log in again."
        )
    return problems
