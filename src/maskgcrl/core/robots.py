"""Robot descriptions: a YAML file shipped in `config/robots`, or a user's YAML or URDF file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, PositiveFloat, model_validator

from maskgcrl.core.arrays import Floats, Vector3
from maskgcrl.core.errors import UserError
from maskgcrl.core.files import expanded
from maskgcrl.core.poses import Pose, into_frame, rotate_z_onto, rotation, transform_point
from maskgcrl.core.rig import URDF_SUFFIXES, ArmSelection, Payload, Rig, is_robot_file
from maskgcrl.core.robot.gripper import NamedGripper
from maskgcrl.core.robot.named_frames import NamedFrames
from maskgcrl.core.schema import Record, preset, read_yaml

Z_AXIS = (0.0, 0.0, 1.0)


class DhParameters(Record):
    """A joint's origin as modified Denavit-Hartenberg parameters. Its axis is z."""

    a_m: float
    d_m: float
    alpha_deg: float

    def to_pose(self) -> Pose:
        alpha_rad = float(np.radians(self.alpha_deg))
        xyz_m = transform_point(rotation(0, alpha_rad), (self.a_m, 0.0, self.d_m))
        return Pose(xyz_m=xyz_m, rpy_rad=(alpha_rad, 0.0, 0.0))


class Joint(Record):
    """A revolute joint, with an origin and an axis as in URDF, or with `DhParameters`."""

    name: str
    xyz_m: Vector3
    rpy_rad: Vector3 = (0.0, 0.0, 0.0)
    axis: Vector3 = Z_AXIS
    """In the joint's frame. Validating an `Arm` rotates that frame so that the axis is z."""
    range_rad: tuple[float, float]
    speed_rad_s: PositiveFloat
    acceleration_rad_s2: PositiveFloat
    torque_nm: PositiveFloat
    link_mass_kg: PositiveFloat

    @model_validator(mode="wrap")
    @classmethod
    def _convert_dh_parameters(cls, values: Any, validate: Any) -> Any:
        dh_keys = DhParameters.model_fields.keys()
        if isinstance(values, Mapping) and dh_keys & values.keys():
            if conflicts := {"xyz_m", "rpy_rad", "axis"} & values.keys():
                raise ValueError(f"give either {min(conflicts)} or a_m, d_m and alpha_deg.")
            origin = DhParameters.pick(values).to_pose()
            values = {key: values[key] for key in values if key not in dh_keys} | dict(origin)
        return validate(values)

    @model_validator(mode="after")
    def _check_axis(self) -> Self:
        if not any(self.axis):
            raise ValueError(f"the axis of {self.name} must not be zero.")
        return self

    def origin(self) -> Floats:
        """The joint's frame at angle zero in the frame of the link before it."""
        return Pose(xyz_m=self.xyz_m, rpy_rad=self.rpy_rad).matrix()


class Capsule(Record):
    """Part of a link's hull, in that link's frame. Link 0 is the base."""

    link: int = Field(ge=0)
    start_m: Vector3
    end_m: Vector3
    radius_m: PositiveFloat
    rgb: Vector3 = (0.92, 0.92, 0.92)
    simulated: bool = True
    """False leaves it to the safety filter alone, as for a capsule that encloses the camera."""

    def transform(self, transform: Floats) -> Self:
        start_m, end_m = (transform_point(transform, end) for end in (self.start_m, self.end_m))
        return self.model_copy(update={"start_m": start_m, "end_m": end_m})


