"""Where an arm's target is, from a user's list."""

from pathlib import Path

import numpy as np

from maskgcrl.core.arrays import Floats, Mask, Vector3
from maskgcrl.core.errors import UserError, unknown
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.objects import normal_name
from maskgcrl.core.poses import into_frame
from maskgcrl.core.robots import Arm
from maskgcrl.core.schema import Record, read_yaml


class _Position(Record):
    xyz_m: Vector3


class Listed:
    """Targets that stay where a YAML file says: `name: [x, y, z]`, in metres in the base frame."""

    def __init__(self, arm: Arm, path: Path) -> None:
        self._kinematics, self._path = Kinematics(arm), path
        self._places = {
            normal_name(str(name)): np.array(
                _Position.parse({"xyz_m": xyz}, f"{path}, {name}").xyz_m
            )
            for name, xyz in read_yaml(path).items()
        }

    def place(self, prompt: str) -> Floats:
        if (name := normal_name(prompt)) not in self._places:
            raise UserError(f"{self._path}: {unknown('target', prompt, self._places)}")
        return self._places[name]

    def __call__(self, mask: Mask, joints: Floats, prompt: str) -> Floats:
        return into_frame(self._kinematics.camera(joints), self.place(prompt))
