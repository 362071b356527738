"""A simulated robot behind the protocol of the real ones."""

from collections import deque

import numpy as np

from maskgcrl.core.arrays import Floats
from maskgcrl.core.devices import Grip, Reading
from maskgcrl.sim.scene import Scene
from maskgcrl.sim.tabletop import Tabletop


class SimulatedRobot:
    def __init__(self, scene: Scene, delay_s: float = 0.0) -> None:
        """Each command takes `delay_s` to reach the servos."""
        self._scene, self._step_s = scene, scene.model.opt.timestep
        self._delay_steps = round(delay_s / self._step_s)
        self.rest()

    def rest(self) -> None:
        """Also forget the commands that are on their way."""
        self.stop()
        self._on_the_way = deque([self._velocity] * self._delay_steps)

    def advance(self, duration_s: float) -> None:
        steps = round(duration_s / self._step_s) if self._delay_steps else 1
        for _ in range(steps):
            self._on_the_way.append(self._velocity)
            self._scene.step(self._on_the_way.popleft(), duration_s / steps)

    def read(self) -> Reading:
        return Reading(self._scene.joints(), self._scene.velocity())

    def move(self, velocity: Floats) -> None:
        self._velocity = velocity

    def stop(self) -> None:
        self._velocity = np.zeros(len(self._scene.task.max_velocity))

    def recover(self) -> None:
        """It has no faults to clear."""

    def close(self) -> None:
        self.stop()


class SimulatedGripper:
    def __init__(self, scene: Tabletop) -> None:
        self._scene = scene

    def command(self, close: bool) -> None:
        self._scene.grip(close)

    def read(self) -> Grip:
        return self._scene.grip_state()

    def close(self) -> None:
        """It has no connection."""
