"""From a patch's texels to directions, and back."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nexttan import _core
from nexttan._base._checks import (
    Doubles,
    Mask,
    element,
    finite,
    number,
    reals,
    vectors,
    whole_number,
)
from nexttan._base._errors import InputError
from nexttan._base._grid import as_grids
from nexttan._base._rows import broadcast_rows, common_shape, output
from nexttan.patch._frame import Frame


class Located(NamedTuple):
    """Fractional columns and rows, counted from 1, and whether each direction is on the patch."""

    i: Doubles
    j: Doubles
    inside: Mask


class Patch(NamedTuple):
    """A frame, half-extents and a size in texels, all checked."""

    frame: Frame
    a: float
    b: float
    w: int
    h: int

    def for_core(self, origin: tuple[int, int] = (0, 0)) -> Doubles:
        """The fields of an ``nt_patch``."""
        frame, *sizes = self
        return np.concatenate([frame.c, frame.e1, frame.e2, np.array([*sizes, *origin], float)])


def checked_patch(frame: Frame, a: float, b: float, w: int, h: int) -> Patch:
    """The arguments that every function here starts with."""
    if not isinstance(frame, Frame):
        raise InputError(f"frame is a {type(frame).__name__}, but must come from nt.frame(c, e1)")
    a, b = _half_extent("a", a), _half_extent("b", b)
    if a * a + b * b > 1:
        raise InputError(
            f"a is {a} and b is {b}, which puts a corner past 45 degrees: a*a + b*b must be at "
            "most 1; they are the tangents of the half-angles"
        )
    return Patch(frame, a, b, whole_number("w", w, minimum=1), whole_number("h", h, minimum=1))


def dir(
    frame: Frame,
    a: float,
    b: float,
    w: int,
    h: int,
    i: ArrayLike,
    j: ArrayLike,
    *,
    out: Doubles | None = None,
) -> Doubles:
    """The unit normal at the centre of texel (i, j) of a `w` by `h` map of a sphere patch.

    Parameters
    ----------
    frame : Frame
        Where the patch lies, from `nexttan.frame`.
    a, b : float
        Half-extents in the tangent plane, which are the tangents of the half-angles.
    w, h : int
        The number of columns and of rows.
    i, j : array_like
        Columns along `e1` and rows along `e2`, counted from 1, and broadcast together. They may be
        fractional or outside the map: 0.5 is its edge.
    out : (..., 3) float64 array, optional
        Where to write the result.

    Returns
    -------
    (..., 3) float64 array
        It has the same bytes on every machine.

    Raises
    ------
    InputError
        If `a`, `b`, `w` or `h` is not above 0, ``a*a + b*b`` is above 1, or `i` or `j` is not
        finite.

    Examples
    --------
    >>> frame = nt.frame((1, 2, 3), (0, 1, 0))
    >>> nt.dir(frame, 0.3, 0.2, 640, 480, 1, 1).tolist()
    [0.47725884428672466, 0.2647452933388336, 0.8379343203408218]
    >>> nt.dir(frame, 0.3, 0.2, 640, 480, np.arange(1, 641), np.arange(1, 481)[:, None]).shape
    (480, 640, 3)
    """
    patch = checked_patch(frame, a, b, w, h)
    i, j = reals("i", i, np.float64), reals("j", j, np.float64)
    shape = common_shape({"i": i.shape, "j": j.shape})
    grids = as_grids(shape, i[..., None], j[..., None])
    with output(out, (*shape, 3), np.float64, [i, j]) as result:
        first = _core.patch_directions(patch.for_core(), *grids, result, math.prod(shape))
        if first is not None:
            finite("i", i)
            finite("j", j)
            raise InputError(
                f"i and j put {element('the direction', first, shape)} so far outside the map "
                "that its length is not finite"
            )
    return result if out is None else out


def locate(frame: Frame, a: float, b: float, w: int, h: int, directions: ArrayLike) -> Located:
    """Where directions fall on a patch's map. This is the inverse of `nexttan.dir`.

    Parameters
    ----------
    frame : Frame
        Where the patch lies, from `nexttan.frame`.
    a, b : float
        Half-extents in the tangent plane, which are the tangents of the half-angles.
    w, h : int
        The number of columns and of rows.
    directions : (..., 3) array_like
        From the sphere's centre, of any length.

    Returns
    -------
    i, j : float64
        Counted from 1, and valid outside the map too. Both are 0 for a direction that is behind
        the patch or zero, and NaN for NaN.
    inside : bool
        False for those, and outside 0.5 <= i <= w + 0.5 and 0.5 <= j <= h + 0.5.

    Raises
    ------
    InputError
        If `a`, `b`, `w` or `h` is not above 0, ``a*a + b*b`` is above 1, or a direction is not
        three numbers.

    Examples
    --------
    >>> frame = nt.frame((0, 0, 1), (1, 0, 0))
    >>> i, j, inside = nt.patch.locate(frame, 0.5, 0.5, 4, 4, [[0, 0, 1], [1, 0, 1], [0, 0, -1]])
    >>> i.tolist(), inside.tolist()
    ([2.5, 6.5, 0.0], [True, False, False])
    """
    patch = checked_patch(frame, a, b, w, h)
    shape, rows = broadcast_rows({"directions": vectors("directions", directions, 3, np.float64)})
    found = Located(np.empty(shape), np.empty(shape), np.empty(shape, bool))
    _core.patch_locate(patch.for_core(), *rows, *found, found.i.size)
    return found


def _half_extent(name: str, value: float) -> float:
    extent = number(name, value)
    if extent <= 0:
        raise InputError(f"{name} is {extent}, but a half-extent must be above 0")
    return extent
