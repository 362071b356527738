"""The policy node's commands, and whether the last one left the robot moving."""

import time
from typing import Any

import numpy as np

from maskgcrl.core.arrays import Floats
from maskgcrl.core.driver import SILENCE_S
from maskgcrl.ros import messages
from maskgcrl.ros.framed_node import MARGIN_S
from maskgcrl.ros.node import GraphNode
from maskgcrl.ros.settings import PolicySettings


class Commander:
    def __init__(self, node: GraphNode[PolicySettings]) -> None:
        self._task, self._settings = node.task, node.settings
        self._publisher = node.publisher(messages.command_topic(node.task.robot))
        self._last: Any = None
        self._moved_at = 0.0
        self.moving = False
        """Never so in lock-step, where a command lasts for one step."""

    def move(self, velocity: Floats, stamp_ns: int) -> None:
        self._send(velocity, stamp_ns)
        self.moving, self._moved_at = self._settings.realtime, time.monotonic()

    def stay(self, stamp_ns: int) -> None:
        """Answer this frame with no velocity."""
        self._send(np.zeros_like(self._task.max_velocity), stamp_ns)

    def rest(self) -> None:
        if self.moving:
            self.moving = False
            self.stay(time.time_ns())

    def is_overdue(self) -> bool:
        """Whether the driver is about to take the silence since the last move for a fault."""
        return self.moving and time.monotonic() - self._moved_at > SILENCE_S - MARGIN_S

    def repeat(self) -> None:
        if self._last and not self._settings.realtime:
            self._publisher.publish(self._last)

    def _send(self, velocity: Floats, stamp_ns: int) -> None:
        simulated = not self._settings.hardware
        self._last = messages.command_message(self._task.robot, velocity, stamp_ns, simulated)
        self._publisher.publish(self._last)
