"""What a script knows at each instant: only what a real arm could tell it."""

import numpy as np

from maskgcrl.core.arrays import Floats
from maskgcrl.core.edges import edges_of
from maskgcrl.core.fitting import Solid
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.robots import Arm
from maskgcrl.core.task import Task
from maskgcrl.core.triangulating import Triangulator
from maskgcrl.learning.pilot import Instant

LOST_S = 3.0
_STILL_RAD_S = 0.02


class Senses:
    def __init__(self, task: Task, arm: Arm, wander_m: float) -> None:
        self._kinematics = Kinematics(arm)
        self._camera = task.camera
        self._locate = Triangulator(arm, task.camera, wander_m, task.has_twist_actions)
        self.joints, self.time_s = arm.home, 0.0
        self.forget()

    def forget(self) -> None:
        self._locate.forget()
        self.guess: Solid | None = None
        """The latest fit to the masks, which may be of something that is no object on the table."""
        self.target: Solid | None = None
        """The same, only while this instant's mask confirms it."""
        self.seen_at_s = self.time_s
        self.last_complete_view: Floats | None = None
        """The hand's last pose at which the image's border did not clip the mask."""

    def update(self, instant: Instant) -> None:
        time_s = instant.stamp_ns / 1e9
        turned_rad = np.abs(instant.joints - self.joints).max()
        self.still = bool(turned_rad <= _STILL_RAD_S * (time_s - self.time_s))
        self.joints, self.time_s = instant.joints, time_s
        self.hand = self._kinematics.hand(instant.joints)
        self.tool, self.jacobian = self.hand[:3, 3], self._kinematics.jacobian(instant.joints)
        self.visible = False
        if box := edges_of(instant.mask, self._camera):
            edges, is_unclipped = box
            self.visible = True
            self.mask_centre = (edges[:2] + edges[2:]) / 2
            """The last mask's, on the plane z = 1 of the camera's frame."""
            if is_unclipped.all():
                self.last_complete_view = self.hand
        self.seen_at_s = time_s if self.visible else self.seen_at_s
        confirmed = np.isfinite(self._locate(instant.mask, instant.joints, "")).all()
        self.guess = self._locate.guess or self.guess
        self.target = self.guess if confirmed else None
        if instant.grasp:
            self.holding, self.opening = bool(instant.grasp.held[0]), instant.grasp.opening[0]

    @property
    def camera_pose(self) -> Floats:
        return self._kinematics.camera(self.joints)

    @property
    def unseen_s(self) -> float:
        return self.time_s - self.seen_at_s
