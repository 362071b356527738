"""A namespace as a user typed it. Needs no ROS to import."""

import re

from maskgcrl.core.errors import UserError

_NAMES = re.compile(r"([A-Za-z_]\w*(/[A-Za-z_]\w*)*)?", re.ASCII)
_RMW_MAX_LENGTH = 245


def absolute_namespace(typed: str) -> str:
    """With one slash before it and none after."""
    if not _NAMES.fullmatch(names := typed.strip("/")):
        raise UserError(f"The namespace {typed!r} must be names of letters, digits and _.")
    if len(names) >= _RMW_MAX_LENGTH:
        raise UserError(f"The namespace must be shorter than {_RMW_MAX_LENGTH} characters.")
    return f"/{names}"
