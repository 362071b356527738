import gymnasium
import numpy as np
import pytest
from PIL import Image

import maskgcrl
from maskgcrl.core.clearance import Clearance
from maskgcrl.core.errors import UserError
from maskgcrl.core.settings import randomised_parts
from maskgcrl.core.task import make_task
from maskgcrl.sim.scenes import make_scenes
from maskgcrl.sim.variation import Variation

UR10E = "maskgcrl/UR10eReach-v0"


def observed(name=UR10E, episode=0, **settings):
    env = gymnasium.make(name, agent="rgb-mask", seed=0, **settings)
    env.reset(options={"episode": episode})
    steps = [env.step(np.full(env.action_space.shape, 0.1))[0] for _ in range(12)]
    return np.concatenate([part.ravel() for step in steps for part in step.values()])


@pytest.fixture(scope="module")
def plain():
    return observed()


@pytest.mark.parametrize("part", sorted(randomised_parts(["paper", "world"])))
def test_each_part_changes_what_is_observed(plain, part):
    assert (observed(randomise=part) != plain).any()


@pytest.mark.parametrize("name", [name for name in maskgcrl.ENVIRONMENTS if "Tray" not in name])
def test_an_episode_follows_from_its_number_whatever_came_before(name):
    env = gymnasium.make(name, seed=0, randomise="all")

    def episode():
        env.reset(options={"episode": 3})
        return [env.step(np.full(env.action_space.shape, 0.2))[0] for _ in range(8)][-1]

    first = episode()
    for _ in range(5):
        env.reset()
    for key, again in episode().items():
        np.testing.assert_allclose(again, first[key], atol=1e-6)


def test_random_starts_are_clear_and_see_their_target():
    batch = gymnasium.make_vec(UR10E, 40, seed=0, randomise="start")
    observation, _ = batch.reset()
    offsets = observation["state"][:, :6]
    assert 0.15 < abs(offsets).max() <= 0.2
    assert not offsets[:, 5].any()
    assert Clearance(batch.task.robot)(batch.task.robot.home + offsets).min() > 0
    assert observation["geometry"][:, 5].all()


def test_a_moved_camera_moves_the_mask_and_leaves_the_truth():
    (scene,) = make_scenes(make_task({"task": "ur10e-reach"}))
    seen = []
    for variation in (Variation(), Variation(camera_turn_rad=(0, 0.1, 0))):
        scene.vary(variation)
        scene.reset("apple", [], np.random.default_rng(0))
        mask = scene.view(with_image=False)[1]
        np.testing.assert_array_equal(mask, scene.view(with_image=True)[1])
        seen.append((np.nonzero(mask)[1].mean(), scene.target_in_camera()))
    assert seen[0][0] - seen[1][0] == pytest.approx(0.1 * scene.task.camera.focal_px, abs=1.5)
    np.testing.assert_array_equal(seen[0][1], seen[1][1])


def test_resized_objects_rest_on_a_raised_table():
    (scene,) = make_scenes(make_task({}))
    scene.vary(Variation(table_m=0.02, size=1.25))
    scene.reset("green block", [], np.random.default_rng(0))
    scene.data.qvel[scene.model.body("object/green block").dofadr[0] + 2] = -1e-3
    scene.step(np.zeros(7), 1.0)
    assert scene.target_position()[2] == pytest.approx(0.02 + 1.25 * 0.028, abs=0.001)


def test_photos_tint_the_image_and_leave_the_mask(tmp_path):
    (tmp_path / "été").mkdir()
    Image.new("P", (300, 500)).save(tmp_path / "été" / "BLACK.PNG")
    (tmp_path / "._black.jpg").write_bytes(b"what macOS leaves")
    plain, blended = (
        gymnasium.make(UR10E, agent="paper", seed=0, **settings).reset()[0]["image"]
        for settings in ({}, {"photos": tmp_path})
    )
    np.testing.assert_array_equal(blended[3], plain[3])
    assert 0.7 <= blended[:3].mean() / plain[:3].mean() < 1


def test_mistakes_are_named(tmp_path):
    with pytest.raises(UserError, match="Did you mean 'camera'"):
        gymnasium.make(UR10E, randomise="camra")
    with pytest.raises(UserError, match="sees no pixels"):
        gymnasium.make(UR10E, photos=tmp_path)
    with pytest.raises(UserError, match="not a folder with photographs"):
        gymnasium.make(UR10E, agent="paper", photos=tmp_path)
    (tmp_path / "cut.jpg").write_bytes(b"\xff\xd8")
    with pytest.raises(UserError, match=r"cut\.jpg"):
        gymnasium.make(UR10E, agent="paper", photos=tmp_path)
