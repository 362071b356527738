"""A simulated arm with a late, rate-limited controller, judged by MuJoCo's own geometry."""

from collections import deque
from functools import cache
from itertools import combinations

import mujoco
import numpy as np

from maskgcrl.core.clearance import Clearance
from maskgcrl.core.devices import DEAD_MAN_S
from maskgcrl.core.driver import TICK_S
from maskgcrl.core.rig import Box
from maskgcrl.core.task import make_task
from maskgcrl.sim.device import SimulatedRobot
from maskgcrl.sim.scenes import make_scenes

ARMS = ("panda", "fr3", "ur10e")
PAPER_BOX = Box(low_m=(0.32, -0.45, 0.15), high_m=(0.8, 0.45, 0.75))
# So large that only the table and the arm itself are in the way.
OPEN_BOX = Box(low_m=(-2, -2, -1), high_m=(2, 2, 2))


@cache
def arm_task(robot, speed=1.0, box=None):
    task = make_task({"robot": robot, "speed": speed})
    if box is None:
        return task
    home = task.robot.home
    if box == PAPER_BOX:
        # The paper's own home pose is 4 mm from that box's wall, within the filter's margin.
        home[1] += 0.05
    rig = task.robot.rig.model_copy(update={"workspace": box, "home_rad": tuple(home)})
    return task.model_copy(update={"robot": task.robot.model_copy(update={"rig": rig})})


@cache
def _scene(robot):
    (scene,) = make_scenes(arm_task(robot))
    # A table that pushed back would hide the filter's faults.
    scene.model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONSTRAINT
    return scene


def joint_velocity(scene, tool_velocity, turn_rad_s=None):
    """The damped least-squares joint speeds that move the tool point, and perhaps turn it."""
    model, data, count = scene.model, scene.data, len(scene.joints())
    jacobian = np.zeros((6, model.nv))
    mujoco.mj_comPos(model, data)
    mujoco.mj_jacSite(model, data, jacobian[:3], jacobian[3:], model.site("tool").id)
    twist = np.append(tool_velocity, [] if turn_rad_s is None else turn_rad_s)
    rows = jacobian[: len(twist), :count]
    return rows.T @ np.linalg.solve(rows @ rows.T + 1e-3 * np.eye(len(twist)), twist)


class Bench(SimulatedRobot):
    """Commands take `delay_s` to arrive. With `ramp`, the share of the arm's accelerations that
    the controller uses, it ramps to them, and brakes when they stop for `DEAD_MAN_S`."""

    def __init__(self, task, delay_s=0.0, ramp=None, start=None):
        self.arm, self.scene = task.robot, _scene(task.robot.name)
        self.count, self._ramp = len(self.arm.joints), ramp
        self.acceleration = np.array([joint.acceleration_rad_s2 for joint in self.arm.joints])
        self._ranges = np.array([joint.range_rad for joint in self.arm.joints]).T
        self._running, self._silent_s = np.zeros(self.count), 0.0
        self._queue = deque([self._running] * round(delay_s / TICK_S))
        super().__init__(self.scene)
        self.scene.reset("apple", (), np.random.default_rng(0))
        self.place(self.arm.home if start is None else start)
        self._find_pairs(self.scene.model)
        self.least = dict.fromkeys(("joint", "box", "table", "arm"), np.inf)

    def _find_pairs(self, model):
        base = model.body("base").id
        geoms = np.flatnonzero(model.body_rootid[model.geom_bodyid] == base)
        link = {geom: min(model.geom_bodyid[geom] - base, self.count) for geom in geoms}
        self._lifted = np.array([geom for geom in geoms if link[geom] > 1])
        self._pairs = np.array(
            [
                (a, b)
                for a, b in combinations(geoms, 2)
                if link[b] - link[a] > 1 and (link[a], link[b]) not in self.arm.neighbours
            ]
        )

    def place(self, joints):
        self.scene.data.qpos[: self.count] = joints
        mujoco.mj_kinematics(self.scene.model, self.scene.data)

    def move(self, velocity):
        super().move(velocity)
        self._silent_s = 0.0

    def advance(self, duration_s):
        for _ in range(round(duration_s / TICK_S)):
            dead = self._ramp and self._silent_s > DEAD_MAN_S - 1e-9
            self._silent_s += TICK_S
            self._queue.append(self._velocity * (not dead))
            change = self._queue.popleft() - self._running
            if self._ramp:
                change /= max((abs(change) / (self._ramp * self.acceleration * TICK_S)).max(), 1)
            self._running = self._running + change
            self.scene.step(self._running, TICK_S)

    def joints(self):
        return self.scene.joints()

    def resolve(self, tool_velocity):
        return joint_velocity(self.scene, tool_velocity)

    def tool(self):
        return self.scene.data.site("tool").xpos.copy()

    def gaps(self, within_m=0.03):
        """The room left to each kind of limit; those of the geoms are capped at `within_m`."""
        model, data, box = self.scene.model, self.scene.data, self.arm.rig.workspace
        joints, tool = self.scene.joints(), self.tool()
        centres, radii = data.geom_xpos, model.geom_rbound
        apart = np.linalg.norm(centres[self._pairs[:, 0]] - centres[self._pairs[:, 1]], axis=1)
        near = self._pairs[apart - radii[self._pairs].sum(axis=1) < within_m]
        low = self._lifted[centres[self._lifted, 2] - radii[self._lifted] < within_m]

        def least(pairs):
            distances = (mujoco.mj_geomDistance(model, data, *p, within_m, None) for p in pairs)
            return min(distances, default=within_m)

        return {
            "joint": min((joints - self._ranges[0]).min(), (self._ranges[1] - joints).min()),
            "box": min((tool - box.low_m).min(), (box.high_m - tool).min()),
            "table": least((0, geom) for geom in low.tolist()),
            "arm": least(near.tolist()),
        }

    def judge(self):
        self.least = {kind: min(gap, self.least[kind]) for kind, gap in self.gaps().items()}


def commands(arm, rng, read, period_s):
    """An endless run of hostile velocities, in spells of one kind each."""
    clearance, count = Clearance(arm), len(arm.joints)

    def downhill(limit):
        probes = clearance(read() + np.vstack([np.zeros(count), 1e-4 * np.eye(count)]))
        # Pairs that no joint can bring together are not worth chasing.
        movable = np.flatnonzero(np.ptp(probes, axis=0) > 1e-6)
        limit = movable[probes[0, movable].argmin()] if limit is None else limit
        slope = probes[0, limit] - probes[1:, limit]
        return 3 * slope / (abs(slope).max() + 1e-12)

    while True:
        kind = rng.choice(["noise", "push", "reverse", "chase", "nearest", "scrape", "garbage"])
        limit, push = rng.integers(len(clearance.names)), 3 * rng.uniform(-1, 1, count)
        beat = max(round(rng.uniform(0.04, 0.5) / period_s), 1)
        for step in range(round((0.3 if kind == "garbage" else 2.0) / period_s)):
            sign = (-1) ** (step // beat)
            match kind:
                case "noise":
                    yield 3 * rng.uniform(-1, 1, count)
                case "push":
                    yield push
                case "reverse":
                    yield sign * 3 * np.sign(push)
                case "chase":
                    yield downhill(limit)
                case "nearest":
                    yield downhill(None)
                case "scrape":
                    yield downhill(None) / 3 + sign * push
                case "garbage":
                    yield push * rng.choice([np.nan, np.inf, 1e300, 1e300, 1e300])
