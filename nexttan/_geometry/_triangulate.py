"""Cutting quads and polygons into triangles."""

from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from nexttan import _core
from nexttan._base._checks import Indices, choice
from nexttan._base._publishing import top_level
from nexttan._geometry._mesh_arrays import (
    AttributeIndices,
    MeshArrays,
    QuadRule,
    as_mesh,
    core_mesh,
)


@top_level
class Triangles(NamedTuple):
    """Triangles in the order of their faces, and where each came from."""

    indices: Indices
    """(triangles, 3): rows of the positions."""
    corners: Indices
    """(triangles, 3): source corners, so ``tangents[corners]`` carries per-corner data over."""
    faces: Indices
    """(triangles,): source faces."""


def triangulate(
    positions: ArrayLike | MeshArrays,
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
    positions, indices, uvs, face_sizes, uv_indices
        The mesh, as `Mesh` takes it, or a `Mesh` alone.
    quads : {"mikktspace", "fixed", "shortest"}
        Which diagonal cuts a quad, concave or not: the one that is shorter in UV (or on a tie or
        without UVs, in space); always corners 0-2; or the one that is shorter in space.

    Examples
    --------
    >>> kite = [[0, -2, 0], [1, 0, 0], [0, 1, 0], [-1, 0, 0]]
    >>> nt.triangulate(kite, [[0, 1, 2, 3]], quads="shortest").indices.tolist()
    [[0, 1, 3], [1, 2, 3]]
    """
    rule = choice("quads", quads, get_args(QuadRule))
    mesh = as_mesh(
        positions, indices=indices, uvs=uvs, face_sizes=face_sizes, uv_indices=uv_indices
    )
    count = mesh.corner_count - 2 * mesh.face_count
    corners, faces = np.empty((count, 3), np.uint32), np.empty(count, np.uint32)
    _core.triangulate(core_mesh(mesh), rule, corners, faces)
    return Triangles(mesh.indices.take(corners), corners, faces)
