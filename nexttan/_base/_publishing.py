"""Gives public values their public names, which are the ones that pickles store."""

import importlib
import inspect
import sys
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any, ForwardRef, TypeVar

Class = TypeVar("Class", bound=type)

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
        _rename(value, module_name)


def publish_lazily(
    package_name: str, homes: Mapping[str, str]
) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """``__getattr__`` and ``__dir__`` for a package that imports each name on first use.

    `homes` has the names of each private module. The rest of ``__all__`` are submodules.
    """
    package = sys.modules[package_name]
    home_of = {name: home for home, names in homes.items() for name in names.split()}

    def load(name: str) -> Any:
        if name in home_of:
            value = getattr(importlib.import_module(f"{package_name}.{home_of[name]}"), name)
            _rename(value, package_name)
            setattr(package, name, value)
            return value
        if name in package.__all__:
            return importlib.import_module(f"{package_name}.{name}")
        raise AttributeError(f"module {package_name!r} has no attribute {name!r}")

    return load, lambda: sorted({*vars(package), *package.__all__, *home_of})


def top_level(cls: Class) -> Class:
    """For a class of `nexttan` itself, whose instances may be pickled before its name is used."""
    _rename(cls, "nexttan")
    return cls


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


def _rename(value: object, module_name: str) -> None:
    """Methods go along, or doctest would take them for another module's."""
    if inspect.isclass(value) and value.__module__ != module_name:
        _pin_annotations(value)
    if inspect.isfunction(value) or inspect.isclass(value):
        value.__module__ = module_name
    if inspect.isclass(value):
        for name, member in vars(value).items():
            if inspect.isfunction(method := getattr(member, "__func__", member)) and name[0] != "_":
                method.__module__ = module_name


def _pin_annotations(cls: type) -> None:
    """`typing.get_type_hints` would look their names up in the class's new module."""
    texts = {k: getattr(v, "__forward_arg__", v) for k, v in inspect.get_annotations(cls).items()}
    cls.__annotations__ = {
        name: ForwardRef(text, module=cls.__module__) if isinstance(text, str) else text
        for name, text in texts.items()
    }
