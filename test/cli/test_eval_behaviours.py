import json

import pytest

from maskgcrl.cli.main import main


def test_eval_runs_a_behaviour_with_its_settings_and_counts_faults(capsys):
    arguments = (
        "eval ur10e-reach --behaviour follow --duration 1 --world transfer --trials 2 --json"
    )
    assert main(arguments.split()) == 0
    summary = json.loads(capsys.readouterr().out)
    assert (summary["behaviour"], summary["trials"], summary["successes"]) == ("follow", 2, 2)
    assert (summary["false_successes"], summary["collisions"]) == (0, 0)
    assert summary["mean_steps"] < 250


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("ur10e-reach --behaviour sort", "'follow' or 'pick-and-place'"),
        ("ur10e-reach --behaviour reach --duration 3", "only --behaviour follow"),
        ("ur10e-reach --behaviour pick-and-place --place 0,500", "workspace box"),
        ("ur10e-reach --behaviour reach --randomise world", "--randomise"),
        ("ur10e-reach --no-search --first-mask-wait 1", "--first-mask-wait"),
        ("ur10e-pick --behaviour reach", "reaching policy"),
        ("create3-navigate --no-search", "only an arm"),
        ("tray-sort --world transfer", "--world"),
    ],
)
def test_eval_refuses_settings_that_it_would_not_use(capsys, arguments, message):
    assert main(["eval", *arguments.split()]) == 1
    assert message in capsys.readouterr().err
