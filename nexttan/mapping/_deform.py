"""Bends a mesh through a function of position."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

from nexttan._base._checks import Doubles
from nexttan._base._vectors import perpendicular, unit
from nexttan._geometry._mesh import Mesh, checked_mesh
from nexttan.mapping._functions import STEP, evaluate


def deform(mesh: Mesh, function: Callable[[Doubles], Any]) -> Mesh:
    """`mesh` with every point moved by `function`. UVs stay, and normals follow the surface.

    Parameters
    ----------
    mesh : Mesh
        The mesh to bend. It need not have UVs or normals.
    function : callable
        Takes (n, 3) float64 points and gives their new places, as (n, 3) or a tuple (x, y, z).
        It is also called just beside the vertices, to see how the surface turns.

    Returns
    -------
    Mesh
        The same faces, without tangents. Hard edges stay hard and closed seams stay closed.
        Normals keep to the winding, so a function that mirrors turns the mesh inside out.

    Raises
    ------
    InputError
        If `function` does not give one finite point for each that it is given.

    Examples
    --------
    >>> flat = nt.mapping.parametric_mesh(lambda u, v: (u, v, 0), 1, 1)
    >>> ramp = nt.mapping.deform(flat, lambda p: (p[:, 0], p[:, 1], 0.75 * p[:, 0]))
    >>> np.allclose(ramp.normals, [-0.6, 0, 0.8])
    True
    """
    mesh = checked_mesh(mesh)
    points = mesh.positions.astype(np.float64)
    moved = dataclasses.replace(mesh, positions=evaluate(function, points), tangents=None)  # type: ignore[arg-type]
    if mesh.normals is None or not len(points):
        return moved

    step = STEP * (np.ptp(points, axis=0).max() or 1)
    normals, indices = mesh.normals, None
    if mesh.normal_indices is not None:  # one normal may serve places that now turn apart
        points, normals = points[mesh.indices], mesh.per_corner("normals")
        indices = np.arange(mesh.corner_count, dtype=np.uint32)
    turned = _follow(function, points, unit(normals.astype(np.float64)), step)
    return dataclasses.replace(moved, normals=turned, normal_indices=indices)  # type: ignore[arg-type]


def _follow(
    function: Callable[[Doubles], Any], points: Doubles, normals: Doubles, step: float
) -> Doubles:
    """The normal of the plane that two perpendicular tangents are carried to."""
    across = unit(perpendicular(normals))
    carried = []
    for tangent in (across, np.cross(normals, across)):
        probes = np.concatenate([points + step * tangent, points - step * tangent])
        ahead, behind = np.split(evaluate(function, probes), 2)
        carried.append(ahead - behind)
    return unit(np.cross(carried[0], carried[1]), normals)
