"""Errors that a user can mend, which commands and nodes show without a traceback."""

import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType


class UserError(ValueError):
    """Says what was wrong, what was expected and what to do next."""


def unknown(kind: str, name: object, valid: Iterable[str]) -> UserError:
    """The error for a name that is not among `valid`, with the nearest one that is."""
    names = list(valid)
    nearest = difflib.get_close_matches(str(name), names, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return UserError(f"Unknown {kind} {name!r}.{hint} Valid: {', '.join(names)}.")


def require(module: str, extra: str) -> ModuleType:
    """Import a module that an extra provides, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise UserError(
            f"Cannot import {module} ({error}). "
            f'In the maskgcrl checkout, run: pip install ".[{extra}]"'
        ) from error
