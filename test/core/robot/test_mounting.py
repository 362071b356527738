import numpy as np
import pytest

from maskgcrl.core.clearance import Clearance, hull
from maskgcrl.core.errors import UserError
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.poses import Pose, rotation
from maskgcrl.core.rig import Rig
from maskgcrl.core.robots import Arm, load_robot, mount
from maskgcrl.core.schema import preset, write_yaml
from maskgcrl.core.task import make_task
from maskgcrl.sim.scenes import make_scenes

UR10E = load_robot("ur10e")
POSES = np.random.default_rng(0).uniform(-3, 3, (20, 6))


@pytest.fixture
def write_rig(tmp_path):
    def write(**changes):
        values = UR10E.rig.model_dump(mode="json") | changes
        write_yaml(tmp_path / "rig.yaml", {key: x for key, x in values.items() if x is not None})
        return tmp_path / "rig.yaml"

    return write


@pytest.mark.parametrize(
    ("gripper", "tool_m", "fingertip_m"),
    [("robotiq-2f-85", 0.156, 0.173), ("hand-e", 0.1465, 0.1565), ("franka-hand", 0.1034, 0.1123)],
)
def test_named_gripper_sets_tool_offset_and_fingertips(write_rig, gripper, tool_m, fingertip_m):
    task = make_task({"robot": "ur10e", "rig": write_rig(gripper=gripper, tool_offset_m=None)})
    assert task.robot.rig.tool_offset_m == (0, 0, tool_m)
    finger = hull(task.robot)["the left finger"]
    assert fingertip_m < finger.end_m[2] + finger.radius_m < fingertip_m + 0.004
    model = make_scenes(task)[0].model
    body = model.body("left_finger")
    geoms = model.geom_bodyid == body.id
    simulated_m = body.pos[2] + (model.geom_pos[geoms, 2] + model.geom_size[geoms, 2]).max()
    assert simulated_m == pytest.approx(fingertip_m, abs=0.001)


def test_short_tool_offset_keeps_fingertips_guarded_and_box_on_tool_point(write_rig):
    arm = load_robot("ur10e", write_rig(gripper="robotiq-2f-85", tool_offset_m=[0, 0, 0.125]))
    clearance = Clearance(arm)
    assert hull(arm)["the tool"].end_m[2] > 0.16
    index = clearance.names.index("the tool and the box's low z")
    np.testing.assert_allclose(
        clearance(POSES)[:, index], Kinematics(arm).tool(POSES)[:, 2] - 0.01, atol=1e-12
    )


@pytest.mark.parametrize("gripper", ["hand-e", {"like": "hand-e", "yaw_rad": 0}])
def test_mounted_arm_survives_serialization(write_rig, gripper):
    arm = load_robot("ur10e", write_rig(gripper=gripper, base_frame="base_link"))
    assert arm.gripper.opening_m == 0.05
    assert Arm.model_validate_json(arm.model_dump_json()) == arm


def test_base_frame_rotates_arm_and_next_rig_restores_default(write_rig):
    arm, expected = load_robot("ur10e", write_rig(base_frame="base_link")), Kinematics(UR10E)
    np.testing.assert_allclose(
        Kinematics(arm).camera(POSES), rotation(2, np.pi) @ expected.camera(POSES), atol=1e-12
    )
    np.testing.assert_allclose(arm.compute_controller_base(), rotation(2, np.pi), atol=1e-12)
    restored = Kinematics(mount(arm, write_rig()))
    np.testing.assert_allclose(restored.camera(POSES), expected.camera(POSES), atol=1e-12)


def test_x_forward_flange_frame_describes_same_cell(write_rig):
    expected = load_robot("ur10e", write_rig(gripper="hand-e", tool_offset_m=None))
    camera = UR10E.rig.camera.transform(np.linalg.inv(UR10E.frames.flange["flange"].matrix()))
    rig_file = write_rig(
        flange_frame="flange",
        gripper="hand-e",
        tool_offset_m=None,
        camera=camera.model_dump(mode="json"),
        payload={"mass_kg": 1, "centre_m": [0.05, 0, 0]},
    )
    arm = load_robot("ur10e", rig_file)
    for method in (Kinematics.hand, Kinematics.camera):
        np.testing.assert_allclose(
            method(Kinematics(arm), POSES), method(Kinematics(expected), POSES), atol=1e-12
        )
    np.testing.assert_allclose(Clearance(arm)(POSES), Clearance(expected)(POSES), atol=1e-9)
    assert arm.compute_controller_payload().centre_m == pytest.approx((0, 0, 0.05))


def test_joint_prefix_is_applied_once_and_replaced(write_rig):
    arm = load_robot("ur10e", write_rig(joint_prefix="left_", base_frame="left_base"))
    assert mount(arm, write_rig(joint_prefix="left_")).action_names[2] == "left_elbow_joint"
    assert mount(arm, write_rig(joint_prefix="right_")).action_names[2] == "right_elbow_joint"


def test_relative_robot_path_is_relative_to_rig_file(write_rig, tmp_path, monkeypatch):
    (tmp_path / "robots").mkdir()
    (tmp_path / "robots/arm.yaml").write_text("like: ur10e\nname: custom\n")
    write_rig(robot="robots/arm.yaml")
    monkeypatch.chdir(tmp_path / "robots")
    assert make_task({"rig": "../rig.yaml"}).robot.name == "custom"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"gripper": "robotiq-2f85"}, "Did you mean 'robotiq-2f-85'"),
        ({"gripper": {"like": "hand-e", "opening_m": 50}}, "opening_m"),
        ({"base_frame": "baselink"}, "Unknown base_frame .* Valid: base, base_link"),
        ({"flange_frame": "tool_0"}, "Did you mean 'tool0'"),
        ({"tool_offset_m": None}, "tool_offset_m: is required"),
    ],
)
def test_invalid_rig_names_key(write_rig, changes, message):
    with pytest.raises(UserError, match=message):
        load_robot("ur10e", write_rig(**changes))


def test_frame_keys_need_named_frames(write_rig):
    with pytest.raises(UserError, match="has none"):
        mount(UR10E.model_copy(update={"frames": None}), write_rig(base_frame="base"))


def test_joint_axis_may_point_in_any_direction():
    values = preset("robot", "ur10e") | {"frames": None}
    joint = UR10E.joints[-1].model_dump() | {"axis": (0, -2, 0)}
    values["joints"][-1] = joint
    actual = Kinematics(Arm.parse(values)).flange(POSES)
    origin = Pose(xyz_m=joint["xyz_m"], rpy_rad=joint["rpy_rad"]).matrix()
    expected = [Kinematics(UR10E).links(q)[-2] @ origin @ rotation(1, -q[-1]) for q in POSES]
    np.testing.assert_allclose(actual, expected, atol=1e-12)


def test_named_gripper_is_written_by_name(write_rig):
    assert Rig.read(write_rig(gripper="hand-e")).model_dump(mode="json")["gripper"] == "hand-e"
