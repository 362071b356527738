import re
import shutil
from pathlib import Path

import mujoco
import numpy as np
import pytest
import trimesh
import yourdfpy

from maskgcrl.core.clearance import Clearance
from maskgcrl.core.errors import UserError
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.rig import ArmSelection
from maskgcrl.core.robot.manufacturers import identify_model
from maskgcrl.core.robot.urdf_file import read_urdf
from maskgcrl.core.robot.urdf_geometry import load_triangles
from maskgcrl.core.robot.urdf_tree import UrdfTree
from maskgcrl.core.robots import load_description, load_robot
from maskgcrl.core.schema import write_yaml
from maskgcrl.core.task import Task, make_task
from maskgcrl.sim.scenes import make_scenes

SHARED = Path(__file__).parents[4] / "shared/robots/ur_description/urdf"
requires_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs ../shared/robots")
MESH_URI = "package://demo_description/meshes/upper arm.stl"
LIMIT = '<limit lower="-2.9" upper="2.9" velocity="2" effort="80"/>'
FINGER_LIMIT = '<limit lower="0" upper="0.04" velocity="1" effort="20"/>'


def format_link(name, shape="", center_m=0.0):
    collision = f'<collision><origin xyz="0 0 {center_m}"/><geometry>{shape}</geometry></collision>'
    inertia = '<inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/>'
    body = f'{collision}<inertial><mass value="2"/>{inertia}</inertial>' if shape else ""
    return f'<link name="{name}">{body}</link>\n'


def format_joint(name, parent, child, xyz, axis=None, joint_type="revolute", limit=LIMIT):
    motion = f'<axis xyz="{axis}"/>{limit}' if axis else ""
    return (
        f'<joint name="{name}" type="{joint_type if axis else "fixed"}"><parent link="{parent}"/>'
        f'<child link="{child}"/><origin xyz="{xyz}"/>{motion}</joint>\n'
    )


# A fixed joint inside the chain, a continuous and an oblique joint, and a gripper with two fingers.
ARM_ELEMENTS = "".join(
    [
        format_link("P_base_link", '<cylinder radius="0.07" length="0.1"/>', 0.05),
        format_link("P_turret", '<sphere radius="0.07"/>'),
        format_link("P_upper", f'<mesh filename="{MESH_URI}" scale="0.001 0.001 0.001"/>', 0.2),
        format_link("P_spacer"),
        format_link("P_forearm", '<box size="0.06 0.06 0.2"/>', 0.1),
        format_link("P_roll", '<cylinder radius="0.04" length="0.15"/>', 0.075),
        format_link("P_pitch"),
        format_link("P_wrist", '<cylinder radius="0.035" length="0.1"/>', 0.05),
        format_link("P_tool0"),
        format_link("P_palm", '<box size="0.04 0.1 0.04"/>', 0.02),
        format_link("P_left", '<box size="0.01 0.01 0.05"/>'),
        format_link("P_right", '<box size="0.01 0.01 0.05"/>'),
        format_joint("P_j1", "P_base_link", "P_turret", "0 0 0.2", "0 0 -1"),
        format_joint("P_j2", "P_turret", "P_upper", "0 0 0", "0 1 0"),
        format_joint("P_fix", "P_upper", "P_spacer", "0 0 0.3"),
        format_joint("P_j3", "P_spacer", "P_forearm", "0 0 0.1", "0 -2 0"),
        format_joint("P_j4", "P_forearm", "P_roll", "0 0 0.2", "0.1 0 1"),
        format_joint("P_j5", "P_roll", "P_pitch", "0 0 0.17", "0 1 0"),
        format_joint("P_j6", "P_pitch", "P_wrist", "0 0 0.02", "0 0 1", "continuous", ""),
        format_joint("P_mount", "P_wrist", "P_tool0", "0 0 0.1"),
        format_joint("P_hand", "P_tool0", "P_palm", "0 0 0"),
        format_joint("P_a", "P_palm", "P_left", "0 0 0.06", "0 1 0", "prismatic", FINGER_LIMIT),
        format_joint("P_b", "P_palm", "P_right", "0 0 0.06", "0 -1 0", "prismatic", FINGER_LIMIT),
    ]
)
URDF = f'<robot name="demo">\n{ARM_ELEMENTS.replace("P_", "")}</robot>'


def write_urdf(directory, text=URDF):
    package = directory / "demo_description"
    for name in ("urdf", "meshes"):
        (package / name).mkdir(parents=True, exist_ok=True)
    trimesh.creation.box([70, 70, 400]).export(package / "meshes/upper arm.stl")
    (package / "urdf/arm.urdf").write_text(text)
    return package / "urdf/arm.urdf"


