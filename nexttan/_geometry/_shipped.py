"""Tangents that a file ships: which of them are valid, and the least change that mends them."""

from typing import Literal

import numpy as np

from nexttan._base._checks import Floats, Mask
from nexttan._base._vectors import dots
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._normals import with_unit_normals

Signs = Literal["kept", "inverted", "computed"]

OFF_UNIT = 0.02  # more than 8-bit vectors are
_MOST_LEAN = np.sqrt(0.5)  # 45 degrees out of the normal's plane


def are_valid(tangents: Floats, normals: Floats) -> Mask:
    xyz, signs = tangents[..., :3], tangents[..., 3]
    with np.errstate(all="ignore"):
        is_unit = np.abs(np.sqrt(dots(xyz, xyz)) - 1) <= OFF_UNIT
        is_signed = np.abs(np.abs(signs) - 1) <= OFF_UNIT
        valid: Mask = is_unit & is_signed & (np.abs(dots(xyz, normals)) <= _MOST_LEAN)
    return valid


def mended_tangents(mesh: Mesh, computed: Floats, signs: Signs) -> Floats:
    """The mesh's own with those `signs`, and the `computed` ones where its own are invalid."""
    if mesh.tangents is None:
        return computed
    valid = are_valid(mesh.tangents, with_unit_normals(mesh).per_corner("normals"))
    own = mesh.tangents[:, 3]
    w = {"kept": own, "inverted": -own, "computed": computed[:, 3]}[signs]
    return np.where(valid[:, None], np.column_stack([mesh.tangents[:, :3], w]), computed)
