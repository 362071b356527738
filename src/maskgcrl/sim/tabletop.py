"""An arm at a table with a row of objects: the mask paper's reaching scene."""

from collections.abc import Sequence
from copy import copy

import mujoco
import numpy as np

from maskgcrl.core.arrays import Floats, Image, Mask
from maskgcrl.core.clearance import tool_bounds
from maskgcrl.core.devices import Grip
from maskgcrl.core.errors import UserError
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.poses import rotation
from maskgcrl.core.rig import Row
from maskgcrl.core.robots import Arm
from maskgcrl.core.task import Task, table_objects
from maskgcrl.sim.arm_model import FINGERS, add_arm
from maskgcrl.sim.building import add_geom, new_spec
from maskgcrl.sim.object_model import Bounds, add_object, measure, resize
from maskgcrl.sim.raycast import HIDDEN_GROUP, RayCamera
from maskgcrl.sim.scattering import ScatteredLayout
from maskgcrl.sim.scene import Scene
from maskgcrl.sim.variation import Variation

OBJECTS_IN_ROW = 3, 5
SPACING_M = 0.165
SIDEWAYS_M = 0.15
JITTER_M = np.array([0.075, 0.05])
"""Across the row and along it."""
_DEALS = 1000
_PAD_COSINE = 0.7
"""A contact that is steeper than the angle of friction squeezes an object out."""


def table_spec(task: Task, arm: Arm, graspable: bool) -> mujoco.MjSpec:
    spec = new_spec(task.settings.period)
    # Objects sleep until they are touched, so that the ones at rest cost no time.
    spec.option.enableflags |= mujoco.mjtEnableBit.mjENBL_SLEEP
    # With MuJoCo's default friction, a held object creeps out from between the fingers.
    spec.option.cone, spec.option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 10
    height = arm.rig.table_height_m
    # Without rolling friction, an egg that is nudged never stops.
    surface = {"pos": [0, 0, height], "condim": 6, "friction": [1, 0.005, 0.0005]}
    add_geom(spec.worldbody, "plane", [1.5, 1.5, 1], (0.76, 0.66, 0.52), **surface)
    add_arm(spec, arm)
    items = table_objects(task.settings)
    if missing := [name for name in task.objects if name not in items]:
        raise UserError(f"No object file describes {', '.join(missing)}. Give one as object_file.")
    for shelf, name in enumerate(task.objects):
        size = items[name].pick_scale if task.picks or graspable else 1.0
        item = items[name].painted(task.objects[name])
        add_object(spec, name, item, (10.0 + shelf, 10.0, height + 1.0), size)
    return spec


def compiled(
    spec: mujoco.MjSpec, task: Task
) -> tuple[mujoco.MjModel, RayCamera, dict[str, Bounds]]:
    try:
        model = spec.compile()
    except ValueError as error:
        raise UserError(f"MuJoCo cannot build the scene: {error}") from None
    bounds = {name: measure(model, model.body(f"object/{name}").id) for name in task.objects}
    return model, RayCamera(model, task.camera), bounds


def tabletops(task: Task, arm: Arm, count: int, graspable: bool = False) -> list[Scene]:
    model, camera, bounds = compiled(table_spec(task, arm, graspable), task)
    scenes: list[Scene] = [Tabletop(task, arm, copy(model), camera, bounds) for _ in range(count)]
    # A box may reach the tall objects alone, which must not come to light in the middle of a run.
    for target in task.settings.targets or task.objects:
        scenes[0].reset(task.object_named(target), list(task.objects), np.random.default_rng(0))
    return scenes