def load_upper_arm(path):
    return load_triangles(UrdfTree(read_urdf(path)), {"upper": np.eye(4)}, path)


@pytest.fixture(scope="module")
def urdf_path(tmp_path_factory):
    visual = '<visual><geometry><mesh filename="missing.dae"/></geometry></visual><collision>'
    return write_urdf(tmp_path_factory.mktemp("urdf"), URDF.replace("<collision>", visual))


@pytest.fixture(scope="module")
def arm(urdf_path):
    return load_robot(str(urdf_path))


def test_kinematics_and_capsules_match_mujocos_reading(arm):
    spec = mujoco.MjSpec.from_string(re.sub("<mesh .*?/>", '<box size="0.07 0.07 0.4"/>', URDF))
    spec.compiler.fusestatic, spec.compiler.boundmass, spec.compiler.boundinertia = False, 1, 1
    model = spec.compile()
    data, kinematics = mujoco.MjData(model), Kinematics(arm)
    corners = trimesh.creation.box([2, 2, 2]).vertices
    for joints in np.random.default_rng(0).uniform(-2, 2, (5, 6)):
        for name, angle in zip(arm.action_names, joints, strict=True):
            data.joint(name).qpos = angle
        mujoco.mj_kinematics(model, data)
        flange, expected = kinematics.flange(joints), data.body("tool0")
        np.testing.assert_allclose(flange[:3, 3], expected.xpos, atol=1e-9)
        np.testing.assert_allclose(flange[:3, :3].ravel(), expected.xmat, atol=1e-9)
        for name, link in (("upper", 2), ("forearm", 3), ("palm", 6)):
            geom = model.body(name).geomadr[0]
            points = corners * model.geom_size[geom] @ data.geom_xmat[geom].reshape(3, 3).T
            frame = kinematics.links(joints)[link - 1]
            local_points = (points + data.geom_xpos[geom] - frame[:3, 3]) @ frame[:3, :3]
            assert measure_excess(arm, link, local_points).max() < 1e-9


def measure_excess(arm, link, points):
    """How far each point, in the link's frame, lies outside that link's capsules."""
    distances = []
    for capsule in (capsule for capsule in arm.capsules if capsule.link == link):
        axis = np.linspace(capsule.start_m, capsule.end_m, 400)
        distances.append(np.linalg.norm(points[:, None] - axis, axis=2).min(1) - capsule.radius_m)
    return np.min(distances, axis=0)


def test_limits_and_masses_are_read(arm):
    assert arm.action_names == ("j1", "j2", "j3", "j4", "j5", "j6")
    first, last = arm.joints[0], arm.joints[-1]
    assert (first.range_rad, first.speed_rad_s, first.torque_nm) == ((-2.9, 2.9), 2, 80)
    assert (last.range_rad, last.speed_rad_s) == ((-2 * np.pi, 2 * np.pi), 1)
    assert (first.link_mass_kg, last.link_mass_kg, arm.driver) == (2, 2, None)


def test_wrist_bends_freely_but_folded_arm_is_blocked(arm):
    clearance = Clearance(arm)
    for pitch_rad in (-1.2, 0, 1.2):
        assert clearance.broken(np.array([0, 0.2, -1.6, 0, pitch_rad, 0])) == []
    assert any("link 2" in name for name in clearance.broken(np.array([0, 0, 2.8, 0, 1.5, 0])))


def test_stored_task_simulates_without_urdf(tmp_path):
    stored = make_task({"robot": str(write_urdf(tmp_path))}).model_dump_json()
    shutil.rmtree(tmp_path / "demo_description")
    task = make_task({}, Task.model_validate_json(stored))
    (scene,) = make_scenes(task)
    scene.reset("apple", (), np.random.default_rng(0))
    expected = Kinematics(task.robot).tool(task.robot.home)
    np.testing.assert_allclose(scene.data.site("tool").xpos, expected, atol=1e-6)


