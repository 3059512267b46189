"""Shipped tangents as their baker had them, before an exporter spoiled some."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from nexttan._base._checks import Floats, Mask
from nexttan._base._errors import InputError
from nexttan._base._vectors import dots
from nexttan._geometry._angles import angular_error
from nexttan._geometry._normals import with_unit_normals
from nexttan._geometry._objects import Geometry
from nexttan.assets._check._checked_use import CheckedUse

OFF_UNIT = 0.02  # more than 8-bit vectors are
_MOST_LEAN = np.sqrt(0.5)  # 45 degrees out of the normal's plane


def turns(a: ArrayLike, b: ArrayLike) -> Floats:
    """`angular_error`, with +z in place of a vector that has no direction."""
    try:
        return angular_error(a, b)
    except InputError:
        return angular_error(
            *(np.where(np.any(v, axis=-1, keepdims=True), v, (0, 0, 1)) for v in (a, b))
        )


def are_valid(tangents: Floats, normals: Floats) -> Mask:
    xyz, signs = tangents[..., :3], tangents[..., 3]
    with np.errstate(all="ignore"):
        is_unit = np.abs(np.sqrt(dots(xyz, xyz)) - 1) <= OFF_UNIT
        is_signed = np.abs(np.abs(signs) - 1) <= OFF_UNIT
        valid: Mask = is_unit & is_signed & (np.abs(dots(xyz, normals)) <= _MOST_LEAN)
    return valid


def repaired(checked: CheckedUse, *, keeps_signs: bool = False) -> Geometry:
    """With MikkTSpace's tangents in place of those that are invalid, and the signs of its UVs."""
    if not checked.has_tangents:
        return checked.nearest
    mesh = checked.triangles(replace(checked.frame, tangents="shipped"))
    fresh = checked.triangles(replace(checked.frame, tangents="mikktspace")).tangents
    normals = with_unit_normals(mesh).normals
    assert mesh.tangents is not None and fresh is not None and normals is not None
    tangents = np.where(are_valid(mesh.tangents, normals)[:, None], mesh.tangents, fresh)
    if not keeps_signs:
        tangents[:, 3] = fresh[:, 3]
    if np.array_equal(tangents, mesh.tangents):
        return checked.nearest
    return Geometry.of(replace(mesh, tangents=tangents))
