"""Assertions whose failures say how many elements are wrong, where, by how much, and often why."""

from __future__ import annotations

import dataclasses

import numpy as np
from numpy.typing import ArrayLike

from nexttan._base._checks import (
    Doubles,
    Floats,
    element,
    finite,
    number,
    real_array,
    vectors,
)
from nexttan._base._rows import common_shape
from nexttan._frames._engines import TargetName
from nexttan._frames._seams import measure_seams
from nexttan._geometry._mesh import Mesh, checked_mesh
from nexttan._geometry._normals import with_unit_normals
from nexttan._geometry._winding import face_ranges
from nexttan._maps._texels import directions
from nexttan.testing._causes import against_mikktspace, likely_cause
from nexttan.testing._messages import angles, count_of, row_of

_SLIPS = {
    "x is negated": (-1, 1, 1),
    "y is negated, as by the other green direction": (1, -1, 1),
    "z is negated": (1, 1, -1),
    "they are reversed": (-1, -1, -1),
}


def assert_within_angle(actual: ArrayLike, expected: ArrayLike, degrees: float) -> None:
    """Every vector of `actual` is within `degrees` of its partner in `expected`.

    Parameters
    ----------
    actual, expected : (..., 3) or (..., 4) array_like
        They may have any length, and broadcast. One that is zero or not finite fails. A fourth
        component is a tangent's sign, which must be equal if both have one.
    degrees : float
        The largest angle that passes.

    Raises
    ------
    AssertionError
        If that does not hold.
    InputError
        If an argument has the wrong shape or range.

    Examples
    --------
    >>> nt.testing.assert_within_angle([[0, 0, 1], [0, 1, 1]], [0, 0, 2], 1)
    Traceback (most recent call last):
    AssertionError: 1 of 2 directions are more than 1 degrees off. The worst is actual[1], by 45:
    it is (0, 1, 1), and should be (0, 0, 2).
    """
    __tracebackhide__ = True
    degrees = number("degrees", degrees, minimum=0)
    found, wanted = _together(
        actual=_signed("actual", actual), expected=_signed("expected", expected)
    )
    if found.shape[-1] == wanted.shape[-1] == 4 and (bad := found[..., 3] != wanted[..., 3]).any():
        first = int(np.argmax(bad))
        raise AssertionError(
            f"{count_of(bad)} tangents have another sign. The first is "
            f"{element('actual', first, bad.shape)}: it is {row_of(found, first)}, "
            f"and should be {row_of(wanted, first)}."
        )
    found, wanted = found[..., :3], wanted[..., :3]
    errors = angles(found, wanted)
    if (errors <= degrees).all():
        return
    worst = int(np.argmax(errors))
    amount = f"by {errors.flat[worst]:.3g}" if errors.flat[worst] < np.inf else "without an angle"
    slips = [name for name, by in _SLIPS.items() if (angles(found * by, wanted) <= degrees).all()]
    raise AssertionError(
        f"{count_of(errors > degrees)} directions are more than {degrees:g} degrees off. The worst "
        f"is {element('actual', worst, errors.shape)}, {amount}: it is {row_of(found, worst)}, "
        f"and should be {row_of(wanted, worst)}."
        + (f" All would pass if {slips[0]}." if slips else "")
    )


def assert_valid_frames(
    normals: ArrayLike | Mesh, tangents: ArrayLike | None = None, *, tolerance: float = 0.01
) -> None:
    """Normals and tangents are finite, unit and perpendicular, and every sign is 1 or -1.

    Parameters
    ----------
    normals : (..., 3) array_like or Mesh
        A mesh gives its normals at the corners, and its tangents unless others are given.
    tangents : (..., 4) array_like
        Directions, with their signs as the fourth number.
    tolerance : float
        How far a length may be from 1, and the cosine between normal and tangent from 0.

    Raises
    ------
    AssertionError
        If that does not hold.
    InputError
        If an argument has the wrong shape or range.

    Examples
    --------
    >>> nt.testing.assert_valid_frames([0, 0, 1], [[1, 0, 0, 1], [0, 0, 1, 1]])
    Traceback (most recent call last):
    AssertionError: 1 of 2 tangents are not perpendicular to their normals. The first is
    tangents[1], which is (0, 0, 1, 1) with the normal (0, 0, 1).
    """
    __tracebackhide__ = True
    tolerance = number("tolerance", tolerance, minimum=0)
    if isinstance(normals, Mesh):
        tangents = _tangents_of(normals, tangents)
        if normals.normals is None:
            raise AssertionError("the mesh has no normals, so a renderer ignores its tangents")
        normals = normals.per_corner("normals")
    n, frame = _together(
        normals=_doubles("normals", normals), tangents=_doubles("tangents", tangents, 4)
    )
    t = frame[..., :3]
    with np.errstate(all="ignore"):
        faults = {
            "frames are not finite": ~(np.isfinite(n).all(-1) & np.isfinite(frame).all(-1)),
            "normals are not unit length": abs(np.linalg.norm(n, axis=-1) - 1) > tolerance,
            "tangents are not unit length": abs(np.linalg.norm(t, axis=-1) - 1) > tolerance,
            "tangents are not perpendicular to their normals": abs((n * t).sum(-1)) > tolerance,
            "signs are neither 1 nor -1": abs(frame[..., 3]) != 1,
        }
    lines = [
        f"{count_of(bad)} {fault}. The first is {element('tangents', first, bad.shape)}, which is "
        f"{row_of(frame, first)} with the normal {row_of(n, first)}."
        for fault, bad in faults.items()
        for first in np.flatnonzero(bad)[:1].tolist()
    ]
    if lines:
        raise AssertionError("\n".join(lines))


