import numpy as np
import pytest

from maskgcrl.core.observations import Observer, layouts
from maskgcrl.core.task import make_task


def observe(observer, task, step, first):
    """Everything in instant `step` tells its number: two robots, of which `first` restart."""
    mask = np.zeros((90, 160), np.uint8)
    mask[:9, : 16 * step] = 255
    image = np.full((90, 160, 3), (step, 10 * step, 0), np.uint8)
    joints = np.tile(task.robot.home + 0.01 * step, (2, 1))
    return observer(np.array(first), np.full((2, 7), step / 10), joints, [mask] * 2, [image] * 2)


def test_stacks_are_newest_first_and_restart_for_one_robot_alone():
    task = make_task({"agent": "rgb-mask", "geometry": True, "action_history": 2})
    observer = Observer(task, 2)
    seen = [observe(observer, task, n, [n == 1, n in (1, 4)]) for n in range(1, 5)]
    for observation, robot, steps in [(3, 0, [4, 3, 2]), (3, 1, [4, 4, 4]), (1, 0, [2, 1, 1])]:
        geometry, image = (seen[observation][key][robot] for key in ("geometry", "image"))
        np.testing.assert_allclose(geometry[2::6], np.divide(steps, 10), rtol=1e-6)
        assert image[:, 0, 0].tolist() == [x for n in steps for x in (n, 10 * n, 0, 255)]
    # 0.01 rad in 40 ms is a quarter of full speed.
    expected = np.repeat([[0.04, 0.25, 0.4, 0.3], [0.04, 0, 0, 0]], 7, axis=1)
    np.testing.assert_allclose(seen[3]["state"], expected, atol=1e-6)


@pytest.mark.parametrize("agent", ["mask", "rgb-mask", "paper"])
def test_an_observation_has_its_declared_layout(agent):
    task = make_task({"agent": agent})
    observation = observe(Observer(task, 2), task, 1, [True, True])
    assert {key: (x.shape[1:], x.dtype) for key, x in observation.items()} == {
        key: (layout.shape, layout.dtype) for key, layout in layouts(task).items()
    }


def test_the_papers_agent_sees_three_frames_of_four_channels_joints_and_an_action():
    shapes = {key: x.shape for key, x in layouts(make_task({"agent": "paper"})).items()}
    assert shapes == {"image": (12, 90, 160), "state": (14,)}


def test_a_mask_of_one_pixel_survives_shrinking():
    task, mask = make_task({"agent": "rgb-mask"}), np.zeros((90, 160), np.uint8)
    mask[40, 70] = 255
    zeros, image = np.zeros((1, 7)), np.zeros((90, 160, 3), np.uint8)
    assert Observer(task)(np.ones(1, bool), zeros, zeros, [mask], [image])["image"][0, 3].any()
