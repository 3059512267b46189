"""Shipped tangents as their baker had them, before an exporter spoiled some."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from nexttan._base._checks import Floats
from nexttan._base._errors import InputError
from nexttan._geometry._angles import angular_error
from nexttan._geometry._objects import Geometry
from nexttan._geometry._shipped import mended_tangents
from nexttan.assets._check._checked_use import CheckedUse


def turns(a: ArrayLike, b: ArrayLike) -> Floats:
    """`angular_error`, with +z in place of a vector that has no direction."""
    try:
        return angular_error(a, b)
    except InputError:
        return angular_error(
            *(np.where(np.any(v, axis=-1, keepdims=True), v, (0, 0, 1)) for v in (a, b))
        )


def repaired(checked: CheckedUse, *, keeps_signs: bool = False) -> Geometry:
    """With MikkTSpace's tangents in place of those that are invalid, and the signs of its UVs."""
    if not checked.has_tangents:
        return checked.nearest
    mesh = checked.triangles(replace(checked.frame, tangents="shipped"))
    fresh = checked.triangles(replace(checked.frame, tangents="mikktspace")).tangents
    assert mesh.tangents is not None and fresh is not None
    tangents = mended_tangents(mesh, fresh, "kept" if keeps_signs else "computed")
    if np.array_equal(tangents, mesh.tangents):
        return checked.nearest
    return Geometry.of(replace(mesh, tangents=tangents))
