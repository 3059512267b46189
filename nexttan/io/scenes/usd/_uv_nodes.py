"""The nodes before a texture's coordinates: the primvar that they start at, and their matrix."""

import math
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from nexttan._base._checks import Doubles
from nexttan.io.scenes.usd._network import (
    LONGEST_CHAIN,
    UnreadNodeError,
    constant_of,
    described,
    kind_of,
    numbers_of,
    text_of,
    upstream,
)

READERS = {"UsdPrimvarReader": "varname", "geompropvalue": "geomprop"}


def read_mapping(image: Any) -> tuple[Doubles | None, str | None]:
    """The transforms of an image node and of those before it, as one, and their primvar."""
    node, steps = image, list[Doubles]()
    for _ in range(LONGEST_CHAIN):
        if (kind := kind_of(node)) not in _TRANSFORMS:
            raise UnreadNodeError(f"its UVs come from {described(node)}")
        wire, transform = _TRANSFORMS[kind]
        steps = transform(node) + steps
        node = upstream(node, wire)
        if node is None or kind_of(node) in (*READERS, "texcoord"):
            matrix = reduce(lambda a, b: (b[:, :, None] * a).sum(axis=1), steps, np.eye(3))
            return None if np.array_equal(matrix, np.eye(3)) else matrix, _primvar(node)
    raise UnreadNodeError(f"its UVs pass through over {LONGEST_CHAIN} nodes")


def _primvar(reader: Any) -> str | None:
    if reader is None:
        return None
    if kind_of(reader) in READERS:
        return text_of(reader, READERS[kind_of(reader)]) or None
    if numbers_of(reader, "index", (0,))[0]:
        raise UnreadNodeError(f"{described(reader)} names its UV set by a number")
    return None


def _scaled(x: float, y: float) -> Doubles:
    return np.diag([x, y, 1.0])


def _moved(u: float, v: float) -> Doubles:
    return np.array([[1.0, 0, u], [0, 1, v], [0, 0, 1]])


def _turned(degrees: float) -> Doubles:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def _divided(node: Any, name: str) -> Doubles:
    x, y = constant_of(node, name, (1, 1))
    if not x or not y:
        raise UnreadNodeError(f"{described(node)} divides by a {name} of 0")
    return _scaled(1 / x, 1 / y)


def _usd_transform(node: Any) -> list[Doubles]:
    return [
        _scaled(*constant_of(node, "scale", (1, 1))),
        _turned(*constant_of(node, "rotation", (0,))),
        _moved(*constant_of(node, "translation", (0, 0))),
    ]


def _tiling(node: Any) -> list[Doubles]:
    u, v = constant_of(node, "uvoffset", (0, 0))
    return [
        _scaled(*constant_of(node, "uvtiling", (1, 1))),
        _moved(-u, -v),
        _divided(node, "realworldimagesize"),
        _scaled(*constant_of(node, "realworldtilesize", (1, 1))),
    ]


def _placement(node: Any) -> list[Doubles]:
    """MaterialX moves the image and not the UVs, and so each step is the inverse of USD's."""
    (u, v), (angle,) = constant_of(node, "offset", (0, 0)), constant_of(node, "rotate", (0,))
    return _about_pivot(node, (0, 0), [_divided(node, "scale"), _turned(-angle), _moved(-u, -v)])


def _gltf_placement(node: Any) -> list[Doubles]:
    """KHR_texture_transform, whose origin is the top left."""
    (u, v), (angle,) = constant_of(node, "offset", (0, 0)), constant_of(node, "rotate", (0,))
    scale = _scaled(*constant_of(node, "scale", (1, 1)))
    return _about_pivot(node, (0, 1), [scale, _turned(angle), _moved(u, -v)])


def _about_pivot(node: Any, usual: tuple[float, float], steps: list[Doubles]) -> list[Doubles]:
    u, v = constant_of(node, "pivot", usual)
    is_reversed = numbers_of(node, "operationorder", (0,))[0]
    return [_moved(-u, -v), *(steps[::-1] if is_reversed else steps), _moved(u, v)]


#: For each kind of node, the input that takes UVs, and what is done to them, in order.
_TRANSFORMS: dict[str, tuple[str, Callable[[Any], list[Doubles]]]] = {
    "UsdUVTexture": ("st", lambda _: []),
    "UsdTransform2d": ("in", _usd_transform),
    "image": ("texcoord", lambda _: []),
    "tiledimage": ("texcoord", _tiling),
    "place2d": ("texcoord", _placement),
    "multiply": ("in1", lambda node: [_scaled(*constant_of(node, "in2", (1, 1)))]),
    "add": ("in1", lambda node: [_moved(*constant_of(node, "in2", (0, 0)))]),
    **dict.fromkeys(
        ("gltf_image", "gltf_colorimage", "gltf_normalmap"), ("texcoord", _gltf_placement)
    ),
}
