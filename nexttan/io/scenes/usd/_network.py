"""Following the wires of a shading network."""

from typing import Any

import numpy as np
from pxr import UsdShade

from nexttan._base._errors import InputError
from nexttan.io.scenes.usd._stage import START

#: How many nodes are followed from one input. It also ends a loop.
LONGEST_CHAIN = 16


class UnreadNodeError(Exception):
    """A network does what a `Texture` cannot describe."""


def kind_of(node: Any) -> str:
    """One name for the versions of a node: ``ND_image_vector3`` is ``image``."""
    name: str = node.GetShaderId() or ""
    words = name.removeprefix("ND_").split("_")
    if words[0] in ("gltf", "open", "standard"):
        return "_".join(words[:2])
    return words[0]


def described(node: Any) -> str:
    return f"the node {node.GetPrim().GetName()} ({node.GetShaderId() or 'with no id'})"


def source_of(node: Any, name: str) -> Any:
    """The attribute behind an input, through node graphs and the material's own inputs."""
    wire = node.GetInput(name)
    return next(iter(wire.GetValueProducingAttributes()), None) if wire else None


def upstream(node: Any, name: str) -> Any:
    """The shader that feeds an input, or None."""
    source = source_of(node, name)
    if source is None or not UsdShade.Output.IsOutput(source):
        return None
    return UsdShade.Shader(source.GetPrim()) or None


def value_of(node: Any, name: str) -> Any:
    source = source_of(node, name)
    return None if source is None else source.Get(START)


def text_of(node: Any, name: str) -> str:
    value = value_of(node, name)
    return value if isinstance(value, str) else ""


def numbers_of(node: Any, name: str, default: tuple[float, ...]) -> list[float]:
    """As many as `default` has. One number stands for all."""
    value = value_of(node, name)
    array = np.ravel(default if value is None else value)
    if len(array) == 1:
        array = array.repeat(len(default))
    if array.dtype.kind not in "iuf" or len(array) < len(default) or not np.isfinite(array).all():
        raise InputError(f"the input {name} of {node.GetPath()} must be {len(default)} number(s)")
    return [float(number) for number in array[: len(default)]]


def constant_of(node: Any, name: str, default: tuple[float, ...]) -> list[float]:
    """`numbers_of` an input that may not vary across the surface."""
    if feeder := upstream(node, name):
        if kind_of(feeder) != "constant":
            raise UnreadNodeError(f"the {name} of {described(node)} is not a constant")
        return numbers_of(feeder, "value", default)
    return numbers_of(node, name, default)
