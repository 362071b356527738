"""A robot YAML file that points to a URDF and adds what URDF cannot express."""

from pathlib import Path
from typing import Literal

from pydantic import PositiveFloat

from maskgcrl.core.errors import UserError
from maskgcrl.core.files import expanded
from maskgcrl.core.rig import ArmSelection, Rig
from maskgcrl.core.robot.default_rig import create_default_rig
from maskgcrl.core.robot.gripper import NamedGripper
from maskgcrl.core.robot.mounting import apply_rig
from maskgcrl.core.robot.urdf_arm import load_urdf_arm
from maskgcrl.core.robots import Arm
from maskgcrl.core.schema import Record


class UrdfReference(Record):
    """Each key but `urdf` defaults to what is derived from the URDF."""

    kind: Literal["arm"] = "arm"
    urdf: Path
    """Relative to the YAML file."""
    name: str | None = None
    driver: str | None = None
    acceleration_rad_s2: tuple[PositiveFloat, ...] | None = None
    """One for each joint, from base to wrist."""
    speed_rad_s: tuple[PositiveFloat, ...] | None = None
    """One for each joint, from base to wrist."""
    neighbours: tuple[tuple[int, int], ...] = ()
    gripper: NamedGripper | None = None
    rig: Rig | None = None

    def load_arm(self, source: Path, selection: ArmSelection | None) -> Arm:
        """`source` is the YAML file, and the keys of `selection` override those of its `rig`."""
        keys = {key: value for key, value in dict(selection or {}).items() if value}
        selection = ArmSelection.pick(dict(self.rig or {}) | keys)
        arm = load_urdf_arm(source.parent / expanded(self.urdf), selection)
        joints = [dict(joint) for joint in arm.joints]
        for key in ("acceleration_rad_s2", "speed_rad_s"):
            if (limits := getattr(self, key)) is None:
                continue
            if len(limits) != len(joints):
                raise UserError(
                    f"{source}: {key} has {len(limits)} values for {len(joints)} joints."
                )
            joints = [joint | {key: limit} for joint, limit in zip(joints, limits, strict=True)]
        names = {"name", "driver", "neighbours", "gripper"} & self.model_fields_set
        overrides = {name: getattr(self, name) for name in names}
        arm = Arm.parse(dict(arm) | overrides | {"joints": joints}, source)
        if self.rig:
            return apply_rig(arm, self.rig, source)
        return arm.model_copy(update={"rig": create_default_rig(arm)}) if self.gripper else arm
