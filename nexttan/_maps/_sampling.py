"""Reading textures by coordinate and environments by direction."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from nexttan import _core
from nexttan._base._checks import Floats, choice, reals, vectors
from nexttan._base._errors import InputError
from nexttan._base._rows import broadcast_rows, output
from nexttan._geometry._mesh_arrays import UVOrigin
from nexttan._maps._texel_array import (
    TexelArray,
    Wrapping,
    Wraps,
    as_cube,
    as_texture,
    as_wrapping,
    halved,
)

Filter = Literal["nearest", "linear"]
TextureOrChain = ArrayLike | Sequence[ArrayLike]

_CUBE, _LATLONG = 4, 5  # the core's lookups, after one for each number of dimensions


def sample(
    texture: TextureOrChain,
    coordinates: ArrayLike,
    *,
    filter: Filter = "linear",
    wrap: Wraps = "repeat",
    border: ArrayLike = 0.0,
    uv_origin: UVOrigin = "bottom-left",
    level: ArrayLike | None = None,
    derivatives: tuple[ArrayLike, ArrayLike] | None = None,
    mip_filter: Filter = "linear",
    out: Floats | None = None,
) -> Floats:
    """Read a texture in one, two or three dimensions, as OpenGL does.

    Parameters
    ----------
    texture : array_like, or a list of mip levels
        (width,), (height, width) or (depth, height, width), with or without a last axis of
        channels. Values are read as stored: 255 gives 255.0. With `level` or `derivatives`, it is
        a list such as `mip_chain` gives, which may stop short of one texel.
    coordinates : array_like, (..., 1), (..., 2) or (..., 3)
        u, v and w, which run from 0 to 1 across the width, height and depth. Their number gives
        the texture's dimensions. A NaN gives NaN, in its own sample.
    filter : {"linear", "nearest"}
        Whether to blend neighbouring texels, or read the nearest one.
    wrap : {"repeat", "mirror", "edge", "border", "gl-clamp"}, or one for each of u, v and w
        "gl-clamp" is the old ``GL_CLAMP``, which blends half of the border in at the edge.
    border : float, or one for each channel
        The value beyond the edges, for "border" and "gl-clamp".
    uv_origin : {"bottom-left", "top-left"}
        Where v is 0. Row 0 of an image, or of each slice of a volume, is its top.
    level : array_like, (...), optional
        The mip level to read, clamped to the chain.
    derivatives : (ddx, ddy), each like `coordinates`, optional
        How far the coordinates move from one pixel to the next, across and down the screen. They
        choose the level, as in ``textureGrad``.
    mip_filter : {"linear", "nearest"}
        Whether to blend two levels (trilinear) or read the nearest.
    out : float32 array, optional
        Where to write the result.

    Returns
    -------
    float32 array, (..., channels), or (...) if the texture has no axis of channels

    Raises
    ------
    InputError
        If the texture has other dimensions than the coordinates, its levels do not halve, or both
        `level` and `derivatives` are given. A mip chain needs one of the two.

    Examples
    --------
    >>> image = [[0, 1], [2, 3]]
    >>> nt.texture.sample(image, [(0.25, 0.25), (0.5, 0.5)]).tolist()
    [2.0, 1.5]
    >>> float(nt.texture.sample(nt.texture.mip_chain(image), (0.25, 0.25), level=0.5))
    1.75
    """
    points = reals("coordinates", coordinates)
    if points.shape[-1:] not in ((1,), (2,), (3,)):
        raise InputError(
            f"coordinates has shape {points.shape}, but its last axis must be 1, 2 or 3 long; "
            "for a 1-D texture, pass u[..., None]"
        )
    dimensions = points.shape[-1]
    if level is not None and derivatives is not None:
        raise InputError("level and derivatives each choose the mip level; pass one of them")
    ddx, ddy = _as_derivatives(derivatives, dimensions)
    chained = level is not None or derivatives is not None
    levels = _as_levels("texture", texture, chained, lambda n, v: as_texture(n, v, dimensions))
    wrapping = as_wrapping(wrap, border, dimensions, levels[0].channels)
    choice("uv_origin", uv_origin, get_args(UVOrigin))
    inputs = {"coordinates": points, "level": _as_level(level), "ddx": ddx, "ddy": ddy}
    v_up = uv_origin == "bottom-left"
    return _read(levels, dimensions, inputs, wrapping, filter, mip_filter, out, v_up=v_up)


def sample_cube(
    faces: TextureOrChain,
    directions: ArrayLike,
    *,
    filter: Filter = "linear",
    level: ArrayLike | None = None,
    mip_filter: Filter = "linear",
    out: Floats | None = None,
) -> Floats:
    """Read a cube map by direction, filtering across its edges and corners.

    Parameters
    ----------
    faces : array_like, (6, n, n) or (6, n, n, channels)
        +x, -x, +y, -y, +z, -z, as OpenGL, Direct3D and KTX lay them out, with row 0 at the top.
        With `level`, a list such as `cube_mips` gives.
    directions : array_like, (..., 3)
        Of any length. Zero reads as +x.
    filter : {"linear", "nearest"}
        Whether to blend neighbouring texels, or read the nearest one.
    level : array_like, (...), optional
        The mip level to read, clamped to the chain.
    mip_filter : {"linear", "nearest"}
        Whether to blend two levels (trilinear) or read the nearest.
    out : float32 array, optional
        Where to write the result.

    Raises
    ------
    InputError
        If there are not six square faces, the levels do not halve, or a mip chain comes without
        `level`.

    Examples
    --------
    >>> faces = np.arange(6).reshape(6, 1, 1)
    >>> nt.texture.sample_cube(faces, [(0, 2, 0), (0, 0, -1), (1, 1, 0)]).tolist()
    [2.0, 5.0, 1.0]
    """
    levels = _as_levels("faces", faces, level is not None, as_cube, halving_axes=2)
    wrapping = as_wrapping("edge", 0, 2, levels[0].channels)
    return _read(levels, _CUBE, _by_direction(directions, level), wrapping, filter, mip_filter, out)


def sample_latlong(
    image: TextureOrChain,
    directions: ArrayLike,
    *,
    filter: Filter = "linear",
    level: ArrayLike | None = None,
    mip_filter: Filter = "linear",
    out: Floats | None = None,
) -> Floats:
    """Read a latitude-longitude (equirectangular) environment by direction.

    Parameters
    ----------
    image : array_like, (height, width) or (height, width, channels)
        The top edge is +y. From the left edge, columns pass +x, -z, -x and +z. With `level`, a
        list such as `mip_chain` gives.
    directions : array_like, (..., 3)
        Of any length. Zero reads as +x.
    filter : {"linear", "nearest"}
        Whether to blend neighbouring texels, or read the nearest one.
    level : array_like, (...), optional
        The mip level to read, clamped to the chain.
    mip_filter : {"linear", "nearest"}
        Whether to blend two levels (trilinear) or read the nearest.
    out : float32 array, optional
        Where to write the result.

    Raises
    ------
    InputError
        If `image` is not 2-D, its levels do not halve, or a mip chain comes without `level`.

    Examples
    --------
    >>> sky_and_ground = [[1.0], [0.0]]
    >>> nt.texture.sample_latlong(sky_and_ground, [(0, 1, 0), (1, 0, 0)]).tolist()
    [1.0, 0.5]
    """
    levels = _as_levels("image", image, level is not None, lambda n, v: as_texture(n, v, 2))
    wrapping = as_wrapping(("repeat", "edge"), 0, 2, levels[0].channels)
    inputs = _by_direction(directions, level)
    return _read(levels, _LATLONG, inputs, wrapping, filter, mip_filter, out)


def _read(
    levels: list[TexelArray],
    lookup: int,
    inputs: dict[str, Floats | None],
    wrapping: Wrapping,
    filter: Filter,
    mip_filter: Filter,
    out: Floats | None,
    *,
    v_up: bool = False,
) -> Floats:
    linear = bool(choice("filter", filter, get_args(Filter)))
    between_levels = bool(choice("mip_filter", mip_filter, get_args(Filter)))
    chain = tuple(level.for_core() for level in levels)
    sampler = (chain, lookup, wrapping, linear, between_levels, v_up)
    shape, rows = broadcast_rows(inputs)
    sources = [*inputs.values(), *(level.texels for level in levels)]
    with output(out, (*shape, *levels[0].texel_shape), np.float32, sources) as result:
        _core.sample_texture(*rows, *sampler, result, math.prod(shape))
    return result if out is None else out


def _by_direction(directions: ArrayLike, level: ArrayLike | None) -> dict[str, Floats | None]:
    checked = vectors("directions", directions)
    return {"directions": checked, "level": _as_level(level), "ddx": None, "ddy": None}


def _as_level(level: ArrayLike | None) -> Floats | None:
    return None if level is None else reals("level", level)[..., None]


def _as_derivatives(derivatives: Any, dimensions: int) -> tuple[Floats | None, Floats | None]:
    if derivatives is None:
        return None, None
    try:
        ddx, ddy = derivatives
    except (TypeError, ValueError):
        raise InputError("derivatives must be a pair (ddx, ddy), each like coordinates") from None
    return vectors("ddx", ddx, dimensions), vectors("ddy", ddy, dimensions)


def _as_levels(
    name: str,
    value: Any,
    chained: bool,
    check: Callable[[str, ArrayLike], TexelArray],
    halving_axes: int = 3,
) -> list[TexelArray]:
    """A texture as a chain of one level, or a chain whose sizes halve as they should."""
    listed = isinstance(value, (list, tuple)) and len(value) > 0
    if not chained:
        if listed and _shrinks(value):
            raise InputError(f"{name} looks like a mip chain; say which level to read")
        return [check(name, value)]
    if not listed:
        raise InputError(f"{name} must be a list of mip levels when a level is chosen")

    levels = [check(f"{name}[0]", value[0])]
    for k, texels in enumerate(value[1:], 1):
        before, level = levels[-1], check(f"{name}[{k}]", texels)
        size = halved(before.size[:halving_axes]) + before.size[halving_axes:]
        if size == before.size:
            raise InputError(f"{name} has {len(value)} levels, but level {k - 1} is one texel")
        if (level.size, level.texel_shape) != (size, before.texel_shape):
            raise InputError(
                f"{name}[{k}] has shape {level.texels.shape}, but the level after "
                f"{before.texels.shape} must be {(*size[::-1], *before.texel_shape)}"
            )
        levels.append(level)
    if len({level.texels.dtype for level in levels}) > 1:
        return [TexelArray(reals(name, level.texels), level.dimensions) for level in levels]
    return levels


def _shrinks(arrays: Sequence[object]) -> bool:
    first, last = arrays[0], arrays[-1]
    return isinstance(first, np.ndarray) and isinstance(last, np.ndarray) and last.size < first.size
