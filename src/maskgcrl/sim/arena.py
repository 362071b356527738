"""A differential-drive base in a square arena with a coloured sticker on each wall."""

from collections.abc import Sequence
from copy import copy

import mujoco
import numpy as np

from maskgcrl.core.arrays import Floats, Image, Mask
from maskgcrl.core.colors import RGB, color_mask
from maskgcrl.core.poses import rotation, translation
from maskgcrl.core.robots import Base
from maskgcrl.core.task import Task
from maskgcrl.sim.building import (
    NO_CONTACT,
    ROBOT_CONTACT,
    add_camera,
    add_geom,
    add_motor,
    new_spec,
    placed,
)
from maskgcrl.sim.raycast import RayCamera
from maskgcrl.sim.scene import Scene

HALF_WIDTH_M = 0.65
STICKER_SIDE_M = 0.1
STICKER_HEIGHT_M = 0.135
STICKER_SPREAD_M = 0.3
START_SPREAD_M = 0.45
_WALLS = [rotation(2, quarter * np.pi / 2) for quarter in range(4)]
_SLIDING = {"condim": 1, "priority": 1}


def arenas(task: Task, base: Base, count: int) -> list[Scene]:
    spec = new_spec(task.settings.period)
    add_geom(spec.worldbody, "plane", [0.7, 0.7, 1], (0.55, 0.53, 0.5))
    for wall in _WALLS:
        pose = placed(wall @ translation((HALF_WIDTH_M + 0.01, 0.0, 0.15)))
        add_geom(spec.worldbody, "box", [0.01, HALF_WIDTH_M + 0.02, 0.15], (0.9, 0.9, 0.87), **pose)
    for name, color in task.objects.items():
        sticker = spec.worldbody.add_body(name=name, mocap=True)
        size = [0.001, STICKER_SIDE_M / 2, STICKER_SIDE_M / 2]
        add_geom(sticker, "box", size, RGB[color], **NO_CONTACT)
    _add_base(spec, base)
    model = spec.compile()
    camera = RayCamera(model, task.camera)
    return [Arena(task, base, copy(model), camera) for _ in range(count)]


def _add_base(spec: mujoco.MjSpec, base: Base) -> None:
    body = spec.worldbody.add_body(name="base")
    body.add_freejoint()
    add_camera(body, base.camera.matrix())
    dark, wheel = (0.15, 0.15, 0.16), base.wheel_radius_m
    add_geom(
        body,
        "cylinder",
        [base.radius_m, 0.035],
        dark,
        pos=[0, 0, 0.05],
        mass=3.0,
        friction=[0.2, 0, 0],
        priority=1,
        **ROBOT_CONTACT,
    )
    for x in (-0.75 * base.radius_m, 0.75 * base.radius_m):
        # The casters clear the floor by a hair, so that the wheels carry the weight.
        add_geom(body, "sphere", [0.015], dark, pos=[x, 0, 0.0155], **_SLIDING, **ROBOT_CONTACT)
    for name, side in (("left_wheel", 1), ("right_wheel", -1)):
        hub = body.add_body(pos=[0, side * base.track_m / 2, wheel])
        hub.add_joint(name=name, axis=[0, 1, 0], armature=0.002)
        add_geom(hub, "sphere", [wheel], dark, mass=0.1, **ROBOT_CONTACT)
        add_motor(spec, name, force=0.6).set_to_velocity(kv=0.3)


class Arena(Scene):
    def __init__(self, task: Task, base: Base, model: mujoco.MjModel, camera: RayCamera) -> None:
        super().__init__(task, model, camera)
        self._base, self._stickers = base, list(task.objects)
        self._wheels = base.wheel_matrix() / base.wheel_radius_m
        self._reversed_m = 0.0

    def reset(self, target: str, others: Sequence[str], rng: np.random.Generator) -> None:
        mujoco.mj_resetData(self.model, self.data)
        for sticker, wall in enumerate(rng.permutation(len(_WALLS))):
            along = rng.uniform(-STICKER_SPREAD_M, STICKER_SPREAD_M)
            pose = placed(_WALLS[wall] @ translation((HALF_WIDTH_M, along, STICKER_HEIGHT_M)))
            self.data.mocap_pos[sticker], self.data.mocap_quat[sticker] = pose["pos"], pose["quat"]
        heading = rng.uniform(-np.pi, np.pi)
        self.data.qpos[:2] = rng.uniform(-START_SPREAD_M, START_SPREAD_M, 2)
        self.data.qpos[3:7] = np.cos(heading / 2), 0, 0, np.sin(heading / 2)
        mujoco.mj_kinematics(self.model, self.data)
        self.target, self._reversed_m = target, 0.0

    def step(self, velocity: Floats, duration_s: float) -> None:
        """Like the robot, which has no cliff sensors behind, it reverses only a short way."""
        linear = max(velocity[0], (self._reversed_m - self._base.backup_limit_m) / duration_s)
        self._reversed_m = max(self._reversed_m - linear * duration_s, 0.0)
        super().step(np.array([linear, velocity[1]]), duration_s)

    def pose(self) -> Floats:
        """The base's position and its orientation as a quaternion, w first."""
        pose: Floats = self.data.qpos[:7].copy()
        return pose

    def joints(self) -> Floats:
        return np.zeros(0)

    def velocity(self) -> Floats:
        return np.linalg.solve(self._wheels.T, self.data.qvel[6:])

    def target_position(self) -> Floats:
        position: Floats = self.data.mocap_pos[self._stickers.index(self.target)].copy()
        return position

    def view(self, with_image: bool) -> tuple[Image | None, Mask]:
        image = self.image()
        return image, color_mask(image, self.task.objects[self.target])

    def close_up(self, name: str) -> Image:
        self.reset(name, (), np.random.default_rng(0))
        centre = self.target_position()
        inward = -self.data.body(name).xmat.reshape(3, 3)[:, 0]
        return self.picture(self.camera, centre + 0.15 * inward, centre)

    def spectator(self) -> tuple[Floats, Floats]:
        return np.array([0.25, -0.6, 1.45]), np.array([0.0, -0.05, 0.0])

    def _command(self, velocity: Floats) -> None:
        self.data.ctrl[:] = velocity @ self._wheels
