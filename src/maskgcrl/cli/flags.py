"""Command-line flags from a record of settings, which then validates their text."""

from argparse import ArgumentParser, BooleanOptionalAction
from collections.abc import Collection
from typing import Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from maskgcrl.core.schema import Record


def add_flags(parser: ArgumentParser, settings: type[Record], skip: Collection[str] = ()) -> None:
    """One group of flags, under the record's own description."""
    parser.allow_abbrev = False
    group = parser.add_argument_group((settings.__doc__ or "").rstrip("."))
    for name, field in settings.model_fields.items():
        if name in skip:
            continue
        flag, text = "--" + name.replace("_", "-"), (field.description or "").replace("%", "%%")
        if field.annotation is bool:
            group.add_argument(flag, action=BooleanOptionalAction, help=text)
            continue
        choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
        text += f" Default: {default}." if (default := typed_default(field)) else ""
        group.add_argument(flag, metavar="|".join(choices) or "X", help=text)


def typed_default(field: FieldInfo) -> str:
    """The default as it would be typed, if there is one."""
    if field.is_required() or field.default is None:
        return ""
    values = field.default if isinstance(field.default, tuple) else [field.default]
    return ",".join(str(x).lower() if isinstance(x, bool) else str(x) for x in values)
