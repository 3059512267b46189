"""Resizing and mip chains, all through the core's one resampler."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from nexttan import _core
from nexttan._base._checks import Floats, choice, reals, whole_number
from nexttan._base._errors import InputError
from nexttan._base._rows import output
from nexttan._maps._texel_array import (
    Size,
    TexelArray,
    Wrapping,
    Wraps,
    as_cube,
    as_texture,
    as_wrapping,
    check_size,
    halved,
    in_3d,
)

ResizeFilter = Literal["area", "tent"]


@dataclass(frozen=True)
class Resampler:
    filter: ResizeFilter
    wrapping: Wrapping

    def __post_init__(self) -> None:
        choice("filter", self.filter, get_args(ResizeFilter))

    def resize(
        self, source: TexelArray, size: Size, *, normals: bool = False, out: Floats | None = None
    ) -> Floats:
        """With `normals`, the source is made unit vectors, and the result is their means."""
        # The core filters across rows first, which is wasted work if there will be more of them
        # and each will be shorter. Shrinking beforehand takes less memory than the result.
        shrunk = tuple(map(min, source.size, size))
        if shrunk not in (source.size, size):
            source = TexelArray(self.resize(source, shrunk, normals=normals), source.dimensions)
            normals = False
        shape = (*size[::-1], *((3,) if normals else source.texel_shape))
        filter = get_args(ResizeFilter).index(self.filter)
        with output(out, shape, np.float32, [source.texels]) as result:
            _core.resample(source.for_core(), *in_3d(size), filter, self.wrapping, normals, result)
        return result if out is None else out

    def smaller_levels(self, level: TexelArray, *, normals: bool = False) -> Iterator[Floats]:
        """Every level after this one, each made from the one before."""
        while max(level.size) > 1:
            texels = self.resize(level, halved(level.size), normals=normals)
            level, normals = TexelArray(texels, level.dimensions), False
            yield texels


def resize(
    image: ArrayLike,
    size: int | Sequence[int],
    *,
    filter: ResizeFilter = "area",
    wrap: Wraps = "edge",
    border: ArrayLike = 0.0,
    out: Floats | None = None,
) -> Floats:
    """Resample a texture to any size, up or down. For normal maps, see `resize_normals`.

    Parameters
    ----------
    image : array_like, (height, width) or (height, width, channels)
        Or a 1-D or 3-D texture. Values are filtered as stored, with no colour conversion.
    size : int or (width, height)
        One number is a square; ``(width,)`` and ``(width, height, depth)`` are 1-D and 3-D.
    filter : {"area", "tent"}
        Along an axis that shrinks, "area" is the mean of what a texel covers, and "tent" a
        triangle twice as wide, which aliases less. Along one that grows, both are linear.
    wrap : {"edge", "repeat", "mirror", "border", "gl-clamp"}, or one for each axis
        What lies beyond the edges. Use "repeat" for a texture that tiles.
    border : float, or one for each channel
        The value beyond the edges, for "border" and "gl-clamp".
    out : float32 array, optional
        Where to write the result.

    Raises
    ------
    InputError
        If a side is below 1 or past the limit, or `image` has other dimensions than `size`.

    Examples
    --------
    >>> nt.texture.resize([[0, 3, 6]], (2, 1)).tolist()
    [[1.0, 5.0]]
    >>> nt.texture.resize([0, 4], (4,), wrap="repeat").tolist()
    [1.0, 1.0, 3.0, 3.0]
    """
    sides = _sides(size)
    source = as_texture("image", image, len(sides))
    wrapping = as_wrapping(wrap, border, source.dimensions, source.channels)
    return Resampler(filter, wrapping).resize(source, sides, out=out)


def _sides(size: object) -> Size:
    sides = tuple(size) if isinstance(size, (tuple, list)) or np.ndim(size) else (size, size)  # type: ignore[arg-type]
    if not 1 <= len(sides) <= 3:
        raise InputError(f"size is {size!r}, but must be one number, or 1 to 3 sides, width first")
    return check_size("size", tuple(whole_number("size", side, minimum=1) for side in sides))


def mip_chain(
    image: ArrayLike,
    *,
    dimensions: int = 2,
    filter: ResizeFilter = "area",
    wrap: Wraps = "edge",
    border: ArrayLike = 0.0,
) -> list[Floats]:
    """A texture of any size and its mip levels, down to one texel, as float32.

    Each side is halved and rounded down, as in OpenGL, and no texel of an odd side is dropped.
    Level 0 is `image` itself if that is contiguous float32. For normal maps, see `normal_mips`.

    Parameters
    ----------
    image : array_like
        A texture, with or without a last axis of channels. Values are filtered as stored.
    dimensions : {1, 2, 3}
        The number of the texture's axes, without that of the channels.
    filter : {"area", "tent"}
        Along an axis that shrinks, "area" is the mean of what a texel covers. "tent" is a triangle
        twice as wide, which aliases less.
    wrap : {"edge", "repeat", "mirror", "border", "gl-clamp"}, or one for each axis
        What lies beyond the edges. Use "repeat" for a texture that tiles.
    border : float, or one for each channel
        The value beyond the edges, for "border" and "gl-clamp".

    Raises
    ------
    InputError
        If `image` is empty or has other dimensions.

    Examples
    --------
    >>> [level.shape for level in nt.texture.mip_chain(np.zeros((3, 10, 4)))]
    [(3, 10, 4), (1, 5, 4), (1, 2, 4), (1, 1, 4)]
    """
    dimensions = whole_number("dimensions", dimensions, minimum=1, maximum=3)
    source = as_texture("image", image, dimensions)
    resampler = Resampler(filter, as_wrapping(wrap, border, dimensions, source.channels))
    return [reals("image", source.texels), *resampler.smaller_levels(source)]


def cube_mips(faces: ArrayLike) -> list[Floats]:
    """The mip chain of a cube map, with each face averaged by area.

    Parameters
    ----------
    faces : (6, n, n) or (6, n, n, channels) array_like
        The faces, in any order.

    Raises
    ------
    InputError
        If there are not six square faces.

    Examples
    --------
    >>> [level.shape for level in nt.texture.cube_mips(np.zeros((6, 4, 4, 3)))]
    [(6, 4, 4, 3), (6, 2, 2, 3), (6, 1, 1, 3)]
    """
    cube = as_cube("faces", faces)
    resampler = Resampler("area", as_wrapping("edge", 0, 3, cube.channels))
    levels = [reals("faces", cube.texels)]
    while cube.size[0] > 1:
        cube = TexelArray(resampler.resize(cube, (*halved(cube.size[:2]), 6)), 3)
        levels.append(cube.texels)
    return levels