def test_second_arm_needs_prefix_and_base_frame(tmp_path, arm):
    elements = [format_link("world")]
    for prefix, xyz in (("left_", "0 0.5 0"), ("right_", "0 -0.5 0")):
        elements += [ARM_ELEMENTS.replace("P_", prefix)]
        elements += [format_joint(f"{prefix}stand", "world", f"{prefix}base_link", xyz)]
    path = write_urdf(tmp_path, f'<robot name="pair">{"".join(elements)}</robot>')
    with pytest.raises(UserError, match=r"left_j1, right_j1.*joint_prefix"):
        load_robot(str(path))
    with pytest.raises(UserError, match=r"world, right_base_link.*base_frame"):
        load_description(str(path), ArmSelection(joint_prefix="right_"))
    keys = {"robot": "arm.urdf", "joint_prefix": "right_", "base_frame": "base_link"}
    write_yaml(path.with_name("rig.yaml"), arm.rig.model_dump(mode="json") | keys)
    selected = make_task({"rig": path.with_name("rig.yaml")}).robot
    assert selected.action_names[0] == "right_j1"
    np.testing.assert_allclose(Clearance(selected)(arm.home), Clearance(arm)(arm.home), atol=1e-9)


def test_yaml_file_adds_driver_and_accelerations(urdf_path):
    path = urdf_path.with_name("arm.yaml")
    path.write_text("urdf: arm.urdf\ndriver: mine\nacceleration_rad_s2: [1, 2, 3, 4, 5, 6]\n")
    arm = load_robot(str(path))
    assert arm.driver == "mine"
    assert [joint.acceleration_rad_s2 for joint in arm.joints] == [1, 2, 3, 4, 5, 6]
    path.write_text("urdf: arm.urdf\nspeed_rad_s: [1, 2]\n")
    with pytest.raises(UserError, match="speed_rad_s has 2 values for 6 joints"):
        load_robot(str(path))


@pytest.mark.parametrize(
    "uri",
    [
        "../meshes/upper arm.stl",
        "file://{}/meshes/upper%20arm.stl",
        "file://{}/other/share/demo_description/meshes/upper arm.stl",
    ],
)
def test_mesh_path_forms(tmp_path, uri):
    path = write_urdf(tmp_path, URDF.replace(MESH_URI, uri.format(tmp_path / "demo_description")))
    assert np.ptp(load_upper_arm(path), axis=(0, 1)) == pytest.approx([0.07, 0.07, 0.4])


def test_package_is_found_in_ament_prefix(tmp_path, monkeypatch):
    path = write_urdf(tmp_path / "install/share").rename(tmp_path / "arm.urdf")
    with pytest.raises(UserError, match="Source the workspace that has demo_description"):
        load_upper_arm(path)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path / "install"))
    assert len(load_upper_arm(path)) == 12


def test_collada_unit_is_applied(tmp_path):
    text = URDF.replace(f'{MESH_URI}" scale="0.001 0.001 0.001', "part.dae")
    path = write_urdf(tmp_path, text)
    collada = trimesh.creation.box([70, 70, 400]).export(file_type="dae").decode()
    unit = '<asset><unit name="millimeter" meter="0.001"/>'
    path.with_name("part.dae").write_text(collada.replace("<asset>", unit, 1))
    assert np.ptp(load_upper_arm(path), axis=(0, 1)) == pytest.approx([0.07, 0.07, 0.4])


def test_truncated_mesh_is_refused(tmp_path):
    path = write_urdf(tmp_path)
    mesh = path.parents[1] / "meshes/upper arm.stl"
    mesh.write_bytes(mesh.read_bytes()[:300])
    with pytest.raises(UserError, match=r"upper arm\.stl is damaged"):
        load_upper_arm(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("</robot>", "", "not valid XML.*line"),
        ('xyz="0 0 0.2"', 'xyz="0 0 ${height}"', r"(?s)xacro .*arm\.urdf -o arm\.expanded\.urdf"),
        ("<link", '<xacro:arm xmlns:xacro="http://ros.org/wiki/xacro"/><link', "unexpanded xacro"),
        ('xyz="0 0 0.2"', 'xyz="0 0 0,2"', "origin xyz=.* decimal points"),
        ('xyz="0 0 0.2"', 'xyz="0 0 0 0.2"', "must hold 3"),
        (' scale="0.001 0.001 0.001"', "", "link 'upper' extends 200 m.*millimetres"),
        ('lower="-2.9" upper="2.9"', 'lower="-170" upper="170"', "'j1'.*degrees"),
        (LIMIT, "", "'j1' needs a <limit>"),
        ('axis xyz="0 0 -1"', 'axis xyz="0 0 0"', "axis of joint 'j1'"),
        ('"j2" type="revolute"', '"j2" type="prismatic"', "'j2' is a prismatic joint"),
        ('"j6" type="continuous"', '"j6" type="prismatic"', "'j6' is a prismatic joint"),
        ('<parent link="spacer"', '<parent link="space"', "undefined link 'space'"),
        ('<link name="spacer">', '<link name="stray"/><link name="spacer">', "one tree"),
        ('<box size="0.06 0.06 0.2"/>', "<cone/>", "link 'forearm'.*cone"),
        (MESH_URI, "https://example.invalid/arm.stl", "package://, file:// or relative"),
        (format_link("turret", '<sphere radius="0.07"/>'), "", "undefined link 'turret'"),
    ],
)
def test_invalid_urdf_names_cause(tmp_path, old, new, message):
    assert old in URDF
    with pytest.raises(UserError, match=message):
        load_robot(str(write_urdf(tmp_path, URDF.replace(old, new, 1))))


