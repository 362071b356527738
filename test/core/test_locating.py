from functools import cache

import numpy as np
import pytest
from peers.approach import approach, scene_of

from maskgcrl.core import masks
from maskgcrl.core.errors import UserError
from maskgcrl.core.positions import Listed
from maskgcrl.core.ranging import KnownHeight
from maskgcrl.core.rewards import Judge
from maskgcrl.core.task import make_task
from maskgcrl.core.triangulating import Triangulator
from maskgcrl.sim.arena import STICKER_SIDE_M

ARMS = ["franka-reach", "ur10e-reach"]
BASE = "create3-navigate"
steps_of = cache(approach)


@cache
def judge_of(name, epsilon):
    return Judge(make_task({"task": name, "epsilon": epsilon}))


def locator(name):
    task = scene_of(name).task
    if name == BASE:
        return KnownHeight(task.camera, STICKER_SIDE_M)
    return Triangulator(task.robot, task.camera)


def verdicts(name, steps, epsilon):
    """The estimated verdict on each step, and the true one."""
    locate, judge = locator(name), judge_of(name, epsilon)
    areas = np.array([masks.area(mask) for mask, _, _ in steps])
    estimates = np.array([locate(mask, joints, "target") for mask, joints, _ in steps])
    return judge(areas, estimates), judge(areas, np.array([truth for _, _, truth in steps]))


@pytest.mark.parametrize(
    ("name", "epsilon", "episodes"),
    [*((arm, epsilon, 20) for arm in ARMS for epsilon in (0.10, 0.13)), (BASE, 0.15, 4)],
)
def test_estimated_success_comes_when_true_success_does(name, epsilon, episodes):
    errors, fired = [], []
    for episode in range(episodes):
        estimated, true = verdicts(name, steps_of(name, episode), epsilon)
        errors += list(abs(estimated.distance_m - true.distance_m)[true.success])
        assert (true.distance_m[estimated.success] < epsilon + 0.04).all()
        fired += [estimated.success.any()] if true.success.any() else []
    assert len(fired) >= 0.8 * episodes and np.mean(fired) >= 0.9
    assert np.nanmedian(errors) < 0.01


@pytest.mark.parametrize("name", [*ARMS, BASE])
def test_one_false_mask_gives_no_success_far_away(name):
    rng = np.random.default_rng(0)
    for trial in range(24):
        steps = list(steps_of(name, trial % 4))
        at, false = rng.integers(len(steps) // (1 + trial % 3 * 3)), np.zeros((90, 160), np.uint8)
        half = rng.integers(2, 44)
        false[45 - half : 45 + half, 80 - half : 80 + half] = 255
        steps[at] = false, *steps[at][1:]
        estimated, true = verdicts(name, steps, 0.13)
        assert (true.distance_m[estimated.success] < 0.17).all()


@pytest.mark.parametrize("name", ARMS)
def test_a_slow_approach_with_a_fast_camera_still_succeeds(name):
    for episode in range(4):
        steps = [step for step in steps_of(name, episode) for _ in range(10)]
        estimated, true = verdicts(name, steps, 0.13)
        assert estimated.success.any()
        assert (true.distance_m[estimated.success] < 0.17).all()


@pytest.mark.parametrize("name", ARMS)
@pytest.mark.parametrize("flicker_px", [0, 3])
def test_a_mask_that_is_fixed_in_the_image_gives_no_success(name, flicker_px):
    rng = np.random.default_rng(0)
    for episode in range(10):
        x, y, half = rng.integers([55, 30, 4], [105, 60, 22])
        steps = []
        for _, joints, truth in steps_of(name, episode):
            left, top, right, bottom = half + rng.integers(-flicker_px, flicker_px + 1, 4)
            mask = np.zeros((90, 160), np.uint8)
            mask[y - top : y + bottom, x - left : x + right] = 255
            steps.append((mask, joints, truth))
        assert not verdicts(name, steps, 0.13)[0].success.any()


@pytest.mark.parametrize("table_m", [-0.4, 0.2])
def test_a_point_that_is_not_on_the_table_is_refused(table_m):
    task = scene_of(ARMS[0]).task
    rig = task.robot.rig.model_copy(update={"table_height_m": table_m})
    locate = Triangulator(task.robot.model_copy(update={"rig": rig}), task.camera)
    estimates = [locate(mask, joints, "target") for mask, joints, _ in steps_of(ARMS[0], 0)]
    assert np.isnan(estimates[-1]).all()


@pytest.mark.parametrize("name", ARMS)
def test_a_mask_cut_off_by_the_border_or_the_fingers_still_places_the_target(name):
    locate, cut = locator(name), 0
    for episode in range(10):
        for mask, joints, truth in steps_of(name, episode):
            estimate = locate(mask, joints, "target")
            # The UR10e's fingers hide the rows below this one; the Franka's hide fewer.
            if mask[79:].any() and np.isfinite(estimate).all() and truth[2] < 0.2:
                cut += 1
                assert np.linalg.norm(estimate - truth) < 0.05
    assert cut > 10


@pytest.mark.parametrize("name", ARMS)
@pytest.mark.parametrize("change", ["taken away", "seen once", "something else", "new prompt"])
def test_a_stale_estimate_gives_no_success(name, change):
    steps, locate = steps_of(name, 0), locator(name)
    for mask, joints, _ in steps:
        estimate = locate(mask, joints, "target")
    assert np.isfinite(estimate).all()
    empty, speck = np.zeros((2, 90, 160), np.uint8)
    speck[5:10, 5:10] = 255
    later = {"taken away": [empty], "seen once": [empty, mask], "something else": [speck] * 3}
    for seen in later.get(change, [mask]):
        assert np.isnan(locate(seen, joints, "target" if change in later else "other")).all()


def test_listed_targets_are_seen_from_the_camera(tmp_path):
    scene, path = scene_of(ARMS[0]), tmp_path / "places.yaml"
    mask, joints, _ = approach(ARMS[0], 0)[0]
    scene.reset("apple", (), np.random.default_rng(0))
    path.write_text(f"Toy Train: {scene.target_position().tolist()}")
    locate = Listed(scene.task.robot, path)
    np.testing.assert_allclose(locate(mask, joints, "toy train"), scene.target_in_camera())
    with pytest.raises(UserError, match="Did you mean 'toy train'"):
        locate(mask, joints, "toy trian")
