"""Typed records, read from YAML, flags or ROS parameters, with errors that name the field."""

import re
from collections.abc import Mapping
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from maskgcrl.core.errors import UserError, unknown
from maskgcrl.core.files import expanded

CONFIG = Path(__file__).parent.parent / "config"
MAX_YAML_BYTES = 1 << 20
# Text from a web page has no-break spaces in its indentation and after its colons.
_PASTED_SPACES = re.compile(rb"(?:^|(?<=[:,-]))(?: |\xc2\xa0)+", re.MULTILINE)
_NAMES_OR_PATHS = ("robot", "camera", "policy")


class Record(BaseModel):
    """An immutable set of fields, each described by the docstring beneath it."""

    model_config = ConfigDict(
        frozen=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        if isinstance(values, Mapping):
            for key in values:
                if key not in cls.model_fields:
                    raise unknown("setting", key, sorted(cls.model_fields))
        return values

    @classmethod
    def parse(cls, values: Any, source: object = None) -> Self:
        """Validate `values`, which may be text as typed. `source` says where they came from."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problems = "\n".join(_explain(problem) for problem in error.errors())
            raise UserError(f"{source}: {problems}" if source else problems) from None

    @classmethod
    def pick(cls, values: Mapping[str, Any]) -> Self:
        """Like `parse`, from a mapping that holds other records' fields too."""
        return cls.parse({key: values[key] for key in cls.model_fields if key in values})

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.parse(read_yaml(path), path)

    @classmethod
    def anchored(cls, values: Mapping[str, Any], file: Path, source: object) -> dict[str, Any]:
        """The `values` read from `file`, checked, with their paths taken as relative to it."""
        result = dict(values)
        for key, value in cls.parse(values, source):
            is_path = isinstance(value, Path) and not value.is_relative_to(CONFIG)
            if values.get(key) and (is_path or key in _NAMES_OR_PATHS or key.endswith("_model")):
                beside = file.parent / expanded(str(values[key]))
                if is_path or beside.exists():
                    result[key] = str(beside)
        return result

    def given(self) -> dict[str, Any]:
        """The fields that were set rather than left at their defaults, as plain values."""
        return self.model_dump(mode="json", exclude_unset=True)


def _explain(problem: Any) -> str:
    field = ".".join(map(str, problem["loc"]))
    if problem["type"] == "value_error":
        text = str(problem["ctx"]["error"])
    elif problem["type"] == "missing":
        text = "is required."
    else:
        text = f"{problem['msg']}, not {problem['input']!r:.80}."
    return f"{field}: {text}" if field else text


def read_yaml(path: Path) -> dict[str, Any]:
    """The mapping in a YAML file; an empty file is an empty mapping."""
    try:
        if path.stat().st_size > MAX_YAML_BYTES:
            raise UserError(f"{path} is larger than the limit of 1 MiB for a YAML file.")
        text = path.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    try:
        content = YAML(typ="safe").load(_PASTED_SPACES.sub(_plain_spaces, text))
    except MarkedYAMLError as error:
        problem = str(error.problem).replace("character '\\t'", "a tab (indent with spaces)")
        raise UserError(
            f"{path} is not valid YAML, at line {error.problem_mark.line + 1}: {problem}"
        ) from None
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        raise UserError(f"{path} is not valid YAML: {error}") from None
    _refuse_endless(content, path)
    if not isinstance(content, dict | None):
        raise UserError(f"{path} must hold `name: value` lines, not {content!r:.60}.")
    return content or {}


def _plain_spaces(match: re.Match[bytes]) -> bytes:
    return match[0].replace(b"\xc2\xa0", b" ")


def _refuse_endless(content: Any, path: Path) -> None:
    """Aliases can make a few lines stand for more values than a file could spell out."""
    values = [content]
    for value in values:
        if isinstance(value, dict | list | tuple):
            values += value.values() if isinstance(value, dict) else value
        if len(values) > MAX_YAML_BYTES:
            raise UserError(f"{path} has aliases that stand for over a million values.")


def write_yaml(path: Path, values: Mapping[str, Any]) -> None:
    yaml = YAML(typ="safe")
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.dump(dict(values), path)


def preset_names(kind: str) -> list[str]:
    """The tasks, agents, robots or experiments that the package ships; `kind` is singular."""
    return sorted(path.stem for path in (CONFIG / f"{kind}s").glob("*.yaml"))


_read_once = cache(read_yaml)


def preset(kind: str, name: str) -> dict[str, Any]:
    if name not in preset_names(kind):
        raise unknown(kind, name, preset_names(kind))
    return deepcopy(_read_once(CONFIG / f"{kind}s" / f"{name}.yaml"))
