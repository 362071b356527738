import pytest
from pydantic import Field

from maskgcrl.core.errors import UserError, require
from maskgcrl.core.schema import MAX_YAML_BYTES, Record, preset, read_yaml, write_yaml


class Example(Record):
    rate: float = Field(0.5, gt=0, le=1)
    steps: int = 1
    name: str = ""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "mes réglages.yaml"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"", {}),
        (b"\xef\xbb\xbfrate: 0.25\n", {"rate": 0.25}),
        ("name: café\n".encode("utf-16"), {"name": "café"}),
        (b"rate: 0.25\r\nname: cup\r\n", {"rate": 0.25, "name": "cup"}),
        ("\xa0 rate:\xa00.25\n\xa0\xa0name: a\xa0b".encode(), {"rate": 0.25, "name": "a\xa0b"}),
        (b"rate: 1e-3", {"rate": 0.001}),
        (b"rate: 1", {"rate": 1.0}),
        (b"steps: 3e4", {"steps": 30000}),
        (b"name: no", {"name": "no"}),
        (b"name: 7", {"name": "7"}),
    ],
)
def test_files_as_people_write_them(path, content, expected):
    path.write_bytes(content)
    assert Example.read(path).given() == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"rat: 1", "Unknown setting 'rat'. Did you mean 'rate'. Valid: name, rate, steps"),
        (b"rate: 2", "rate: .* less than or equal to 1, not 2"),
        (b"rate: .nan", "rate: .*finite"),
        (b"rate: fast", "rate: .*'fast'"),
        (b"steps: 1.5", "steps: .*1.5"),
        (b"rate: 1\nrate: 0.5", 'duplicate key "rate"'),
        (b"rate: [", "not valid YAML"),
        (b"name:\n\tcup", "at line 2: found a tab"),
        (b"name: &a [*a, *a]", "aliases"),
        (b"name: caf\xe9", "not valid YAML"),
        (b"name: 2027-13-45", "not valid YAML"),
        (b"name: !!python/name:math.pi", "not valid YAML"),
        (b"- rate", "`name: value` lines"),
        pytest.param(
            b"name: " + b"[" * 600 + b"]" * 600, "name: .{,130}$|not valid YAML", id="deep"
        ),
        pytest.param(b"#" * (MAX_YAML_BYTES + 1), "1 MiB", id="oversize"),
    ],
)
def test_a_mistake_is_named_with_its_file(path, content, message):
    path.write_bytes(content)
    with pytest.raises(UserError, match=message) as error:
        Example.read(path)
    assert str(path) in str(error.value)


def test_a_missing_file_and_a_folder_are_user_errors(path):
    for unreadable in path, path.parent:
        with pytest.raises(UserError, match="Cannot read"):
            read_yaml(unreadable)


def test_typed_text_is_converted():
    assert Example.parse({"rate": "1e-3", "steps": "30000"}) == Example(rate=0.001, steps=30000)


def test_what_is_written_reads_back_in_order(path):
    values = {"z": 1e-5, "name": "café", "a": [1, 2], "word": "no"}
    write_yaml(path, values)
    assert list(read_yaml(path).items()) == list(values.items())


def test_an_unknown_preset_and_a_missing_extra_say_what_to_do():
    with pytest.raises(UserError, match="Did you mean 'panda'"):
        preset("robot", "pandas")
    with pytest.raises(UserError, match=r"pip install .*\[franka\]"):
        require("maskgcrl.absent", "franka")