class Arm(Record):
    kind: Literal["arm"]
    name: str
    driver: str | None = None
    """The hardware driver that speaks to it: franka, ur, or one that another package adds."""
    joints: tuple[Joint, ...] = Field(min_length=2)
    flange: Pose
    """The flange in the last link's frame. `flange_m: D` stands for `xyz_m: [0, 0, D]`."""
    frames: NamedFrames | None = None
    capsules: tuple[Capsule, ...]
    neighbours: tuple[tuple[int, int], ...] = ()
    """Links, two or more apart, whose hulls touch by construction."""
    touching_capsules: tuple[tuple[int, int], ...] = ()
    """Like `neighbours`, for single capsules by their indices in `capsules`."""
    gripper: NamedGripper
    rig: Rig

    @model_validator(mode="wrap")
    @classmethod
    def _convert_flange_distance(cls, values: Any, validate: Any) -> Any:
        if isinstance(values, Mapping) and "flange_m" in values:
            values = dict(values)
            values["flange"] = {"xyz_m": (0.0, 0.0, values.pop("flange_m"))}
        return validate(values)

    @model_validator(mode="after")
    def _hull_fits_the_joints(self) -> Self:
        links, hulled = set(range(len(self.joints) + 1)), {part.link for part in self.capsules}
        if strays := hulled.union(*self.neighbours) - links:
            raise ValueError(f"there is no link {min(strays)}: they count from 0 to {max(links)}.")
        if bare := links - hulled - {0}:
            raise ValueError(f"link {min(bare)} needs a capsule, which also carries its mass.")
        if not set().union(*self.touching_capsules) <= set(range(len(self.capsules))):
            raise ValueError(f"touching_capsules must be from 0 to {len(self.capsules) - 1}.")
        if len(set(self.action_names)) < len(self.joints):
            raise ValueError("each joint needs a name of its own.")
        return self

    @model_validator(mode="after")
    def _home_is_a_pose(self) -> Self:
        home = self.rig.home_rad
        if len(home) != len(self.joints):
            raise ValueError(
                f"home_rad has {len(home)} values; {self.name} has {len(self.joints)}."
            )
        for joint, angle in zip(self.joints, home, strict=True):
            if not joint.range_rad[0] < angle < joint.range_rad[1]:
                raise ValueError(
                    f"home_rad puts {joint.name} at {angle}, outside {joint.range_rad} radians."
                )
        return self

    @model_validator(mode="after")
    def _align_axes_with_z(self) -> Self:
        """Rotate each link's frame, and all that is given in it, so that its axis is z."""
        if all(joint.axis == Z_AXIS for joint in self.joints):
            return self
        inverses = [np.eye(4), *(rotate_z_onto(joint.axis).T for joint in self.joints)]
        joints = []
        for index, joint in enumerate(self.joints):
            origin = Pose.of(inverses[index] @ joint.origin() @ inverses[index + 1].T)
            joints.append(joint.model_copy(update=dict(origin) | {"axis": Z_AXIS}))
        changes: dict[str, Any] = {
            "joints": tuple(joints),
            "flange": self.flange.transform(inverses[-1]),
            "capsules": tuple(part.transform(inverses[part.link]) for part in self.capsules),
        }
        if self.frames:
            poses = {name: x.transform(inverses[-1]) for name, x in self.frames.flange.items()}
            changes["frames"] = self.frames.model_copy(update={"flange": poses})
        return self.model_copy(update=changes)

    def compute_controller_base(self) -> Floats:
        """The controller's base frame in the base frame. They differ if a rig selects another."""
        return self.frames.base[self.frames.default_base].matrix() if self.frames else np.eye(4)

    def compute_controller_flange(self) -> Floats:
        """The controller's flange in the flange frame. They differ if a rig selects another."""
        pose = self.frames.flange[self.frames.default_flange] if self.frames else self.flange
        if pose == self.flange:
            return np.eye(4)
        return np.linalg.inv(self.flange.matrix()) @ pose.matrix()

    def compute_controller_payload(self) -> Payload:
        """The rig's payload, with its centre in the controller's flange frame."""
        payload, transform = self.rig.payload, np.linalg.inv(self.compute_controller_flange())
        return payload.model_copy(update={"centre_m": transform_point(transform, payload.centre_m)})

    def compute_gripper_orientation(self) -> Floats:
        """The gripper's frame in the flange frame, as a 4×4 rotation."""
        orientation = self.compute_controller_flange() @ rotation(2, self.gripper.yaw_rad)
        orientation[:3, 3] = 0
        return orientation

    def compute_gripper_pose(self) -> Floats:
        """The gripper's frame in the flange frame. It is never behind the mounting face."""
        pose = self.compute_gripper_orientation()
        face_m = self.frames.mounting_face_m if self.frames else 0.0
        distance_m = pose[:3, 2] @ self.compute_controller_flange()[:3, 3] + face_m
        pose[:3, 3] = pose[:3, 2] * max(float(distance_m), 0.0)
        return pose

    def compute_tool_distance(self) -> float:
        """The metres from the gripper's base to the tool point, along the gripper."""
        return float(into_frame(self.compute_gripper_pose(), np.array(self.rig.tool_offset_m))[2])

    @property
    def action_names(self) -> tuple[str, ...]:
        return tuple(joint.name for joint in self.joints)

    @property
    def home(self) -> Floats:
        return np.array(self.rig.home_rad)

    @property
    def joint_limits_rad(self) -> Floats:
        """The lower and the upper limits, (2, joints)."""
        return np.array([joint.range_rad for joint in self.joints]).T

    def action_scale(self, speed: float) -> Floats:
        """The joint speeds, in rad/s, that an action of 1 asks for."""
        return np.minimum([joint.speed_rad_s for joint in self.joints], speed)

    def tool_in_camera(self) -> Floats:
        point: Floats = np.linalg.solve(self.rig.camera.matrix(), [*self.rig.tool_offset_m, 1])[:3]
        return point