def test_flange_without_standard_name_needs_key(tmp_path):
    path = write_urdf(tmp_path, URDF.replace("tool0", "plate"))
    with pytest.raises(UserError, match=r"wrist, plate, palm .*flange_frame"):
        load_robot(str(path))


UR_JOINTS = ("shoulder_pan", "shoulder_lift", "elbow", "wrist_1", "wrist_2", "wrist_3")


@pytest.mark.parametrize(
    ("robot_name", "joint_names", "expected"),
    [
        ("my_ur7e", [f"left_{name}_joint" for name in UR_JOINTS], ("ur", "ur7e")),
        ("aubo_i5", [f"{name}_joint" for name in UR_JOINTS], (None, None)),
        ("cell", [f"left_fer_joint{index}" for index in range(1, 8)], ("franka", "panda")),
        ("fr3", [f"joint{index}" for index in range(1, 8)], ("franka", "fr3")),
        ("xarm7", [f"joint{index}" for index in range(1, 8)], (None, None)),
    ],
)
def test_driver_needs_makers_model_and_joint_names(robot_name, joint_names, expected):
    joints = [yourdfpy.Joint(name=name, child="link") for name in joint_names]
    assert identify_model(yourdfpy.Robot(robot_name, [yourdfpy.Link("link")]), joints) == expected


def test_gripper_is_mounted_on_face_of_last_link_without_flange_frame(tmp_path):
    text = re.sub(r".*(tool0|palm|left|right).*\n", "", URDF)
    arm = load_robot(str(write_urdf(tmp_path, text)))
    assert arm.compute_gripper_pose()[:3, 3] == pytest.approx([0, 0, 0.1])
    assert arm.rig.tool_offset_m == pytest.approx([0, 0, 0.225])


@requires_shared
@pytest.mark.parametrize("name", ["ur5e", "ur10e"])
@pytest.mark.parametrize("keys", [{}, {"base_frame": "base_link", "gripper": "hand-e"}])
def test_rig_means_the_same_for_shipped_arm_and_makers_urdf(tmp_path, name, keys):
    values = load_robot(name).rig.model_dump(mode="json") | {"robot": name} | keys
    write_yaml(tmp_path / "rig.yaml", values)
    shipped, derived = (
        load_robot(robot, tmp_path / "rig.yaml") for robot in (name, str(SHARED / f"{name}.urdf"))
    )
    poses = np.random.default_rng(0).uniform(-3, 3, (20, 6))
    for method in (Kinematics.camera, Kinematics.hand):
        np.testing.assert_allclose(
            method(Kinematics(derived), poses), method(Kinematics(shipped), poses), atol=1e-8
        )
    for field in ("name", "driver", "gripper", "action_names"):
        assert getattr(derived, field) == getattr(shipped, field)
    for field in ("range_rad", "speed_rad_s", "acceleration_rad_s2", "torque_nm"):
        assert [getattr(x, field) for x in derived.joints] == [
            getattr(x, field) for x in shipped.joints
        ]


@requires_shared
def test_ur5e_capsules_contain_makers_meshes_and_leave_wrist_free():
    path = SHARED / "ur5e.urdf"
    tree, arms = UrdfTree(read_urdf(path)), [load_robot("ur5e"), load_robot(str(path))]
    for link, joint in enumerate(tree.find_arm_joints(None, ""), start=1):
        points = np.unique(
            load_triangles(tree, {joint.child: np.eye(4)}, path).reshape(-1, 3), axis=0
        )
        assert max(measure_excess(arm, link, points).max() for arm in arms) < 1e-5, joint.child
    for arm in arms:
        for roll_rad in np.linspace(-3, 3, 7):
            assert Clearance(arm).broken(np.array([4.71, -1.5, 1.7, -1.8, -1.57, roll_rad])) == []
