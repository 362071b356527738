"""A read-only view of a Universal Robots controller: its RTDE outputs and its dashboard."""

import re
import time
from contextlib import closing
from typing import Any

import numpy as np

from maskgcrl.core.devices import Reading
from maskgcrl.core.errors import UserError, require
from maskgcrl.core.interrupts import block_signals
from maskgcrl.core.robots import Arm
from maskgcrl.hardware.freshness import LOST_S, Freshness
from maskgcrl.hardware.kinematics_check import FlangeError, check_kinematics
from maskgcrl.hardware.text_socket import CONNECT_TIMEOUT_S, TextSocket
from maskgcrl.hardware.ur_pose import read_pose_sample

STOPPED, PLAYING = 1, 2
"""Values of the controller's `runtime_state`."""
NOT_RUNNING = "The UR is not running. Power it on and release the brakes on the pendant."

_DASHBOARD_PORT = 29999
_RATE_HZ = 250.0
_OUTPUTS = [
    "timestamp",
    "actual_q",
    "actual_qd",
    "robot_mode",
    "safety_mode",
    "runtime_state",
    "target_speed_fraction",
]
_RUNNING = 7
_NORMAL_OR_REDUCED = (1, 2)
_EMERGENCY = "is in an emergency stop. Once it is safe, release the button and restart the arm"
_SAFETY_MODES = {
    3: "is in a protective stop. Find the cause, then enable the robot",
    4: "is outside its safety limits. Move it back",
    5: "is in a safeguard stop. Clear the safeguard and check it",
    6: _EMERGENCY,
    7: _EMERGENCY,
}


def ask_dashboard(address: str, request: str) -> str:
    try:
        with closing(TextSocket(address, _DASHBOARD_PORT)) as dashboard:
            dashboard.receive()
            return dashboard.ask(request)
    except OSError as error:
        raise _unreachable(address, error) from None


def _unreachable(address: str, cause: object) -> UserError:
    return UserError(
        f"Cannot connect to a UR controller at {address} ({cause}). Check the address and the "
        "cable, and enable the Dashboard, Primary, Real-Time and RTDE services on the pendant."
    )


def _check_model(address: str, arm: Arm) -> None:
    """A description is held to the model in its name, as in `ur10e` or `my-ur10e`."""
    described = re.search(r"ur(\d+)(e?)", arm.name.lower())
    # The dashboard calls a UR10e "UR10"; only PolyScope 3 marks the older arm of that name.
    model = re.match(r"UR(\d+)", ask_dashboard(address, "get robot model"))
    older = re.search(r"\b3\.\d+\.\d+\.", ask_dashboard(address, "PolyscopeVersion")) is not None
    if len(arm.joints) != 6:
        raise UserError(f"A UR has 6 joints and {arm.name!r} has {len(arm.joints)}. Use a UR's.")
    if described and ((model and model[1] != described[1]) or (older and described[2])):
        raise UserError(
            f"The robot at {address} is a {'CB3 ' if older else ''}{model[0] if model else 'UR'}, "
            f"not the {arm.name} that is described. Give a description of the connected arm."
        )


class UrMonitor:
    """Leaves a running program alone, and works in local mode and during freedrive."""

    def __init__(self, address: str, arm: Arm) -> None:
        rtde = require("rtde_receive", "ur")
        self._address, self._freshness = address, Freshness()
        self._arm = arm
        _check_model(address, arm)
        self.flange_error = self.check_kinematics()
        try:
            with block_signals():
                self._outputs: Any = rtde.RTDEReceiveInterface(address, _RATE_HZ, _OUTPUTS)
        except RuntimeError as error:
            raise _unreachable(address, error) from None
        deadline = time.monotonic() + CONNECT_TIMEOUT_S
        while not self._outputs.getTimestamp():
            if time.monotonic() > deadline:
                self.close()
                raise _unreachable(address, "it sends no state")
            time.sleep(1 / _RATE_HZ)

    def check_kinematics(self) -> FlangeError | None:
        """Raise `UserError` if the description is another arm's. None if the arm has no power."""
        try:
            sample = read_pose_sample(self._address)
        except OSError as error:
            raise _unreachable(self._address, error) from None
        return check_kinematics(self._arm, *sample) if sample else None

    def read(self) -> Reading:
        outputs = self._outputs
        return Reading(np.array(outputs.getActualQ()), np.array(outputs.getActualQd()), self.age_s)

    @property
    def age_s(self) -> float:
        return self._freshness.age_s(self._outputs.getTimestamp())

    @property
    def lost(self) -> bool:
        return self.age_s > LOST_S or not self._outputs.isConnected()

    @property
    def runtime_state(self) -> int:
        return int(self._outputs.getRuntimeState())

    def hindrance(self) -> str | None:
        """Why the arm cannot move now, if it cannot. Does not wait."""
        if self.lost:
            return f"The link to the UR at {self._address} is lost. Check the cable."
        if (mode := self._outputs.getSafetyMode()) not in _NORMAL_OR_REDUCED:
            unusual = f"is in safety mode {mode}. Follow the instructions"
            return f"The UR {_SAFETY_MODES.get(mode, unusual)} on the pendant."
        if self._outputs.getRobotMode() != _RUNNING:
            return NOT_RUNNING
        return None

    def problems(self) -> list[str]:
        problems = [hindrance] if (hindrance := self.hindrance()) else []
        try:
            if ask_dashboard(self._address, "is in remote control") == "false":
                problems.append("The UR is in local mode. Select Remote Control on the pendant.")
        except UserError as error:
            problems.append(str(error))
        if self.runtime_state == PLAYING:
            problems.append("A program is running on the UR. Stop it, or the driver's resume will.")
        if (slider := self._outputs.getTargetSpeedFraction()) < 1:
            problems.append(
                f"The UR's speed slider is at {slider:.0%}, so the arm moves slower than a policy "
                "expects. Set it to 100% after the first runs."
            )
        return problems

    def close(self) -> None:
        # The destructor disconnects; `disconnect` would only add another half second to it.
        self._outputs = None
