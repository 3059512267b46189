"""Gives public values their public names, which are the ones that pickles store."""

import importlib
import inspect
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

#: Pickles of format version 1 name the module that defined a value. These are gone, and each
#: value is found by its name in the public module that lists them.
_FORMER_MODULES = {
    "nexttan": """_blend _bump _derivatives _mesh _normals _runtime _shading _skin _split _tangents
        _targets _texels _transform _triangulate io._normal_maps""",
    "nexttan.analysis": "analysis._angles",
    "nexttan.assets": """assets._add_tangents assets._bake_outputs assets._checking
        assets._checking._findings assets._map_blend assets._map_convert assets._map_error
        assets._map_files assets._map_from_height assets._rebase_report assets._tangent_report""",
    "nexttan.texture": "texture._resizing texture._sampling",
}
_ELSEWHERE = {"height_slopes": "nexttan.mapping"}


def publish(module_name: str, *unlisted: Any) -> None:
    """Name a module as the home of all that it exports.

    `unlisted` are those outside its ``__all__``, such as the classes of results.
    """
    module = sys.modules[module_name]
    vars(module).update({value.__name__: value for value in unlisted})
    for value in [*(vars(module).get(name) for name in module.__all__), *unlisted]:
        for member in _with_methods(value):
            member.__module__ = module_name


def restore_former_modules() -> None:
    """Let `pickle` import the modules of `_FORMER_MODULES`."""
    for home, names in _FORMER_MODULES.items():
        for name in names.split():
            sys.modules[f"nexttan.{name}"] = _FormerModule(f"nexttan.{name}", home)


class _FormerModule(ModuleType):
    def __init__(self, name: str, home: str) -> None:
        super().__init__(name)
        self._home = home

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # tools that walk sys.modules ask for such names
            raise AttributeError(name)
        return getattr(importlib.import_module(_ELSEWHERE.get(name, self._home)), name)


def _with_methods(value: object) -> Iterator[Any]:
    """Methods go along, or doctest would take them for another module's."""
    if inspect.isfunction(value) or inspect.isclass(value):
        yield value
    if inspect.isclass(value):
        members = (getattr(member, "__func__", member) for member in vars(value).values())
        yield from (m for m in members if inspect.isfunction(m) and m.__name__[0] != "_")
