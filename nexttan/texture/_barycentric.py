"""Barycentric coordinates, and interpolation by them."""

import math

import numpy as np
from numpy.typing import ArrayLike

from nexttan import _core
from nexttan._base._checks import Floats, element, reals, vectors
from nexttan._base._errors import InputError
from nexttan._base._rows import broadcast_rows, map_rows, output


def barycentric(points: ArrayLike, triangles: ArrayLike, *, out: Floats | None = None) -> Floats:
    """The three weights that make each point from its triangle's corners, (..., 3).

    They sum to 1, and one or two are negative outside the triangle. A point off the triangle's
    plane is projected onto it. A triangle with no area is refused.

    Parameters
    ----------
    points : array_like, (..., 2) or (..., 3)
    triangles : array_like, (..., 3, 2) or (..., 3, 3)
        Three corners each, such as ``positions[indices]``. Leading axes broadcast.
    out : float32 array, optional

    Examples
    --------
    >>> nt.texture.barycentric([(1, 1), (4, 2)], [(0, 0), (4, 0), (0, 4)]).tolist()
    [[0.5, 0.25, 0.25], [-0.5, 1.0, 0.5]]
    """
    at, corners = reals("points", points), reals("triangles", triangles)
    if at.shape[-1:] not in ((2,), (3,)):
        raise InputError(f"points has shape {at.shape}, but its last axis must be 2 or 3 long")
    width = at.shape[-1]
    if corners.shape[-2:] != (3, width):
        raise InputError(f"triangles has shape {corners.shape}, but must be (..., 3, {width})")
    shape, rows = broadcast_rows({"points": at, "triangles": _corners_as_row(corners)})
    with output(out, (*shape, 3), np.float32, [at, corners]) as result:
        degenerate = _core.barycentric(*rows, width, result, math.prod(shape))
    if degenerate is not None:
        numbered = np.arange(corners.size // (3 * width)).reshape(corners.shape[:-2])
        which = int(np.broadcast_to(numbered, shape).flat[degenerate])
        raise InputError(
            f"{element('triangles', which, numbered.shape)} has no area: its corners are in a line"
        )
    return result if out is None else out


def interpolate(values: ArrayLike, weights: ArrayLike, *, out: Floats | None = None) -> Floats:
    """Mix the values at triangles' corners by barycentric weights, giving (..., channels).

    Parameters
    ----------
    values : array_like, (..., 3, channels)
        Such as ``uvs[indices]``. Interpolated normals are not renormalised.
    weights : array_like, (..., 3)
    out : float32 array, optional

    Examples
    --------
    >>> nt.texture.interpolate([(0, 0), (1, 0), (0, 1)], (0.5, 0.125, 0.375)).tolist()
    [0.125, 0.375]
    """
    corners = reals("values", values)
    if corners.shape[-2:-1] != (3,):
        raise InputError(
            f"values has shape {corners.shape}, but must be (..., 3, channels); for one number a "
            "corner, pass values[..., None]"
        )
    channels = corners.shape[-1]
    inputs = {"values": _corners_as_row(corners), "weights": vectors("weights", weights)}
    return map_rows(_core.interpolate, inputs, channels, width=channels, out=out)


def _corners_as_row(corners: Floats) -> Floats:
    return corners.reshape(*corners.shape[:-2], 3 * corners.shape[-1])
