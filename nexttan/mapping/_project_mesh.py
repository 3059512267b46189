"""Projected UVs for a mesh, with its seam and poles made right."""

from __future__ import annotations

import dataclasses
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike

from nexttan import _core
from nexttan._base._checks import Floats, Mask, choice
from nexttan._geometry._mesh import Mesh, checked_mesh
from nexttan._geometry._mesh_arrays import core_mesh
from nexttan._geometry._welding import distinct_points
from nexttan.mapping._piercing import fan_pierced_faces
from nexttan.mapping._placement import Axis, Placement, measure, place
from nexttan.mapping._projections import DirectSurface, project_placed


def project_mesh(
    mesh: Mesh,
    *,
    onto: DirectSurface,
    axis: Axis = "y",
    meridian: Axis | None = None,
    center: ArrayLike | None = None,
    size: ArrayLike | None = None,
) -> Mesh:
    """`mesh` with planar, cylindrical or spherical UVs, ready for `nexttan.tangents`.

    Parameters
    ----------
    mesh : Mesh
        Its `uv_origin` says which way v runs.
    onto : {"plane", "cylinder", "sphere"}
        The surface that carries the texture.
    axis : {"x", "y", "z", "-x", "-y", "-z"} or a vector
        Where the plane faces, or where the top of the cylinder or sphere points.
    meridian : the name of an axis, or a vector, optional
        Where u grows on the plane, or where it is 0 on a cylinder or sphere. By default it is +x,
        or -z if `axis` is x. East is ``cross(axis, meridian)``.
    center : (3,) array_like, optional
        The surface's centre. By default it is the middle of the points' bounding box.
    size : float or (3,) array_like, optional
        The box that the surface fills, along the meridian, east and the axis. By default it just
        holds the points.

    Returns
    -------
    Mesh
        Without its old UVs and tangents. On a cylinder or sphere, a face that crosses the seam
        carries on past u = 0 or 1, so the texture must repeat in u. A vertex on the axis gets a
        u in each face, between those of its neighbours. A face that the axis pierces is replaced,
        in place, by a fan of triangles around a new vertex. All else keeps its number.

    Raises
    ------
    InputError
        If `axis` is zero or parallel to `meridian`, or `size` is not positive.

    Examples
    --------
    >>> wall = nt.Mesh([[1, 0, 1], [1, 0, -1], [1, 1, -1], [1, 1, 1]], [[0, 1, 2, 3]])
    >>> wrapped = nt.mapping.project_mesh(wall, onto="cylinder", center=(0, 0.5, 0))
    >>> wrapped.per_corner("uvs").tolist()
    [[-0.125, 0.0], [0.125, 0.0], [0.125, 1.0], [-0.125, 1.0]]
    """
    choice("onto", onto, get_args(DirectSurface))
    mesh = dataclasses.replace(checked_mesh(mesh), uvs=None, uv_indices=None, tangents=None)
    placement = place(mesh.positions, onto, axis, meridian, center, size)
    uvs = project_placed(mesh.positions, onto, placement, mesh.uv_origin)
    if onto == "plane":
        return dataclasses.replace(mesh, uvs=uvs)

    axis_radius = _axis_radius(mesh, placement)
    corner_u, pierced = _mend_seams(mesh, uvs, placement, axis_radius)
    if pierced.any():
        mesh = fan_pierced_faces(mesh, np.flatnonzero(pierced), placement, axis_radius)
        uvs = project_placed(mesh.positions, onto, placement, mesh.uv_origin)
        corner_u, _ = _mend_seams(mesh, uvs, placement, axis_radius)
    return _with_corner_u(mesh, uvs, corner_u)


def _axis_radius(mesh: Mesh, placement: Placement) -> float:
    """How far rounding to float32 can have moved a vertex off the axis."""
    return float(
        2.0**-22 * (measure(mesh.positions, placement).reach[1] + abs(placement.center).max())
    )


def _mend_seams(
    mesh: Mesh, uvs: Floats, placement: Placement, axis_radius: float
) -> tuple[Floats, Mask]:
    corner_u, pierced = np.empty(mesh.corner_count, np.float32), np.empty(mesh.face_count, np.uint8)
    projected = core_mesh(dataclasses.replace(mesh, uvs=uvs))
    _core.mend_seams(projected, np.array(placement), axis_radius, corner_u, pierced)
    return corner_u, pierced.view(bool)


def _with_corner_u(mesh: Mesh, uvs: Floats, corner_u: Floats) -> Mesh:
    """Corners keep their vertex's UV where they can, and share one new row for each that moved."""
    moved = np.flatnonzero(corner_u != uvs[:, 0].take(mesh.indices))
    added = np.stack([corner_u[moved], uvs[mesh.indices[moved], 1]], axis=1)
    distinct, rows = distinct_points(added)
    indices = mesh.indices.copy()
    indices[moved] = len(uvs) + rows
    return dataclasses.replace(mesh, uvs=np.concatenate([uvs, added[distinct]]), uv_indices=indices)
