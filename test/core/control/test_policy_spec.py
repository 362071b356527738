from pathlib import Path

import pytest

from maskgcrl.core.errors import UserError
from maskgcrl.core.schema import preset, write_yaml
from maskgcrl.core.task import make_task
from maskgcrl.learning.plan import make_plan
from maskgcrl.learning.policy import Policy
from maskgcrl.ros.graphs import describe

JOINT_POLICY = Path(__file__).parents[2] / "stored" / "version-1" / "policy.safetensors"
CAMERA_POLICY = Path("franka-reach")
PANDA = preset("robot", "panda")


def write_file(path, values):
    write_yaml(path, values)
    return str(path)


@pytest.mark.parametrize(
    ("given", "action"),
    [
        ({}, "camera"),
        ({"task": "ur10e-pick"}, "camera"),
        ({"task": "create3-navigate"}, "camera"),
        ({"agent": "paper"}, "joints"),
        ({"agent": "ppo"}, "joints"),
        ({"agent": "rgb-mask"}, "joints"),
        ({"goal": "position"}, "joints"),
    ],
)
def test_default_action(given, action):
    assert make_task(given).settings.action == action


@pytest.mark.parametrize(
    ("changes", "name"),
    [
        ({"home_rad": [0, -0.6, 0, -2.29, 0, 1.72, 0.78]}, "home_rad"),
        ({"camera": {"xyz_m": [0.0495, -0.0495, 0.01], "rpy_rad": [0, 0, -2.356]}}, "camera"),
        ({"table_height_m": -0.03}, "table_height_m"),
        ({"tool_offset_m": [0, 0, 0.15]}, "tool_offset_m"),
    ],
)
def test_joint_policy_refuses_other_rig_but_can_be_fine_tuned_on_it(tmp_path, changes, name):
    given = {"rig": write_file(tmp_path / "rig.yaml", PANDA["rig"] | changes)}
    with pytest.raises(UserError, match=f"joint space.*with {name}"):
        Policy.load(JOINT_POLICY, given)
    with pytest.raises(UserError, match=f"joint space.*with {name}"):
        describe("franka_deploy", given | {"policy": str(JOINT_POLICY)})
    assert make_plan(given | {"policy": JOINT_POLICY}).task.settings.action == "joints"
    assert Policy.load(CAMERA_POLICY, given).task.settings.rig == Path(given["rig"])


def test_joint_policy_accepts_recalibrated_rig_with_other_workspace(tmp_path):
    workspace = {"low_m": [0.1, -0.5, 0.02], "high_m": [0.8, 0.5, 0.8]}
    camera = PANDA["rig"]["camera"] | {"xyz_m": [0.052, -0.047, 0.013]}
    rig = write_file(
        tmp_path / "rig.yaml", PANDA["rig"] | {"workspace": workspace, "camera": camera}
    )
    assert Policy.load(JOINT_POLICY, {"rig": rig}).task.robot.rig.workspace.high_m == (
        0.8,
        0.5,
        0.8,
    )


def test_joint_policy_refuses_other_kinematics_under_same_name(tmp_path):
    joints = [*PANDA["joints"][:2], PANDA["joints"][2] | {"d_m": 0.36}, *PANDA["joints"][3:]]
    robot = write_file(tmp_path / "arm.yaml", {"like": "panda", "joints": joints})
    with pytest.raises(UserError, match="link lengths"):
        Policy.load(JOINT_POLICY, {"robot": robot})


@pytest.mark.parametrize("policy", [JOINT_POLICY, CAMERA_POLICY])
def test_robot_file_replaces_stored_robot_of_same_name(tmp_path, policy):
    joints = [
        joint | {"name": f"left_{joint['name']}", "speed_rad_s": 0.2} for joint in PANDA["joints"]
    ]
    joints[0]["range_rad"] = [-1, 1]
    robot = write_file(tmp_path / "arm.yaml", {"like": "panda", "joints": joints})
    task = Policy.load(policy, {"robot": robot}).task
    assert task.command_names[0] == "left_panda_joint1"
    assert (task.robot.joints[0].range_rad, task.max_velocity.max()) == ((-1, 1), 0.2)


def test_camera_policy_takes_robot_from_task_or_rig(tmp_path):
    assert Policy.load(CAMERA_POLICY, {"task": "ur10e-reach"}).task.robot.name == "ur10e"
    rig = preset("robot", "ur5e")["rig"] | {"robot": "ur5e", "fovy_deg": 42}
    task = Policy.load(CAMERA_POLICY, {"rig": write_file(tmp_path / "rig.yaml", rig)}).task
    assert (task.robot.name, task.camera.fovy_deg) == ("ur5e", 42)