def assert_mikktspace(
    mesh: Mesh, tangents: ArrayLike | None = None, *, degrees: float = 0.1
) -> None:
    """The mesh's tangents, or the given ones, are MikkTSpace's to within `degrees`.

    Signs must be equal. At a corner where MikkTSpace gives nothing usable, any valid frame passes.

    Parameters
    ----------
    mesh : Mesh
        It needs UVs. Give it before its quads are cut, since that changes the tangents.
    tangents : (corners, 4) or (vertices, 4) array_like, optional
        The tangents to judge. By default they are the mesh's own.
    degrees : float
        The largest angle from MikkTSpace's tangent that passes.

    Raises
    ------
    AssertionError
        If that does not hold.
    InputError
        If an argument has the wrong shape or range.

    Examples
    --------
    >>> mesh = nt.Mesh([[0, 0, 0], [1, 0, 0], [0, 1, 0]], uvs=[[0, 0], [1, 0], [0, 1]])
    >>> nt.testing.assert_mikktspace(mesh, [[1, 0, 0, -1]] * 3)
    Traceback (most recent call last):
    AssertionError: 3 of 3 corners differ from MikkTSpace, 3 in sign and 0 by more than 0.1
    degrees. The worst is corner 0, in face 0 at (0, 0, 0): it has (1, 0, 0, -1), and should have
    (1, 0, 0, 1). These are the tangents for uv_origin='top-left': is v flipped on one side only?
    """
    __tracebackhide__ = True
    degrees = number("degrees", degrees, minimum=0)
    mesh = checked_mesh(mesh)
    found = _tangents_of(mesh, tangents)
    wanted, errors, signs = against_mikktspace(mesh, found)
    if (bad := signs | (errors > degrees)).any():
        worst = int(np.argmax(errors + 180 * signs))
        face = np.searchsorted(face_ranges(mesh)[0], worst, side="right") - 1
        raise AssertionError(
            f"{count_of(bad)} corners differ from MikkTSpace, {signs.sum():,} in sign and "
            f"{(errors > degrees).sum():,} by more than {degrees:g} degrees"
            + (f" (up to {errors.max():.3g})" if degrees < errors.max() < np.inf else "")
            + f". The worst is corner {worst}, in face {face} at "
            f"{row_of(mesh.per_corner('positions'), worst)}: it has {row_of(found, worst)}, "
            f"and should have {row_of(wanted, worst)}."
            + likely_cause(mesh, found, signs, bad, degrees)
        )
    assert_valid_frames(with_unit_normals(mesh), found, tolerance=0.02 + np.radians(degrees))


def assert_no_seams(
    mesh: Mesh,
    normals: ArrayLike,
    *,
    target: TargetName = "blender",
    degrees: float = 4,
    share: float = 0,
) -> None:
    """Under this map, the shading normal jumps across no UV seam by more than `degrees`.

    This is the measurement behind ``nexttan check``: hard edges are no seams, and what the map's
    own detail explains of a jump does not count.

    Parameters
    ----------
    mesh : Mesh
        Its own tangents are used, or else MikkTSpace's.
    normals : (height, width, 3) array_like
        The decoded map, y up.
    target : str
        The shading basis or engine; see `TARGETS`.
    degrees : float
        The largest jump of the shaded normal that does not count as an open seam.
    share : float
        How much of the seams' length may be open all the same, from 0 to 1.

    Raises
    ------
    AssertionError
        If that does not hold.
    InputError
        If an argument has the wrong shape or range.
    """
    __tracebackhide__ = True
    degrees, share = (
        number("degrees", degrees, minimum=0),
        number("share", share, minimum=0, maximum=1),
    )
    seams = measure_seams(mesh, finite("normals", directions("normals", normals)), target)
    is_open = seams.excess > degrees
    if (length := seams.lengths[is_open].sum()) > share * seams.lengths.sum():
        worst = int(np.argmax(seams.excess))
        raise AssertionError(
            f"{count_of(is_open)} edges on UV seams, {length / seams.lengths.sum():.1%} of their "
            f"length, jump by more than {degrees:g} degrees in {target}. The worst jumps by "
            f"{seams.degrees[worst]:.3g}, between faces {seams.faces[worst, 0]} and "
            f"{seams.faces[worst, 1]} at {row_of(seams.midpoints, worst)}. Was the map baked for "
            "another target, other tangents or the other green direction?"
        )


def _tangents_of(mesh: Mesh, given: ArrayLike | None) -> Floats:
    __tracebackhide__ = True
    found = mesh.tangents if given is None else dataclasses.replace(mesh, tangents=given).tangents  # type: ignore[arg-type]
    if found is None:
        raise AssertionError("the mesh has no tangents")
    return found


def _doubles(name: str, value: ArrayLike | None, width: int = 3) -> Doubles:
    return vectors(name, value, width, np.float64)


def _signed(name: str, value: ArrayLike) -> Doubles:
    """Directions, with or without a sign."""
    return _doubles(name, value, 4 if real_array(name, value).shape[-1:] == (4,) else 3)


def _together(**arrays: Doubles) -> list[Doubles]:
    shape = common_shape({name: array.shape[:-1] for name, array in arrays.items()})
    return [np.broadcast_to(array, (*shape, array.shape[-1])) for array in arrays.values()]
