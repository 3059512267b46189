"""Normal maps are filtered as vectors: rebuild z, average, renormalise."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from nexttan import _core
from nexttan._base._checks import Floats, image_size, real_array, reals
from nexttan._base._errors import InputError
from nexttan._base._rows import output
from nexttan._maps._resizing import Resampler, ResizeFilter
from nexttan._maps._texel_array import TexelArray, Wraps, as_texture, as_wrapping

_FLAT = (0, 0, 1)


def resize_normals(
    normals: ArrayLike,
    size: int | Sequence[int],
    *,
    filter: ResizeFilter = "area",
    wrap: Wraps = "edge",
    out: Floats | None = None,
) -> Floats:
    """Resample a normal map as vectors, giving unit normals, (height, width, 3).

    Parameters
    ----------
    normals : array_like, (height, width, 3) or (height, width, 2)
        Decoded normals, in -1..1. Each is made unit length before it is averaged; with two
        channels, z is rebuilt first. A zero vector, a mean that cancels and the border are +Z.
    size : int or (width, height)
        The new size. One number is a square.
    filter : {"area", "tent"}
        Along an axis that shrinks, "area" is the mean of what a texel covers. "tent" is a triangle
        twice as wide, which aliases less.
    wrap : {"edge", "repeat", "mirror", "border", "gl-clamp"}, or one for each axis
        What lies beyond the edges. Use "repeat" for a texture that tiles.
    out : float32 array, optional
        Where to write the result.

    Raises
    ------
    InputError
        If `normals` has another shape or holds texels that were not decoded, or a side is below 1
        or past the limit.

    Examples
    --------
    >>> ridge = [[(-0.6, 0.0), (0.6, 0.0)]]
    >>> nt.texture.resize_normals(ridge, 1).tolist()
    [[[0.0, 0.0, 1.0]]]
    """
    source, (width, height) = _as_normal_map(normals), image_size("size", size)
    resampler = Resampler(filter, as_wrapping(wrap, _FLAT, 2, 3))
    with output(out, (height, width, 3), np.float32, [source.texels]) as result:
        renormalise(resampler.resize(source, (width, height), normals=True, out=result))
    return result if out is None else out


def normal_mips(
    normals: ArrayLike, *, filter: ResizeFilter = "area", wrap: Wraps = "edge"
) -> list[Floats]:
    """The mip chain of a normal map, as unit normals.

    Levels are renormalised only after the whole chain is made, so each points along the mean of the
    level-0 normals under it. `roughness_mips` gives the roughness that this loses.

    Parameters
    ----------
    normals : array_like, (height, width, 3) or (height, width, 2)
        Decoded normals, in -1..1. With two channels, z is rebuilt.
    filter : {"area", "tent"}
        Along an axis that shrinks, "area" is the mean of what a texel covers. "tent" is a triangle
        twice as wide, which aliases less.
    wrap : {"edge", "repeat", "mirror", "border", "gl-clamp"}, or one for each axis
        What lies beyond the edges. Use "repeat" for a texture that tiles.

    Raises
    ------
    InputError
        If `normals` has another shape or holds texels that were not decoded.

    Examples
    --------
    >>> levels = nt.texture.normal_mips([[(-0.6, 0.0, 0.8), (0.6, 0.0, 0.8)]])
    >>> levels[1].tolist()
    [[[0.0, 0.0, 1.0]]]
    """
    source = _as_normal_map(normals)
    resampler = Resampler(filter, as_wrapping(wrap, _FLAT, 2, 3))
    means = list(resampler.smaller_levels(source, normals=True))
    return [resampler.resize(source, source.size, normals=True), *map(renormalise, means)]


def roughness_mips(
    normals: ArrayLike,
    roughness: ArrayLike = 0.0,
    *,
    filter: ResizeFilter = "area",
    wrap: Wraps = "edge",
) -> list[Floats]:
    """A roughness chain that takes up the bumps that each level of `normal_mips` averages away.

    Parameters
    ----------
    normals : array_like, (height, width, 3) or (height, width, 2)
        Decoded normals, in -1..1. With two channels, z is rebuilt.
    roughness : float or array_like, (height, width)
        The material's own perceptual roughness, 0..1, as in glTF. With 0, the result is only what
        the normals lose.
    filter : {"area", "tent"}
        Along an axis that shrinks, "area" is the mean of what a texel covers. "tent" is a triangle
        twice as wide, which aliases less.
    wrap : {"edge", "repeat", "mirror", "border", "gl-clamp"}, or one for each axis
        What lies beyond the edges. Use "repeat" for a texture that tiles.

    Returns
    -------
    list of float32 arrays, (height, width)
        ``min(1, mean(roughness**4) + 2 * (1 - r) / r) ** (1 / 4)``, where ``r`` is the length of
        the mean normal before it is renormalised.

    Raises
    ------
    InputError
        If `normals` has another shape or holds texels that were not decoded, or `roughness` has
        another size or is outside 0..1.

    Examples
    --------
    >>> ridge = [[(-0.28, 0.0, 0.96), (0.28, 0.0, 0.96)]]
    >>> [round(float(level[0, 0]), 3) for level in nt.texture.roughness_mips(ridge, 0.25)]
    [0.25, 0.543]
    """
    source = _as_normal_map(normals)
    own = _as_roughness(roughness, source.texels.shape[:2])
    means = Resampler(filter, as_wrapping(wrap, _FLAT, 2, 3)).smaller_levels(source, normals=True)

    finest = np.empty(source.texels.shape[:2], np.float32)
    np.square(np.square(own, out=finest), out=finest)  # level 0 holds alpha squared for now
    levels = list(
        Resampler(filter, as_wrapping(wrap, 0, 2, 1)).smaller_levels(TexelArray(finest, 2))
    )
    for mean, level in zip(means, levels, strict=True):
        _core.add_lost_roughness(mean, level, level.size)
    finest[...] = own
    return [finest, *levels]


def _as_normal_map(normals: ArrayLike) -> TexelArray:
    array = real_array("normals", normals)
    if array.ndim != 3 or array.shape[2] not in (2, 3):
        raise InputError(f"normals has shape {array.shape}, but must be (height, width, 2 or 3)")
    if array.dtype.kind != "f" and array.itemsize <= 2:
        raise InputError(f"normals is {array.dtype}, so it holds texels; pass nt.decode(texels)")
    return as_texture("normals", array, 2)


def _as_roughness(roughness: ArrayLike, shape: tuple[int, ...]) -> Floats:
    array = reals("roughness", roughness)
    if array.shape not in ((), shape, (*shape, 1)):
        raise InputError(
            f"roughness has shape {array.shape}, but must be one number or {shape}, like normals"
        )
    if not 0 <= array.min() <= array.max() <= 1:
        raise InputError(f"roughness spans {array.min()} to {array.max()}, but must be in 0..1")
    return array.reshape(array.shape[:2])


def renormalise(means: Floats) -> Floats:
    _core.renormalise_means(means, means.size // 3)
    return means
