import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import maskgcrl  # noqa: F401  (registers the environments)
from maskgcrl.core.tray import HALF_TRAY_M, KINDS

BY_SIZE = ["spoon", "cup", "tissue", "bowl", "plate"]


class Tray:
    """One environment, worked by names."""

    def __init__(self, seed=0, **settings):
        self.env = gymnasium.make("maskgcrl/TraySort-v0", **settings).unwrapped
        self.observation, self.info = self.env.reset(seed=seed)
        scene = self.env.batch.scene_now(0)
        self.objects, self.zones = ({x.name: x for x in xs} for xs in (scene.objects, scene.zones))
        self.total = 0.0

    def act(self, xy_m, grip, off_m=0.0):
        action = [*np.add(xy_m, (0, off_m)) / HALF_TRAY_M, 0, grip]
        self.observation, reward, self.done, self.cut, self.info = self.env.step(np.array(action))
        self.total += reward
        return reward

    def move(self, name, zone=None, off_m=0.0):
        self.act(self.objects[name].xy_m, 1)
        return self.act(self.zones[zone or name].xy_m, -1, off_m)

    def hint_m(self):
        return self.observation["state"][-2:] * HALF_TRAY_M


@pytest.mark.parametrize("settings", [{}, {"agent": "sets"}, {"features": True}])
def test_gymnasiums_checker_passes(settings):
    check_env(gymnasium.make("maskgcrl/TraySort-v0", **settings).unwrapped)


def test_a_perfect_episode_earns_the_papers_26_less_its_steps():
    tray = Tray()
    for name in KINDS:
        tray.move(name)
    assert (tray.done, tray.cut, tray.info["is_success"]) == (True, False, True)
    assert tray.total == pytest.approx(26 - 10 * 0.01 - 5 * 0.005, abs=1e-4)


def test_one_misplaced_object_spoils_the_episode_but_not_the_others():
    tray = Tray()
    assert tray.move("cup", off_m=0.099) == pytest.approx(3 * np.exp(-0.1485) + 0.69, abs=1e-4)
    assert tray.move("bowl", off_m=0.101) == pytest.approx(3 * np.exp(-0.1515) + 0.19, abs=1e-4)
    assert tray.act(tray.zones["bowl"].xy_m, 1, 0.101) == pytest.approx(-0.11)
    for name in ("plate", "tissue", "spoon"):
        last = tray.move(name)
    assert last == pytest.approx(3.7 - 0.01 - 0.1, abs=1e-4)
    assert (tray.done, tray.info["is_success"], tray.info["right"]) == (True, False, 4)


def test_the_pick_radius_the_bonus_for_a_prompt_place_and_the_step_limit():
    tray = Tray()
    place, inward = tray.objects["plate"].xy_m, -np.sign(tray.objects["plate"].xy_m[1])
    assert tray.act(place, 1, inward * 0.051) == pytest.approx(-0.11)
    assert tray.act(place, -1) == pytest.approx(-0.01)
    assert tray.act(place, 1, inward * 0.049) == pytest.approx(0.485)
    assert [tray.act(place, 1) for _ in range(2)] == pytest.approx([-0.015] * 2)
    assert tray.act(tray.zones["plate"].xy_m, -1) == pytest.approx(3.49, abs=1e-4)
    assert [(tray.act(place, -1), tray.cut)[1] for _ in range(14)] == [False] * 13 + [True]


def test_practice_widens_picks_on_training_scenes_alone():
    def picks(objects):
        settings = {"practice_radius": 2, "withheld": "cup", "objects": objects}
        trays = [Tray(seed, **settings) for seed in range(5)]
        return sum(tray.act((0, -0.42), 1) > 0 for tray in trays)

    assert picks("train") > 0 == picks("unseen")


def test_the_colour_reward_goes_by_the_zone_that_an_object_is_put_in():
    for zone in ("cup", "spoon"):
        plain, colored = Tray(), Tray(color_reward=True)
        unlike = np.linalg.norm(np.subtract(plain.objects["cup"].rgb, plain.zones[zone].rgb))
        extra = colored.move("cup", zone) - plain.move("cup", zone)
        assert extra == pytest.approx(max(1 - unlike, 0))


@pytest.mark.parametrize("withheld", ["", "tissue"])
def test_the_size_rule_fills_the_zones_from_the_left(withheld):
    tray = Tray(rules="size", shuffle_zones=True, withheld=withheld)
    from_left = sorted(tray.zones, key=lambda name: tray.zones[name].xy_m)
    assert from_left != list(KINDS)
    for name, zone in zip((x for x in BY_SIZE if x != withheld), from_left, strict=False):
        tray.move(name, zone)
    assert tray.info["is_success"]


def test_the_colour_rule_goes_by_colour_and_not_by_kind():
    tray = Tray(rules="color", color_jitter=1)
    nearest = {
        name: min(tray.zones.values(), key=lambda z: np.linalg.norm(np.subtract(z.rgb, x.rgb))).name
        for name, x in tray.objects.items()
    }
    assert any(name != zone for name, zone in nearest.items())
    for name, zone in nearest.items():
        tray.move(name, zone)
    assert tray.info["is_success"]


def test_the_partial_rule_asks_for_three_of_five():
    tray = Tray(rules="partial")
    asked = {fate.name for fate in tray.env.batch.fates(0)}
    assert (len(asked), len(tray.objects)) == (3, 5)
    assert all(tray.act(tray.objects[name].xy_m, 1) < 0 for name in KINDS.keys() - asked)
    for name in asked:
        tray.move(name)
    assert tray.done and tray.info["is_success"]


def test_the_paper_agent_is_told_the_zone_of_seen_objects_alone():
    assert "tissue" not in Tray(withheld="tissue").objects
    for name in KINDS:
        tray = Tray(withheld="tissue", objects="unseen")
        tray.act(tray.objects[name].xy_m, 1)
        told = (0, 0) if name == "tissue" else tray.zones[name].xy_m
        assert tray.hint_m() == pytest.approx(told, abs=1e-6)


def test_the_sets_agent_sees_the_same_whichever_zone_is_right():
    trays = [Tray(agent="sets", rules=rule) for rule in ("standard", "size")]
    for tray in trays:
        tray.act(tray.objects["plate"].xy_m, 1)
    assert np.array_equal(*(tray.observation["state"][4:] for tray in trays))
    assert len({round(tray.act(tray.zones["plate"].xy_m, -1), 3) for tray in trays}) == 2


def test_many_trays_have_the_episodes_that_one_has():
    many = gymnasium.make_vec("maskgcrl/TraySort-v0", 3, rules="standard,size")
    one = gymnasium.make("maskgcrl/TraySort-v0", rules="standard,size")
    for episode, state in enumerate(many.reset(seed=5)[0]["state"]):
        assert np.array_equal(state, one.reset(seed=5, options={"episode": episode})[0]["state"])
