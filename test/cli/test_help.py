import re

import pytest

from maskgcrl.cli.main import COMMANDS, main


def help_of(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    return capsys.readouterr().out


@pytest.mark.parametrize("command", COMMANDS)
def test_no_default_is_written_as_python(command, capsys):
    text = " ".join(help_of(command, capsys).split())
    assert not re.findall(r"Default: (?:[(\[{<]|None|Pydantic|\w+\()\S*", text)


def test_a_default_list_is_shown_as_it_is_typed(capsys):
    assert "Default: standard." in " ".join(help_of("train", capsys).split())


def test_each_argument_of_a_graph_keeps_to_its_line(capsys):
    lines = help_of("up", capsys).partition("\narguments:\n")[2].splitlines()
    assert lines and all(line.startswith("  ") for line in lines)