class Tabletop(Scene):
    def __init__(
        self,
        task: Task,
        arm: Arm,
        model: mujoco.MjModel,
        camera: RayCamera,
        bounds: dict[str, Bounds],
    ) -> None:
        super().__init__(task, model, camera)
        self._arm, self._bounds, self._joints = arm, dict(bounds), len(arm.joints)
        self._sizes, self._table_m = dict.fromkeys(bounds, 1.0), arm.rig.table_height_m
        self._bodies = {name: model.body(f"object/{name}").id for name in bounds}
        self._object_geoms = np.isin(model.geom_bodyid, list(self._bodies.values()))
        self._ctrl, self._qpos = self.data.ctrl, self.data.qpos
        self._xpos, self._xmat = self.data.xpos, self.data.xmat.reshape(-1, 3, 3)
        self._fingers = [model.body(name).id for name in FINGERS]
        home_view = Kinematics(arm).camera(arm.home)
        self._row = arm.rig.row or _row_in_view(home_view, arm.rig.table_height_m)
        is_scattered = task.settings.layout == "scattered"
        self._scattered = ScatteredLayout(arm, task.camera) if is_scattered else None
        self._heading = rotation(2, self._row.heading_rad)[:2, :2]
        self._sideways_m = (home_view[:2, 3] @ self._heading)[1]

    def vary(self, variation: Variation) -> None:
        super().vary(variation)
        self._table_m = self.model.geom_pos[0, 2] = self._arm.rig.table_height_m + variation.table_m
        self.model.geom_sameframe[0] = 0

    def reset(self, target: str, others: Sequence[str], rng: np.random.Generator) -> None:
        spare = [name for name in others if name != target]
        count = rng.integers(OBJECTS_IN_ROW[0], OBJECTS_IN_ROW[1] + 1)
        names = [target, *(spare[i] for i in rng.permutation(len(spare))[: count - 1])]
        for name in names:
            factor = self._variation.size / self._sizes[name]
            if factor != 1 and resize(self.model, self._bodies[name], factor):
                self._sizes[name] = self._variation.size
                self._bounds[name] = self._bounds[name].scaled(factor)
        footprints_m = np.array([self._bounds[name].footprint_m for name in names])
        separations_m = (footprints_m[:, None] + footprints_m) * (1 - np.eye(len(names)))
        if self._scattered:
            positions_m = self._scattered.sample_positions(separations_m, rng)
        else:
            positions_m = self._deal(names, separations_m, rng)
        names = names[: len(positions_m)]
        self._stand(names, positions_m, rng.uniform(-np.pi, np.pi, len(names)))

    def _deal(self, names: list[str], separations_m: Floats, rng: np.random.Generator) -> Floats:
        """A place for each object, (N, 2), such that none overlap and the first can be reached."""
        rig, count = self._arm.rig, len(names)
        first = self._bounds[names[0]]
        height = self._table_m + first.centre_m[2] - first.bottom_m
        low, high = tool_bounds(rig)
        for attempt in range(_DEALS):
            # The row widens for objects that are too large for the paper's spacing.
            spacing_m = SPACING_M if attempt < _DEALS // 2 else max(SPACING_M, separations_m.max())
            places = rng.uniform(-JITTER_M, JITTER_M, (count, 2))
            places[:, 0] += rng.uniform(*self._row.ahead_m)
            places[:, 1] += self._sideways_m + rng.uniform(-SIDEWAYS_M, SIDEWAYS_M)
            places[:, 1] += spacing_m * (rng.permutation(count) - (count - 1) / 2)
            places = places @ self._heading.T
            centre = np.append(places[0], height)
            reachable = np.linalg.norm(centre - centre.clip(low, high)) < self.task.settings.epsilon
            if (
                reachable
                and (np.linalg.norm(places[:, None] - places, axis=2) >= separations_m).all()
            ):
                return places
        raise UserError(
            f"From its workspace box the tool cannot come within {self.task.settings.epsilon} m "
            f"of the {names[0]}. Enlarge the box, move the rig's row or raise epsilon."
        )

    def _stand(self, names: list[str], places: Floats, yaws: Floats) -> None:
        model, data = self.model, self.data
        mujoco.mj_resetData(model, data)
        self._qpos[: self._joints] = self._arm.home
        self._qpos[: len(self._variation.start_rad)] += self._variation.start_rad
        self._qpos[self._joints : self._joints + 2] = self._arm.gripper.opening_m / 2
        self.grip(close=False)
        model.geom_group[self._object_geoms] = HIDDEN_GROUP
        bodies = [self._bodies[name] for name in names]
        for name, body, place, yaw in zip(names, bodies, places, yaws, strict=True):
            start = model.jnt_qposadr[model.body_jntadr[body]]
            z = self._table_m - self._bounds[name].bottom_m
            self._qpos[start : start + 7] = *place, z, np.cos(yaw / 2), 0, 0, np.sin(yaw / 2)
            model.geom_group[model.geom_bodyid == body] = 0
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_makeM(model, data)
        # Moving them woke them. A tree that points at itself is asleep.
        trees = model.body_treeid[bodies]
        data.tree_asleep[trees] = trees
        self.target = names[0]
        self._rest_height_m = self.target_position()[2]

    def grip(self, close: bool) -> None:
        self._ctrl[self._joints :] = 0.0 if close else self._arm.gripper.opening_m / 2

    def grip_state(self) -> Grip:
        fingers = slice(self._joints, self._joints + 2)
        width = float(self._qpos[fingers].sum())
        stalled = abs(self.data.qvel[fingers].sum()) < 0.03 and width > 0.004
        return Grip(width, holding=bool(stalled and not self._ctrl[fingers].any()))

    def feeling(self) -> tuple[float, float, float, float]:
        """A row of a `Grasp`: the two touch bits, the opening and the target's lift."""
        touch, contact = [0.0, 0.0], self.data.contact
        target = self._bodies[self.target]
        for i, pair in enumerate(self.model.geom_bodyid[contact.geom].tolist()):
            for pad, other, sign in ((*pair, 1), (*pair[::-1], -1)):
                if pad in self._fingers and other == target:
                    finger = self._fingers.index(pad)
                    # A fingertip that is pressed on the target, or a finger's back, is no grasp.
                    inward = (2 * finger - 1) * self._xmat[pad, :, 1]
                    if sign * contact.frame[i, :3] @ inward > _PAD_COSINE:
                        touch[finger] = 1.0
        opening = self._qpos[self._joints : self._joints + 2].sum() / self._arm.gripper.opening_m
        return touch[0], touch[1], opening, self.target_position()[2] - self._rest_height_m

    def joints(self) -> Floats:
        joints: Floats = self._qpos[: self._joints].copy()
        return joints

    def velocity(self) -> Floats:
        velocity: Floats = self.data.qvel[: self._joints].copy()
        return velocity

    def target_position(self) -> Floats:
        body = self._bodies[self.target]
        position: Floats = self._xpos[body] + self._xmat[body] @ self._bounds[self.target].centre_m
        return position

    def view(self, with_image: bool) -> tuple[Image | None, Mask]:
        body = self._bodies[self.target]
        if with_image:
            return self.image(), self.camera.silhouette_in_image(body)
        sphere = self.camera_view.local(self.target_position()), self._bounds[self.target].radius_m
        return None, self.camera.silhouette(self.camera_view, body, *sphere)

    def close_up(self, name: str) -> Image:
        self._stand([name], self._heading[None, :, 0] * self._row.ahead_m[1], np.array([0.6]))
        centre = self.target_position()
        back = np.append(-self._heading[:, 0], 0.9) * 1.4 * self._bounds[name].radius_m
        return self.picture(self.camera, centre + back, centre)

    def spectator(self) -> tuple[Floats, Floats]:
        ahead, table = self._row.ahead_m[1], self._arm.rig.table_height_m
        eye, centre = np.array([[1.55, -1.25], [0.55, 0.0]]) * ahead @ self._heading.T
        return np.append(eye, table + 1.05 * ahead), np.append(centre, table + 0.4 * ahead)

    def _command(self, velocity: Floats) -> None:
        self._ctrl[: self._joints] = velocity


def _row_in_view(camera: Floats, table_height_m: float) -> Row:
    """A row where the camera's axis meets the table."""
    position, axis = camera[:3, 3], camera[:3, 2]
    if axis[2] > -0.2:
        raise UserError("From home the camera does not look at the table. Give the rig a `row`.")
    x, y, _ = position + axis * (table_height_m - position[2]) / axis[2]
    ahead = float(np.hypot(x, y))
    return Row(ahead_m=(ahead - 0.06, ahead + 0.06), heading_rad=float(np.arctan2(y, x)))
