import pytest

from maskgcrl.core.errors import UserError
from maskgcrl.core.settings import TaskSettings, with_presets
from maskgcrl.core.settings_file import SettingsFile, with_settings_file


class Settings(TaskSettings, SettingsFile):
    pass


@pytest.mark.parametrize("nesting", ["", "/**:\n  ros__parameters:\n"])
def test_typed_settings_win_and_a_files_paths_are_relative_to_it(tmp_path, nesting):
    path = tmp_path / "réglages 1.yaml"
    path.write_text(f"{nesting}    seed: 1\n    speed: 2\n    rig: my rig é.yaml\n", "utf-8")
    given = with_settings_file(Settings, {"params_file": str(path), "seed": "7"})
    assert given == {"seed": 7, "speed": 2.0, "rig": str(tmp_path / "my rig é.yaml")}


def test_the_user_wins_over_the_task_and_the_task_over_the_default():
    settings = TaskSettings.pick(with_presets({"task": "create3-navigate", "epsilon": 0.2}))
    assert (settings.epsilon, settings.period, settings.fovy) == (0.2, 0.06, 65)


@pytest.mark.parametrize(
    "typed", ["apple,toy train", "['apple', \"toy train\"]", " apple, toy train,"]
)
def test_lists_may_be_typed_with_commas(typed):
    assert TaskSettings.parse({"targets": typed}).targets == ("apple", "toy train")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"epsilom": 0.1}, "Did you mean 'epsilon'"),
        ({"speed": 0}, "speed: .*greater than 0"),
        ({"seed": -1}, "seed: "),
        ({"goal": "masks"}, "goal: .*'mask'.*not 'masks'"),
    ],
)
def test_a_wrong_setting_is_named(given, message):
    with pytest.raises(UserError, match=message):
        with_settings_file(Settings, given)


def test_a_goal_that_needs_colour_needs_an_agent_with_pixels():
    assert with_presets({"goal": "one-hot"})["agent"] == "rgb-mask"
    with pytest.raises(UserError, match="sees no pixels"):
        with_presets({"goal": "one-hot", "agent": "mask"})
