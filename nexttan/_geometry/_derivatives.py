"""Tangents in their raw form: the derivatives of position by texture coordinate."""

from __future__ import annotations

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nexttan import _core
from nexttan._base._checks import Floats, choice, finite, packed, reals
from nexttan._base._errors import InputError
from nexttan._base._publishing import top_level
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._mesh_arrays import AttributeIndices, as_mesh, core_mesh
from nexttan._geometry._mesh_checks import indices_into, integers


@top_level
class PartialDerivatives(NamedTuple):
    """dP/du and dP/dv, each (n, 3): neither normalised nor perpendicular."""

    du: Floats
    dv: Floats


def partial_derivatives(
    positions: ArrayLike | Mesh,
    uvs: ArrayLike | None = None,
    indices: ArrayLike | None = None,
    *,
    face_sizes: ArrayLike | None = None,
    uv_indices: AttributeIndices = None,
    per: Literal["face", "vertex"] = "face",
) -> PartialDerivatives:
    """How position changes with u and with v, as the mesh stores them.

    Parameters
    ----------
    positions : (vertices, 3) array_like, or Mesh
        A `Mesh` stands for all the mesh's arrays.
    uvs : (n, 2) array_like
        One for each vertex, unless `uv_indices` is given.
    indices : array_like of int, optional
        The vertex of each corner, as (faces, corners) or flat. By default, every three vertices are
        a triangle.
    face_sizes : array_like of int, optional
        The number of corners in each face, for flat `indices`.
    uv_indices : array_like of int, or "corner", optional
        The row of `uvs` for each corner. "corner" says that `uvs` has one row for each corner.
    per : {"face", "vertex"}
        Each face's own, or their plain mean over the faces that use each row of `positions`.
        A polygon's is the mean over its area in UV. A face without area in UV has zeros and is
        left out of the means, and a vertex left with no face has zeros.

    Raises
    ------
    InputError
        If there are no UVs, or the arrays do not make a valid `Mesh`.

    Examples
    --------
    >>> du, dv = nt.partial_derivatives([[0, 0, 0], [2, 0, 0], [1, 3, 0]], [[0, 0], [1, 0], [0, 1]])
    >>> du.tolist(), dv.tolist()
    ([[2.0, 0.0, 0.0]], [[1.0, 3.0, 0.0]])
    """
    per_vertex = choice("per", per, ("face", "vertex"))
    mesh = as_mesh(
        positions, indices=indices, uvs=uvs, face_sizes=face_sizes, uv_indices=uv_indices
    )
    if mesh.uvs is None:
        raise InputError("uvs is missing, but the derivatives are taken by u and v")
    shape = (mesh.vertex_count if per_vertex else mesh.face_count, 3)
    du, dv = np.empty(shape, np.float32), np.empty(shape, np.float32)
    _core.partial_derivatives(core_mesh(mesh), per_vertex, du, dv)
    if mesh.uv_origin == "top-left":
        np.subtract(0, dv, out=dv)  # the core works with v up
    return PartialDerivatives(du, dv)


def polyline_derivatives(
    points: ArrayLike,
    parameters: ArrayLike,
    segments: ArrayLike | None = None,
    *,
    per: Literal["point", "segment"] = "point",
) -> Floats:
    """The tangent dP/dt of a polyline that has a parameter t at each point.

    Parameters
    ----------
    points : (n, dimensions) array_like
        The points P, in any number of dimensions.
    parameters : (n,) array_like
        The value of t at each point.
    segments : (m, 2) array_like of int, optional
        Pairs of points, either way round. By default each point joins the next.
    per : {"point", "segment"}
        The mean over each point's segments, or each segment's own. A segment along which t does
        not change has zeros and is left out of the means.

    Raises
    ------
    InputError
        If the shapes disagree, a value is not finite, or a segment names a point that is not there.

    Examples
    --------
    >>> nt.polyline_derivatives([[0, 0], [1, 0], [1, 2]], [0, 1, 2]).tolist()
    [[1.0, 0.0], [0.5, 1.0], [0.0, 2.0]]
    """
    per_point = choice("per", per, ("segment", "point"))
    places = finite("points", packed(reals("points", points, np.float64)))
    times = finite("parameters", packed(reals("parameters", parameters, np.float64)))
    if places.ndim != 2 or times.shape != places.shape[:1]:
        raise InputError(
            f"points has shape {places.shape} and parameters {times.shape}, "
            "but they must be (n, dimensions) and (n,)"
        )
    count, width = places.shape
    if segments is None:
        segments = np.arange(max(count - 1, 0))[:, None] + np.arange(2)
    pairs = integers("segments", segments)
    if pairs.size and pairs.shape[1:] != (2,):
        raise InputError(f"segments has shape {pairs.shape}, but must be (m, 2)")
    ends = indices_into("segments", pairs, "points", count)

    result = np.empty((count if per_point else len(ends) // 2, width), np.float32)
    _core.polyline_derivatives(places, times, ends, width, count, len(ends) // 2, per_point, result)
    return result
