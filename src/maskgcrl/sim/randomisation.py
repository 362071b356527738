"""Domain randomisation: each episode's world, and what comes between it and the policy."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from maskgcrl.core.arrays import Floats, Image, Mask
from maskgcrl.core.clearance import Clearance
from maskgcrl.core.robots import Arm
from maskgcrl.core.settings import randomised_parts
from maskgcrl.core.task import Task
from maskgcrl.sim.augmenting import blend, read_photos, recolour
from maskgcrl.sim.mask_faults import MaskFaults
from maskgcrl.sim.scene import Scene
from maskgcrl.sim.variation import Variation

JOINT_NOISE_RAD = 0.05
START_RAD, START_JOINTS = 0.2, 5
COLOUR_FACTORS = 0.8, 1.2
SIMULATED_SHARE = 0.7, 1.0
CAMERA_SHIFT_M, CAMERA_TURN_RAD = 0.012, np.radians(3.5)
# A camera's rays are worked out once, so there are only a few.
FOVY_SCALES = 0.95, 0.975, 1.0, 1.025, 1.05
MOST_DELAY_S = 0.12
GAINS = 0.4, 1.5
TABLE_M = 0.02
SIZES = 0.7, 1.25
PICK_SHARE = 0.25
"""Of the ranges of the table and the sizes, for a gripper to still get around every target."""
_START_TRIES = 30


class Randomiser:
    """For `count` robots. An episode's draws follow from the generator that starts it."""

    def __init__(self, task: Task, count: int) -> None:
        settings, robot = task.settings, task.robot
        self._task, self._parts = task, randomised_parts(settings.randomise)
        self._clearance = Clearance(robot) if isinstance(robot, Arm) else None
        self._photos = read_photos(settings.photos, task.camera) if settings.photos else None
        self._rngs = [np.random.default_rng(0)] * count
        self._faults = [MaskFaults(self._rngs[0])] * count
        self._delays, self._slow_chances = np.zeros((2, count))
        slots = int(MOST_DELAY_S / settings.period) + 2
        self._sent = np.zeros((count, slots, len(task.max_velocity)))

    def restart(
        self, i: int, scene: Scene, reset: Callable[[], None], rng: np.random.Generator
    ) -> None:
        """Vary robot `i`'s scene, which `reset` deals."""
        self._rngs[i], self._faults[i], self._sent[i] = rng, MaskFaults(rng), 0
        most_periods = MOST_DELAY_S / self._task.settings.period
        self._delays[i] = rng.uniform(0, most_periods) * ("delay" in self._parts)
        self._slow_chances[i] = rng.random() * ("period" in self._parts)
        world = self._world(rng)
        for _ in range(_START_TRIES if self._clearance and "start" in self._parts else 0):
            start = rng.uniform(-START_RAD, START_RAD, min(START_JOINTS, len(scene.joints())))
            scene.vary(replace(world, start_rad=tuple(start)))
            reset()
            if self._can_start(scene):
                return
        scene.vary(world)
        reset()

    def _can_start(self, scene: Scene) -> bool:
        """An arm has nothing to steer by unless it sees its target."""
        assert self._clearance
        *across, depth = scene.target_in_camera()
        in_view = (np.abs(across) < 0.85 * depth * self._task.camera.half_extent).all()
        return bool(in_view and self._clearance(scene.joints()).min() > 0)

    def _world(self, rng: np.random.Generator) -> Variation:
        world, share = Variation(), PICK_SHARE if self._task.picks else 1.0
        if "camera" in self._parts:
            shift, turn = rng.uniform(-1, 1, (2, 3)) * [[CAMERA_SHIFT_M], [CAMERA_TURN_RAD]]
            world = Variation(tuple(shift), tuple(turn), float(rng.choice(FOVY_SCALES)))
        if "lag" in self._parts:
            world = replace(world, gain=float(np.exp(rng.uniform(*np.log(GAINS)))))
        if "table" in self._parts:
            world = replace(world, table_m=share * rng.uniform(-TABLE_M, TABLE_M))
        if "size" in self._parts:
            world = replace(world, size=rng.uniform(*SIZES) ** share)
        return world

    def delayed(self, velocity: Floats) -> Floats:
        """The commands that reach the safety filter now, given the ones that were just sent."""
        self._sent = np.concatenate([velocity[:, None], self._sent[:, :-1]], axis=1)
        shares = np.maximum(1 - np.abs(np.arange(self._sent.shape[1]) - self._delays[:, None]), 0)
        arriving: Floats = (shares[:, None] @ self._sent)[:, 0]
        return arriving

    def is_slow(self, i: int) -> bool:
        """Whether this period of robot `i` takes one step of the physics longer."""
        return bool(self._rngs[i].random() < self._slow_chances[i])

    def joint_errors(self, numbers: Sequence[int]) -> Floats:
        noise, joints = JOINT_NOISE_RAD * ("joints" in self._parts), self._task.joint_origin_rad
        return np.array([self._rngs[i].normal(0, noise, len(joints)) for i in numbers])

    def masks(self, numbers: Sequence[int], masks: list[Mask]) -> list[Mask]:
        if "masks" not in self._parts:
            return masks
        return [self._faults[i](mask) for i, mask in zip(numbers, masks, strict=True)]

    def images(self, numbers: Sequence[int], images: list[Image]) -> list[Image]:
        rngs = [self._rngs[i] for i in numbers]
        if images and "color" in self._parts:
            images = recolour(images, np.array([rng.uniform(*COLOUR_FACTORS, 4) for rng in rngs]))
        if images and (photos := self._photos) is not None:
            images = [
                blend(image, photos[rng.integers(len(photos))], rng.uniform(*SIMULATED_SHARE))
                for image, rng in zip(images, rngs, strict=True)
            ]
        return images
