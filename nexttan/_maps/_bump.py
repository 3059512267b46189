"""Height images to normals and to slopes."""

from __future__ import annotations

from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nexttan import _core
from nexttan._base._checks import Floats, choice, finite, number, packed, real_array, reals
from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_IMAGE_SIDE
from nexttan._base._rows import output
from nexttan._geometry._mesh_arrays import UVOrigin
from nexttan._maps._terraces import without_terraces

Edge = Literal["repeat", "edge"]
Edges = Edge | tuple[Edge, Edge]


def from_height(
    heights: ArrayLike,
    *,
    depth: float = 1.0,
    extent: float | tuple[float, float] | None = None,
    wrap: Edges = "repeat",
    smooth: bool = False,
    out: Floats | None = None,
) -> Floats:
    """The tangent-space normals of a plane that is raised by a height image.

    Parameters
    ----------
    heights : (height, width) array_like
        Row 0 is the top. uint8 and uint16 run from 0 to 1; other types are taken as they are.
        A grey image may have channels, and its alpha is ignored.
    depth : float
        How far a value of 1 stands above a value of 0. A negative depth turns bumps into dents.
    extent : float or (width, height), optional
        The size of the surface that the image covers, in the unit of `depth`. One number is the
        width, with square texels. Without it, the unit is one texel.
    wrap : {"repeat", "edge"}, or one for u and one for v
        Whether the image tiles or is clamped. An edge keeps its slope, by a one-sided difference.
    smooth : bool
        Remove the terraces that uint8 or uint16 values leave on gentle slopes. No height moves by
        more than half a step, and edges stay sharp. Other types have no steps, and are not changed.
    out : (height, width, 3) float32 array, optional
        Where to write the result.

    Returns
    -------
    (height, width, 3) float32
        Unit vectors, with x to the right and y up the image. `encode` turns them into texels.

    Raises
    ------
    InputError
        If `heights` has colour or is not finite, or `extent` is not above zero.

    Examples
    --------
    A ramp that climbs 0.75 m to the right over each metre:

    >>> ramp = nt.from_height([[0.0, 0.5, 1.0]], depth=1.5, extent=3, wrap="edge")
    >>> np.allclose(ramp, [-0.6, 0, 0.8])
    True
    """
    image = _height_image(heights)
    if smooth and image.dtype.kind == "u":
        depth = number("depth", depth) / np.iinfo(image.dtype).max
        image = packed(without_terraces(image, tiling_axes(wrap)))
    return _differentiate(image, depth, texels_per_unit(extent, image.shape), wrap, 3, out)


def height_slopes(
    heights: ArrayLike,
    *,
    depth: float = 1.0,
    wrap: Edges = "repeat",
    uv_origin: UVOrigin = "bottom-left",
    out: Floats | None = None,
) -> Floats:
    """A height image's rise per unit of u and of v, as a (height, width, 2) image.

    Sample it with `nexttan.texture.sample`, and give the result to `bump`.

    Parameters
    ----------
    heights : (height, width) array_like
        Row 0 is the top. uint8 and uint16 run from 0 to 1; other types are taken as they are.
    depth : float
        How far a value of 1 stands above a value of 0, in the unit of the surface's positions.
    wrap : {"repeat", "edge"}, or one for u and one for v
        Whether the image tiles or is clamped.
    uv_origin : {"bottom-left", "top-left"}
        That of the UVs which the result will be sampled at.
    out : (height, width, 2) float32 array, optional
        Where to write the result.

    Raises
    ------
    InputError
        If `heights` has colour or is not finite.

    Examples
    --------
    >>> nt.mapping.height_slopes([[1.0, 1.0], [0.0, 0.0]], wrap="edge")[0, 0].tolist()
    [0.0, 2.0]
    """
    image = _height_image(heights)
    rows, columns = image.shape
    v_runs_down = choice("uv_origin", uv_origin, get_args(UVOrigin))
    return _differentiate(image, depth, (columns, -rows if v_runs_down else rows), wrap, 2, out)


def _differentiate(
    image: NDArray[Any],
    depth: float,
    densities: tuple[float, float],
    wrap: Edges,
    channels: int,
    out: Floats | None,
) -> Floats:
    rise = number("depth", depth) / (np.iinfo(image.dtype).max if image.dtype.kind == "u" else 1)
    gains = [rise * density for density in densities]
    if not all(abs(gain) <= float(np.finfo(np.float32).max) for gain in gains):
        raise InputError(f"depth is {depth}, which over one texel is a slope too steep for float32")
    tiles = tiling_axes(wrap)
    with output(out, (*image.shape, channels), np.float32, [image]) as result:
        _core.differentiate_heights(
            image, image.itemsize, *image.shape, *gains, *tiles, channels == 3, result
        )
    return result if out is None else out


def _height_image(heights: ArrayLike) -> NDArray[Any]:
    """Packed (height, width) uint8, uint16 or finite float32."""
    image = real_array("heights", heights)
    if image.ndim not in (2, 3) or not image.size or image.shape[2:] > (4,):
        raise InputError(f"heights has shape {image.shape}, but must be a (height, width) image")
    if max(image.shape) > MAX_IMAGE_SIDE:
        raise InputError(
            f"heights has shape {image.shape}, but the limit is {MAX_IMAGE_SIDE:,} texels a side"
        )
    channels = image.reshape(*image.shape[:2], -1)
    is_fraction = image.dtype.kind == "u" and image.itemsize <= 2
    dtype = image.dtype.newbyteorder("=") if is_fraction else np.float32
    grey = packed(reals("heights", channels[..., 0], dtype))
    if not is_fraction:
        finite("heights", grey)
    if channels.shape[2] >= 3:
        _require_grey(channels)
    return grey


def _require_grey(image: NDArray[Any]) -> None:
    coloured = (image[..., 0] != image[..., 1]) | (image[..., 0] != image[..., 2])
    if coloured.any():
        row, column = divmod(int(np.argmax(coloured)), image.shape[1])
        raise InputError(
            f"heights[{row}, {column}] is {image[row, column].tolist()}, but a height map is grey; "
            "if one channel holds the heights, pass that one"
        )


def texels_per_unit(extent: Any, shape: tuple[int, ...]) -> tuple[float, float]:
    if extent is None:
        return 1, 1
    sides = finite("extent", reals("extent", extent, np.float64))
    if sides.shape not in ((), (2,)) or sides.min() <= 0:
        raise InputError(f"extent is {extent!r}, but must be a width or (width, height), above 0")
    across = shape[1] / float(sides.flat[0])
    return across, shape[0] / float(sides[1]) if sides.ndim else across


def tiling_axes(wrap: Edges) -> tuple[bool, bool]:
    """Whether u and v repeat."""
    pair = wrap if isinstance(wrap, (tuple, list)) and len(wrap) == 2 else (wrap, wrap)
    u, v = (choice("wrap", edge, get_args(Edge)) == 0 for edge in pair)
    return u, v