class Base(Record):
    """A differential-drive base. Its actions are forward speed and turn rate; it has no joints."""

    kind: Literal["base"]
    name: str
    radius_m: PositiveFloat
    wheel_radius_m: PositiveFloat
    track_m: PositiveFloat
    speed_m_s: PositiveFloat
    """The top speed of each wheel over the ground."""
    turn_rad_s: PositiveFloat
    acceleration_m_s2: PositiveFloat
    backup_limit_m: PositiveFloat
    camera: Pose
    """The optical frame in the base's frame, whose origin is on the floor."""

    @property
    def action_names(self) -> tuple[str, ...]:
        return ("linear", "angular")

    @property
    def home(self) -> Floats:
        return np.zeros(0)

    def action_scale(self, speed: float) -> Floats:
        """The m/s and rad/s that an action of 1 asks for; `speed` is a share of the limits."""
        return np.array([min(speed, 1.0) * top for top in (self.speed_m_s, self.turn_rad_s)])

    def tool_in_camera(self) -> Floats:
        return np.zeros(3)

    def wheel_matrix(self) -> Floats:
        """`(linear, angular) @ wheel_matrix()` is the left and right wheels' speed in m/s."""
        return np.array([[1.0, 1.0], [-self.track_m / 2, self.track_m / 2]])


Robot = Annotated[Arm | Base, Field(discriminator="kind")]


def load_robot(name: str, rig_file: Path | None = None) -> Arm | Base:
    """A shipped robot by its name, or a user's by the path of its file, set up by `rig_file`."""
    robot = load_description(name, Rig.read(rig_file) if rig_file else None)
    return mount(robot, rig_file) if rig_file else robot


def mount(robot: Arm | Base, rig_file: Path) -> Arm:
    """The arm as the user's rig file sets it up."""
    from maskgcrl.core.robot.mounting import apply_rig

    if not isinstance(robot, Arm):
        raise UserError(f"A rig file describes an arm at a table, and {robot.name} is no arm.")
    rig = Rig.read(rig_file)
    if rig.robot and load_description(rig.robot, rig).name != robot.name:
        raise UserError(f"{rig_file} is the rig of a {rig.robot}, and the robot is a {robot.name}.")
    return apply_rig(robot, rig, rig_file)


def load_description(name: str, selection: ArmSelection | None) -> Arm | Base:
    """The robot with its own rig. `selection` only resolves the ambiguities of a URDF."""
    from maskgcrl.core.robot.mounting import apply_rig

    # The URDF modules import trimesh and SciPy, which a shipped robot should not wait for.
    if name.lower().endswith(URDF_SUFFIXES):
        from maskgcrl.core.robot.urdf_arm import load_urdf_arm

        return load_urdf_arm(expanded(name), selection)
    values = read_yaml(expanded(name)) if is_robot_file(name) else preset("robot", name)
    if "urdf" in values:
        from maskgcrl.core.robot.urdf_reference import UrdfReference

        return UrdfReference.parse(values, name).load_arm(expanded(name), selection)
    if values.keys() & {"flange", "flange_m"}:
        # The named frames of the arm in `like` do not hold for another flange.
        values.setdefault("frames", None)
    while "like" in values:
        defaults = preset("robot", values.pop("like"))
        if "flange" in values:
            defaults.pop("flange_m", None)
        values = defaults | values
    if values.get("kind") == "base":
        return Base.parse(values, name)
    arm = Arm.parse(values, name)
    return apply_rig(arm, arm.rig, name)
