"""nexttan: the tangent-space toolkit."""

import importlib
import pkgutil
from typing import Any

from nexttan._errors import FileError, InputError
from nexttan._mesh import Mesh
from nexttan._runtime import info, set_threads

__version__ = "0.1.0"

__all__ = ["FileError", "InputError", "Mesh", "info", "set_threads"]


def __getattr__(name: str) -> Any:
    """Find a submodule, or a name that a private module lists in its ``__all__``."""
    if not name.startswith("_"):
        found = [m.name for m in pkgutil.walk_packages(__path__, "nexttan.")]
        if f"nexttan.{name}" in found:
            return importlib.import_module(f"nexttan.{name}")
        for path in found:
            if path.rpartition(".")[2].startswith("_") and not path.endswith("__main__"):
                module = importlib.import_module(path)
                if name in getattr(module, "__all__", ()):
                    return globals().setdefault(name, getattr(module, name))
    raise AttributeError(f"module 'nexttan' has no attribute {name!r}")
