"""Checks textures and their wrap modes, and puts them in the form that the core takes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nexttan._base._checks import Floats, choice, finite, packed, real_array, reals
from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_IMAGE_SIDE, MAX_VOLUME_TEXELS

Wrap = Literal["repeat", "mirror", "edge", "border", "gl-clamp"]
Wraps = Wrap | Sequence[Wrap]
Wrapping = tuple[int, int, int, Floats]
Size = tuple[int, ...]

#: What the core reads without a copy, in the order of its enum.
_STORAGE = (np.dtype(np.float32), np.dtype(np.uint8), np.dtype(np.uint16))
_AXES = {1: "width", 2: "height, width", 3: "depth, height, width"}


@dataclass(frozen=True)
class TexelArray:
    """A packed array whose first `dimensions` axes are space; one more, if any, is channels."""

    texels: NDArray[Any]
    dimensions: int

    @property
    def size(self) -> Size:
        """Width first, like coordinates."""
        return tuple(self.texels.shape[: self.dimensions][::-1])

    @property
    def texel_shape(self) -> tuple[int, ...]:
        return tuple(self.texels.shape[self.dimensions :])

    @property
    def channels(self) -> int:
        return math.prod(self.texel_shape)

    def for_core(self) -> tuple[object, ...]:
        return self.texels, _STORAGE.index(self.texels.dtype), *in_3d(self.size), self.channels


def in_3d(size: Size) -> Size:
    return (*size, 1, 1)[:3]


def halved(size: Size) -> Size:
    """The size of the next mip level."""
    return tuple(max(1, side // 2) for side in size)


def check_size(name: str, size: Size) -> Size:
    sides = " x ".join(f"{side:,}" for side in size)
    if max(size) > MAX_IMAGE_SIDE:
        raise InputError(f"{name} is {sides} texels, but the limit is {MAX_IMAGE_SIDE:,} a side")
    if math.prod(size) > MAX_VOLUME_TEXELS:
        raise InputError(f"{name} is {sides} texels, but the limit is {MAX_VOLUME_TEXELS:,} in all")
    return size


def as_texture(name: str, value: ArrayLike, dimensions: int) -> TexelArray:
    array = real_array(name, value)
    if array.ndim - dimensions not in (0, 1) or array.size == 0:
        axes = _AXES[dimensions]
        raise InputError(
            f"{name} has shape {array.shape}, but a {dimensions}-D texture is ({axes}) or "
            f"({axes}, channels), and not empty"
        )
    check_size(name, array.shape[:dimensions][::-1])
    if array.dtype not in _STORAGE:
        array = reals(name, array)
    return TexelArray(packed(array), dimensions)


def as_cube(name: str, value: ArrayLike) -> TexelArray:
    """A cube map, as a volume that is six faces deep."""
    array = real_array(name, value)
    if array.ndim not in (3, 4) or len(array) != 6 or array.shape[1] != array.shape[2]:
        raise InputError(
            f"{name} has shape {array.shape}, but a cube map is (6, n, n) or (6, n, n, channels)"
        )
    return as_texture(name, array, 3)


def as_wrapping(wrap: Wraps, border: ArrayLike, dimensions: int, channels: int) -> Wrapping:
    names = list(wrap) if isinstance(wrap, (tuple, list)) else [wrap] * dimensions
    if len(names) != dimensions:
        raise InputError(f"wrap is {wrap!r}, but must be one mode, or {dimensions}: one an axis")
    u, v, w = (choice("wrap", name, get_args(Wrap)) for name in [*names, "edge", "edge"][:3])
    colour = finite("border", reals("border", border))
    if colour.shape not in ((), (1,), (channels,)):
        raise InputError(
            f"border has shape {colour.shape}, but must be one number, or {channels}: one a channel"
        )
    return u, v, w, np.full(channels, colour, np.float32)
