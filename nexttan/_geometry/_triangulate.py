"""Cutting quads and polygons into triangles."""

from __future__ import annotations

from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from nexttan import _core
from nexttan._base._checks import Indices, choice
from nexttan._base._publishing import top_level
from nexttan._geometry._mesh_arrays import (
    AttributeIndices,
    QuadRule,
    as_mesh,
    core_mesh,
)
from nexttan._geometry._mesh_arrays import MeshArrays as Mesh
from nexttan._geometry._split import take_rows


@top_level
class Triangles(NamedTuple):
    """Triangles in the order of their faces, and where each came from.

    Attributes
    ----------
    indices
        (triangles, 3): rows of the positions.
    corners
        (triangles, 3): source corners, so ``tangents[corners]`` carries per-corner data over.
    faces
        (triangles,): source faces.
    """

    indices: Indices
    corners: Indices
    faces: Indices


def triangulate(
    positions: ArrayLike | Mesh,
    indices: ArrayLike | None = None,
    *,
    uvs: ArrayLike | None = None,
    face_sizes: ArrayLike | None = None,
    uv_indices: AttributeIndices = None,
    quads: QuadRule = "mikktspace",
) -> Triangles:
    """Cut every face of n corners into n - 2 triangles with its winding.

    Faces of five or more corners are cut by ear clipping, which stays inside a concave outline.

    Parameters
    ----------
    positions : (vertices, 3) array_like, or Mesh
        A `Mesh` stands for all the arrays.
    indices : array_like of int, optional
        (faces, n); or flat with `face_sizes`; or flat triangles. Without it each row of
        `positions` is one corner, in order.
    uvs : (n, 2) array_like, optional
        One row a vertex, unless `uv_indices` says otherwise. They only choose diagonals.
    face_sizes : (faces,) array_like of int, optional
        The number of corners in each face, for flat `indices`.
    uv_indices : array_like of int or "corner", optional
        The UV of each corner, or ``"corner"`` for one row a corner.
    quads : {"mikktspace", "fixed", "shortest"}
        Which diagonal cuts a quad, concave or not: the one that is shorter in UV (or on a tie or
        without UVs, in space); always corners 0-2; or the one that is shorter in space.

    Raises
    ------
    InputError
        If an array has the wrong shape, an index is out of range, or a value is not finite.

    Examples
    --------
    >>> kite = [[0, -2, 0], [1, 0, 0], [0, 1, 0], [-1, 0, 0]]
    >>> nt.triangulate(kite, [[0, 1, 2, 3]], quads="shortest").indices.tolist()
    [[0, 1, 3], [1, 2, 3]]
    """
    choice("quads", quads, get_args(QuadRule))
    mesh = as_mesh(
        positions, indices=indices, uvs=uvs, face_sizes=face_sizes, uv_indices=uv_indices
    )
    faces = np.empty(mesh.corner_count - 2 * mesh.face_count, np.uint32)
    corners = triangle_corners(mesh, quads, faces)
    return Triangles(take_rows(mesh.indices, corners).reshape(-1, 3), corners.reshape(-1, 3), faces)


def triangle_corners(mesh: Mesh, quads: QuadRule, faces: Indices | None = None) -> Indices:
    """`Triangles.corners` of a freshly checked mesh, flat. `faces` is filled too, if given."""
    corners = np.empty(3 * (mesh.corner_count - 2 * mesh.face_count), np.uint32)
    _core.triangulate(core_mesh(mesh), choice("quads", quads, get_args(QuadRule)), corners, faces)
    return corners
