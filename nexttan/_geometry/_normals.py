"""Normals from positions."""

from __future__ import annotations

import dataclasses
import math
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from nexttan import _core
from nexttan._base._checks import Floats, Indices, choice, number
from nexttan._base._errors import InputError
from nexttan._base._rows import output
from nexttan._geometry._mesh_arrays import AnyMesh, as_mesh, core_mesh, with_fields
from nexttan._geometry._mesh_arrays import MeshArrays as Mesh
from nexttan._geometry._mesh_checks import integers

Domain = Literal["vertex", "face", "corner"]
Weights = Literal["angle", "area", "uniform"]

# Lets an edge of exactly the crease angle be soft whichever way its normals were rounded.
_CREASE_SLACK = 5e-7


def normals(
    positions: ArrayLike | Mesh,
    indices: ArrayLike | None = None,
    *,
    face_sizes: ArrayLike | None = None,
    per: Domain = "vertex",
    weights: Weights = "angle",
    crease_angle: float = 180,
    smoothing_groups: ArrayLike | None = None,
    weld: bool = True,
    out: Floats | None = None,
) -> Floats:
    """Unit normals of a mesh, on the side from which its faces run anticlockwise.

    Parameters
    ----------
    positions : (vertices, 3) array_like, or Mesh
        A `Mesh` stands for all the arrays. Normals that it has are ignored.
    indices : array_like of int, optional
        (faces, n); or flat with `face_sizes`; or flat triangles. Without it each row of
        `positions` is one corner, in order.
    face_sizes : (faces,) array_like of int, optional
        The number of corners in each face, for flat `indices`.
    per : {"vertex", "face", "corner"}
        What the result has one row for. Hard edges need ``"corner"``.
    weights : {"angle", "area", "uniform"}
        How much each face counts at a vertex.
    crease_angle : float
        An edge is hard if its faces' normals differ by more than this many degrees.
    smoothing_groups : (faces,) array_like of int, optional
        An edge is hard between different groups, and all around a face of group 0, as in OBJ.
    weld : bool
        Whether vertices at one position count as one, so that UV seams do not show.
    out : float32 ndarray, optional
        Where to write the result.

    Returns
    -------
    (vertices, 3), (faces, 3) or (corners, 3) float32
        Where faces cancel, as on a two-sided sheet, each keeps its own normal. Where no face with
        any area gives a direction, it is +Z.

    Raises
    ------
    InputError
        If an array has the wrong shape, an index is out of range, a position is not finite, or
        hard edges are asked for without ``per="corner"``.

    Examples
    --------
    >>> roof = [[0, 0, 0], [0, 1, 0], [-1, 0, -1], [1, 0, -1]], [[0, 1, 2], [1, 0, 3]]
    >>> nt.normals(*roof)[0].tolist()
    [0.0, 0.0, 1.0]
    >>> nt.normals(*roof, per="corner", crease_angle=30)[0].round(3)
    array([-0.707,  0.   ,  0.707], dtype=float32)
    """
    domain = choice("per", per, get_args(Domain))
    weighting = choice("weights", weights, get_args(Weights))
    crease_angle = number("crease_angle", crease_angle, minimum=0, maximum=180)
    if per != "corner" and (crease_angle < 180 or smoothing_groups is not None):
        raise InputError(
            f'per is {per!r}, but a hard edge gives a vertex several normals; pass per="corner"'
        )
    mesh = as_mesh(positions, indices=indices, face_sizes=face_sizes)
    groups = None if smoothing_groups is None else _groups(smoothing_groups, mesh.face_count)
    cosine = math.cos(math.radians(crease_angle)) - _CREASE_SLACK

    rows = (mesh.vertex_count, mesh.face_count, mesh.corner_count)[domain]
    with output(out, (rows, 3), np.float32, (mesh.positions, mesh.indices, groups)) as result:
        _core.normals(core_mesh(mesh), None, domain, weighting, weld, cosine, groups, result)
    return result if out is None else out


def with_normals(mesh: AnyMesh, parts: Indices | None = None) -> AnyMesh:
    """The mesh itself, or if it has no normals a copy with smooth ones. `Batch` has `parts`."""
    if mesh.normals is not None:
        return mesh
    mesh = as_mesh(mesh)
    smooth = np.empty((mesh.vertex_count, 3), np.float32)
    per_vertex, by_angle = get_args(Domain).index("vertex"), get_args(Weights).index("angle")
    _core.normals(core_mesh(mesh), parts, per_vertex, by_angle, True, -2.0, None, smooth)
    return with_fields(mesh, normals=smooth)


def with_unit_normals(mesh: AnyMesh) -> AnyMesh:
    """The mesh with the normals, per corner, that repaired tangents are made for."""
    mended = np.empty((mesh.corner_count, 3), np.float32)
    _core.mended_normals(core_mesh(with_normals(as_mesh(mesh))), mended)
    return dataclasses.replace(mesh, normals=mended, normal_indices="corner")  # type: ignore[arg-type]


def with_mended_normals(mesh: AnyMesh) -> AnyMesh:
    """`with_unit_normals` for a freshly checked mesh with normals, which most often stays as is."""
    return mesh if _core.has_unit_normals(core_mesh(mesh)) else with_unit_normals(mesh)


def _groups(value: ArrayLike, face_count: int) -> Indices:
    groups = integers("smoothing_groups", value)
    if groups.shape != (face_count,):
        raise InputError(
            f"smoothing_groups has shape {groups.shape}, but needs one group for each of the "
            f"{face_count} faces"
        )
    ranks = np.unique(groups, return_inverse=True)[1] + 1  # any integers fit, this way
    return np.where(groups == 0, 0, ranks).astype(np.uint32)
