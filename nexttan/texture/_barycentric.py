"""Barycentric coordinates, and interpolation by them."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from nexttan import _core
from nexttan._base._checks import Floats, element, reals
from nexttan._base._errors import InputError
from nexttan._base._rows import broadcast_rows, map_rows, output


def barycentric(points: ArrayLike, triangles: ArrayLike, *, out: Floats | None = None) -> Floats:
    """The weights that make each point from the corners of its triangle or convex polygon.

    They sum to 1, and some are negative outside the face. A point off the face's plane is
    projected onto it. A polygon gets mean value coordinates, which are linear along its edges.

    Parameters
    ----------
    points : array_like, (..., 2) or (..., 3)
        A point off its face's plane is projected onto it.
    triangles : array_like, (..., corners, 2) or (..., corners, 3)
        Three or more corners each, such as ``positions[indices]``. Leading axes broadcast.
    out : float32 array, optional
        Where to write the result.

    Returns
    -------
    (..., corners) float32

    Raises
    ------
    InputError
        If the shapes do not fit, or a face has no area.

    Examples
    --------
    >>> nt.texture.barycentric([(1, 1), (4, 2)], [(0, 0), (4, 0), (0, 4)]).tolist()
    [[0.5, 0.25, 0.25], [-0.5, 1.0, 0.5]]
    """
    at, corners = reals("points", points), reals("triangles", triangles)
    if at.shape[-1:] not in ((2,), (3,)):
        raise InputError(f"points has shape {at.shape}, but its last axis must be 2 or 3 long")
    width = at.shape[-1]
    if corners.ndim < 2 or corners.shape[-1] != width or corners.shape[-2] < 3:
        raise InputError(
            f"triangles has shape {corners.shape}, but must be (..., 3, {width}), "
            "or have more corners"
        )
    sides = corners.shape[-2]
    shape, rows = broadcast_rows({"points": at, "triangles": _corners_as_row(corners)})
    with output(out, (*shape, sides), np.float32, [at, corners]) as result:
        degenerate = _core.barycentric(*rows, width, sides, result, math.prod(shape))
    if degenerate is not None:
        numbered = np.arange(corners.size // (sides * width)).reshape(corners.shape[:-2])
        which = int(np.broadcast_to(numbered, shape).flat[degenerate])
        cause = "its corners are in a line" + ", or not in order around it" * (sides > 3)
        raise InputError(f"{element('triangles', which, numbered.shape)} has no area: {cause}")
    return result if out is None else out


def interpolate(values: ArrayLike, weights: ArrayLike, *, out: Floats | None = None) -> Floats:
    """Mix the values at faces' corners by barycentric weights, giving (..., channels).

    Parameters
    ----------
    values : array_like, (..., corners, channels)
        Such as ``uvs[indices]``. Interpolated normals are not renormalised.
    weights : array_like, (..., corners)
        The share of each corner, such as `barycentric` gives.
    out : float32 array, optional
        Where to write the result.

    Raises
    ------
    InputError
        If there is not one weight for each corner.

    Examples
    --------
    >>> nt.texture.interpolate([(0, 0), (1, 0), (0, 1)], (0.5, 0.125, 0.375)).tolist()
    [0.125, 0.375]
    """
    corners, shares = reals("values", values), reals("weights", weights)
    if shares.ndim < 1 or shares.shape[-1] < 3:
        raise InputError(
            f"weights has shape {shares.shape}, but its last axis must be 3 long or more"
        )
    sides = shares.shape[-1]
    if corners.shape[-2:-1] != (sides,):
        raise InputError(
            f"values has shape {corners.shape}, but must be (..., {sides}, channels); for one "
            "number a corner, pass values[..., None]"
        )
    channels = corners.shape[-1]
    # A view, so that weights which are also `out` do not count as safe to overwrite row by row.
    inputs = {"values": _corners_as_row(corners), "weights": shares.view()}
    return map_rows(_core.interpolate, inputs, sides, channels, width=channels, out=out)


def _corners_as_row(corners: Floats) -> Floats:
    return corners.reshape(*corners.shape[:-2], corners.shape[-2] * corners.shape[-1])
