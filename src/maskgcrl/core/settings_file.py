"""Settings from a user's YAML file, under those that were typed."""

from collections.abc import Mapping
from typing import Any

from maskgcrl.core.errors import UserError
from maskgcrl.core.runs import read_settings
from maskgcrl.core.schema import Record
from maskgcrl.core.settings import UserPath


class SettingsFile(Record):
    """Settings from a file."""

    params_file: UserPath | None = None
    """A YAML file of any of these settings, such as a run's settings.yaml. Typed ones win."""


def with_settings_file(kind: type[SettingsFile], typed: Mapping[str, Any]) -> dict[str, Any]:
    """The typed settings over those of their `params_file`, validated, as plain values.

    The file is flat, or in ROS's form. Its paths are relative to itself.
    """
    settings, values = kind.parse(typed), dict[str, Any]()
    if path := settings.params_file:
        values = kind.anchored(_flat(read_settings(path)), path, path)
        for key in ("task", "agent"):
            if key in values and typed.get(key, values[key]) != values[key]:
                raise UserError(
                    f"{path} holds settings for the {key} {values[key]}, not {typed[key]}."
                )
    given = kind.parse(values | settings.given()).given()
    return {key: value for key, value in given.items() if key != "params_file"}


def _flat(values: Mapping[str, Any]) -> dict[str, Any]:
    """ROS nests parameters under namespaces and nodes, and no setting is itself a mapping."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        flat |= _flat(value) if isinstance(value, dict) else {key: value}
    return flat
