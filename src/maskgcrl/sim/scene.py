"""What environments and the bridge need of a simulated world."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import mujoco
import numpy as np

from maskgcrl.core.arrays import Floats, Image, Mask
from maskgcrl.core.poses import Pose
from maskgcrl.core.robots import Arm
from maskgcrl.core.task import Task
from maskgcrl.sim.building import placed
from maskgcrl.sim.raycast import RayCamera, View
from maskgcrl.sim.variation import Variation


class Scene(ABC):
    """One robot among its targets. The model is its own, with a camera from `add_camera`."""

    target: str

    def __init__(self, task: Task, model: mujoco.MjModel, camera: RayCamera) -> None:
        self.task, self.model, self.camera = task, model, camera
        self.data = mujoco.MjData(model)
        site, lens = self.data.site("camera"), self.data.body("lens")
        self.camera_view = View(model, self.data, lens.xpos, lens.xmat.reshape(3, 3))
        self._described_view = View(model, self.data, site.xpos, site.xmat.reshape(3, 3))
        self._variation, self._described_camera = Variation(), camera
        self._gains = model.actuator_gainprm[: len(task.max_velocity), 0].copy()

    def vary(self, variation: Variation) -> None:
        """Reset afterwards. It holds until the next call."""
        self._variation, model, robot = variation, self.model, self.task.robot
        error = Pose(xyz_m=variation.camera_shift_m, rpy_rad=variation.camera_turn_rad)
        mount = robot.rig.camera if isinstance(robot, Arm) else robot.camera
        lens = model.body("lens")
        lens.pos, lens.quat = placed(mount.matrix() @ error.matrix()).values()
        fovy_deg = variation.fovy_scale * self.task.settings.fovy
        self.camera = self._described_camera.with_fovy(model, fovy_deg)
        gains = variation.gain * self._gains
        model.actuator_gainprm[: len(gains), 0] = gains
        model.actuator_biasprm[: len(gains), 2] = -gains

    def step(self, velocity: Floats, duration_s: float) -> None:
        """Run the physics with this velocity command, which the safety filter has passed."""
        self._command(velocity)
        mujoco.mj_step(self.model, self.data, round(duration_s / self.model.opt.timestep))
        # mj_step leaves poses one step behind the joints, and an observation is of one instant.
        mujoco.mj_kinematics(self.model, self.data)

    def image(self) -> Image:
        return self.camera.image(self.camera_view)

    def target_in_camera(self) -> Floats:
        """In the frame where the robot's description has the camera."""
        return self._described_view.local(self.target_position())

    def goal_position(self) -> Floats:
        """The position goal: the target's centre in the robot's base frame."""
        base = self.data.body("base")
        position: Floats = (self.target_position() - base.xpos) @ base.xmat.reshape(3, 3)
        return position

    @abstractmethod
    def reset(self, target: str, others: Sequence[str], rng: np.random.Generator) -> None:
        """Put the robot at its start, at rest, and deal the target among some of the others."""

    @abstractmethod
    def joints(self) -> Floats: ...

    @abstractmethod
    def velocity(self) -> Floats:
        """The measured velocity on each action axis."""

    @abstractmethod
    def target_position(self) -> Floats:
        """The target's centre in the world."""

    @abstractmethod
    def view(self, with_image: bool) -> tuple[Image | None, Mask]:
        """The camera's image, which may be left out unless asked for, and the target in it."""

    @abstractmethod
    def close_up(self, name: str) -> Image:
        """A picture of one target alone. It disturbs the scene: reset afterwards."""

    @abstractmethod
    def spectator(self) -> tuple[Floats, Floats]:
        """Where to stand, and what to look at, to watch the robot."""

    @abstractmethod
    def _command(self, velocity: Floats) -> None: ...

    def picture(self, camera: RayCamera, eye: Floats, centre: Floats) -> Image:
        """The scene from `eye`, upright, with `centre` in the middle."""
        forward = (centre - eye) / np.linalg.norm(centre - eye)
        right = np.cross(forward, [0, 0, 1])
        right /= np.linalg.norm(right)
        rotation = np.column_stack([right, np.cross(forward, right), forward])
        return camera.image(View(self.model, self.data, eye, rotation))