def test_camera_policy_gets_longer_episodes_at_lower_speed():
    settings = Policy.load(CAMERA_POLICY, {"speed": 0.1}).task.settings
    assert (settings.speed, settings.episode_steps) == (0.1, 825)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"speed": 1.5}, "speed 1, and serves no higher"),
        ({"task": "ur10e-pick"}, "task type reach, not pick"),
        ({"task": "create3-navigate"}, "task type reach, not navigate"),
        ({"period": 0.08}, "period 0.04, not 0.08"),
        ({"action": "joints"}, "action camera, not joints"),
    ],
)
def test_camera_policy_refuses_what_its_weights_depend_on(given, message):
    with pytest.raises(UserError, match=message):
        Policy.load(CAMERA_POLICY, given)


def test_camera_policy_with_pixels_refuses_other_lens():
    trained = make_task({"agent": "rgb-mask", "action": "camera"})
    with pytest.raises(UserError, match=r"fovy 65\.0, not 42"):
        make_task({"fovy": 42}, trained)


def test_fast_camera_policy_runs_at_hardware_speed_unless_asked(tmp_path):
    plan = make_plan({"speed": 1.0})
    Policy(plan.task, plan.network).save(tmp_path / "policy.safetensors", steps=0)
    arguments = {"policy": str(tmp_path), "robot_ip": "127.0.0.1", "prompt": "red block"}
    assert "speed is 0.275" in describe("franka_deploy", arguments).greeting
    assert "speed is 0.6" in describe("franka_deploy", arguments | {"speed": "0.6"}).greeting


def write_slow_panda(path, speed_rad_s):
    joints = [joint | {"speed_rad_s": speed_rad_s} for joint in PANDA["joints"]]
    return write_file(path, {"like": "panda", "joints": joints})


@pytest.mark.parametrize("action", ["camera", "joints"])
def test_robot_file_named_by_rig_is_read_each_time(tmp_path, action):
    write_slow_panda(tmp_path / "arm.yaml", 0.2)
    given = {"rig": write_file(tmp_path / "rig.yaml", PANDA["rig"] | {"robot": "arm.yaml"})}
    assert make_task(given, make_task({"action": action})).max_velocity.max() == 0.2
    trained = make_task(given | {"action": action})
    write_slow_panda(tmp_path / "arm.yaml", 0.1)
    assert make_task(given, trained).max_velocity.max() == 0.1


def test_rig_that_names_the_model_keeps_stored_limits(tmp_path):
    trained = make_task({"robot": write_slow_panda(tmp_path / "arm.yaml", 0.2)})
    (tmp_path / "arm.yaml").unlink()
    rig = write_file(tmp_path / "rig.yaml", PANDA["rig"] | {"robot": "panda"})
    assert make_task({"rig": rig}, trained).max_velocity.max() == 0.2


def test_training_rig_does_not_leak_into_other_rig(tmp_path):
    first = PANDA["rig"] | {"gripper": "hand-e", "joint_prefix": "left_"}
    robot = write_slow_panda(tmp_path / "arm.yaml", 0.2)
    trained = make_task({"robot": robot, "rig": write_file(tmp_path / "first.yaml", first)})
    arm = make_task({"rig": write_file(tmp_path / "second.yaml", PANDA["rig"])}, trained).robot
    assert (arm.action_names[0], arm.gripper.opening_m) == ("panda_joint1", 0.08)


def test_slow_policy_keeps_its_episode_length_on_hardware(tmp_path):
    plan = make_plan({"speed": 0.1, "episode_steps": 900})
    Policy(plan.task, plan.network).save(tmp_path / "policy.safetensors", steps=0)
    arguments = {"policy": str(tmp_path), "robot_ip": "127.0.0.1", "prompt": "red block"}
    assert "episode_steps:=900" in describe("franka_deploy", arguments).nodes["policy"]


def test_camera_policy_refuses_view_much_narrower_than_in_training(tmp_path):
    for name, given in (("fixed", {}), ("randomised", {"randomise": "lens"})):
        plan = make_plan(given)
        Policy(plan.task, plan.network).save(tmp_path / name, steps=0)
    with pytest.raises(UserError, match="fovy 65, and would lose its target"):
        Policy.load(tmp_path / "fixed", {"fovy": 42})
    assert Policy.load(tmp_path / "fixed", {"fovy": 57}).task.camera.fovy_deg == 57
    assert Policy.load(tmp_path / "randomised", {"fovy": 42}).task.min_fovy == 40
    assert make_plan({"policy": tmp_path / "fixed", "fovy": 42}).task.min_fovy == 42
