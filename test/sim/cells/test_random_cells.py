import gymnasium
import mujoco
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from maskgcrl.core.clearance import Clearance
from maskgcrl.core.errors import UserError
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.settings import RANDOMISATIONS
from maskgcrl.core.task import make_task
from maskgcrl.evaluation.environments import vector_env
from maskgcrl.sim.cells.sampling import sample_cell

ENVIRONMENT = "maskgcrl/UR10eReachCamera-v0"


def describe_cell(task):
    rig, settings = task.robot.rig, task.settings
    return {
        "arm": task.robot.joints,
        "home": rig.home_rad,
        "bracket": rig.camera,
        "lens": (settings.fovy, settings.image_width),
        "table-height": rig.table_height_m,
        "speed": settings.speed,
    }


@pytest.mark.parametrize("part", RANDOMISATIONS["cell"])
def test_each_part_varies_only_itself(part):
    task = make_task({"task": "ur10e-reach", "randomise": part})
    before, after = describe_cell(task), describe_cell(sample_cell(task, np.random.default_rng(0)))
    expected = {"arm", "home", "bracket"} if part == "arm" else {part}
    assert {name for name in before if before[name] != after[name]} == expected


def test_cells_are_valid_and_cover_their_ranges():
    task, rng = make_task({"randomise": "cell"}), np.random.default_rng(0)
    cells = [sample_cell(task, rng) for _ in range(30)]
    for cell in cells:
        assert not Clearance(cell.robot).broken(cell.robot.home)
        assert Kinematics(cell.robot).camera(cell.robot.home)[2, 2] < -0.5
        assert cell.settings.episode_steps * cell.settings.speed >= 150
    assert {len(cell.robot.joints) for cell in cells} == {6, 7}
    fovy_deg = [cell.camera.fovy_deg for cell in cells]
    assert 40 <= min(fovy_deg) < 46 and 69 < max(fovy_deg) <= 75
    rolls_rad = [cell.robot.rig.camera.rpy_rad[2] for cell in cells]
    assert np.histogram(rolls_rad, 4, (-np.pi, np.pi))[0].all()


@pytest.mark.parametrize("name", [ENVIRONMENT, "maskgcrl/UR10ePickCamera-v0"])
def test_environment_follows_gymnasium_api(name):
    check_env(gymnasium.make(name, randomise="all,cell").unwrapped, skip_render_check=True)


def test_episode_depends_on_its_number_and_not_on_batch_size():
    task = make_task({"randomise": "cell", "episode_steps": 2, "speed": 0.5})
    batch, single = vector_env(task, 3), vector_env(task, 1)
    batch.reset()
    while (result := batch.step(np.zeros((3, 5))))[4]["episode_index"].max() < 3:
        pass
    index = result[4]["episode_index"].tolist().index(3)
    expected = single.reset(options={"episode": 3})[0]
    np.testing.assert_array_equal(result[0]["state"][index], expected["state"][0])
    assert result[1][index] == 0


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"randomise": "cell", "action": "joints"}, "only with camera actions"),
        ({"randomise": "lens", "action": "camera", "agent": "rgb-mask"}, "without pixels"),
        ({"randomise": "home", "task": "create3-navigate"}, "a base's cell"),
        ({"randomise": "cell", "robot": "ur5e"}, "arm would replace your robot"),
        ({"randomise": "lens", "fovy": 42}, "lens would replace your fovy"),
        ({"randomise": "home", "layout": "row"}, "has no row"),
        ({"layout": "scattered", "task": "create3-navigate"}, "layout is for arms"),
    ],
)
def test_inapplicable_setting_is_refused(given, message):
    with pytest.raises(UserError, match=message):
        make_task(given)


def test_gripper_does_not_block_optical_axis():
    env = vector_env(make_task({"robot": "ur5e", "randomise": "bracket,home"}), 16)
    env.reset()
    for scene in env.scenes:
        view, geom = scene.camera_view, np.zeros(1, np.int32)
        axis = view.rotation[:, 2].copy()
        assert mujoco.mj_ray(view.model, view.data, view.position, axis, None, 1, -1, geom) > 0.2
