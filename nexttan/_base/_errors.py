"""The exceptions that nexttan raises."""

import importlib
from types import ModuleType

from nexttan._base._publishing import top_level

_OUTSIDE_ALL = ("usd", "testing")


@top_level
class InputError(ValueError):
    """An argument is wrong. The message names it, its first bad element and the likely fix."""


@top_level
class FileError(InputError):
    """A file cannot be read or written. The message starts with its path."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install the extra that brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        together = ', or ".[all]" for all that the commands need' * (extra not in _OUTSIDE_ALL)
        raise ImportError(
            f"this needs {module.partition('.')[0]} ({error}); in nexttan's source folder, run: "
            f'pip install ".[{extra}]"{together}'
        ) from error
