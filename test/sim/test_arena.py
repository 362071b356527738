import numpy as np
import pytest

from maskgcrl.core.task import make_task
from maskgcrl.sim.scenes import make_scenes


@pytest.fixture
def arena():
    (scene,) = make_scenes(make_task({"task": "create3-navigate"}))
    scene.reset("red", (), np.random.default_rng(0))
    scene.data.qpos[:7] = 0, 0, 0, 1, 0, 0, 0
    return scene


def test_it_drives_and_turns_at_the_commanded_speeds(arena):
    arena.step(np.array([0.2, 0.0]), 1.0)
    np.testing.assert_allclose(arena.pose()[:2], [0.2, 0], atol=0.015)
    arena.step(np.array([0.0, 1.0]), 1.0)
    w, *_, z = arena.pose()[3:]
    assert 2 * np.arctan2(z, w) == pytest.approx(1.0, abs=0.08)


def test_it_reverses_only_fifteen_centimetres(arena):
    for _ in range(50):
        arena.step(np.array([-0.2, 0.0]), 0.06)
    assert arena.pose()[0] == pytest.approx(-0.15, abs=0.01)


def test_a_wall_stops_it(arena):
    arena.step(np.array([0.3, 0.0]), 4.0)
    assert arena.pose()[0] == pytest.approx(0.65 - 0.17, abs=0.01)


def test_one_turn_shows_the_target_for_a_while_and_only_its_own_sticker(arena):
    seen = []
    for _ in range(60):
        arena.step(np.array([0.0, 1.8]), 0.06)
        mask, (x, _, z) = arena.view(with_image=True)[1], arena.target_in_camera()
        seen.append(mask.any())
        if z > 0 and abs(x / z) < 0.9:
            column = 80 + arena.task.camera.focal_px * x / z
            assert np.nonzero(mask)[1].mean() == pytest.approx(column, abs=3)
    assert 10 < sum(seen) < 30
