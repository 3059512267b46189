"""Blinn's bump mapping, for any surface and for meshes."""

from __future__ import annotations

import dataclasses

import numpy as np
from numpy.typing import ArrayLike

from nexttan import _core
from nexttan._base._checks import Floats, vectors
from nexttan._base._errors import InputError
from nexttan._base._rows import map_rows
from nexttan._geometry._mesh import Mesh, checked_mesh
from nexttan._geometry._mesh_arrays import core_mesh
from nexttan._maps._bump import Edges, height_slopes
from nexttan.texture import sample


def bump(
    normals: ArrayLike,
    dp_du: ArrayLike,
    dp_dv: ArrayLike,
    slopes: ArrayLike,
    *,
    out: Floats | None = None,
) -> Floats:
    """Normals tilted as if the surface P(u, v) were raised along them by a height F(u, v).

    Parameters
    ----------
    normals : (..., 3) array_like
        Of any length, and on either side of the surface.
    dp_du, dp_dv : (..., 3) array_like
        The surface's partial derivatives, at their true lengths. Where they span no area, as on
        a sphere's poles, the normal is not tilted.
    slopes : (..., 2) array_like
        dF/du and dF/dv. For a height image, sample `height_slopes` at the UVs.
    out : (..., 3) float32 array, optional
        Where to write the result.

    Raises
    ------
    InputError
        If an array's last axis has the wrong length, or the shapes do not broadcast.

    Examples
    --------
    A rise of 3 across a plane that is 4 wide:

    >>> np.allclose(nt.mapping.bump([0, 0, 1], [4, 0, 0], [0, 1, 0], [3, 0]), [-0.6, 0, 0.8])
    True
    """
    inputs = {
        "normals": vectors("normals", normals),
        "dp_du": vectors("dp_du", dp_du),
        "dp_dv": vectors("dp_dv", dp_dv),
        "slopes": vectors("slopes", slopes, 2),
    }
    return map_rows(_core.bump, inputs, out=out)


def bump_mesh(
    mesh: Mesh, heights: ArrayLike, *, depth: float = 1.0, wrap: Edges = "repeat"
) -> Mesh:
    """`mesh` with its normals tilted by a height image. No vertex moves.

    Corners that had the same position and normal still do, so UV seams stay smooth and hard edges
    stay hard. Tangents are dropped, since they were perpendicular to the old normals.

    Parameters
    ----------
    mesh : Mesh
        It needs UVs and normals, and enough vertices to show the image's detail.
    heights : (height, width) array_like
        uint8 and uint16 run from 0 to 1. Other types are taken as they are.
    depth : float
        How high a value of 1 stands, in the unit of the positions.
    wrap : {"repeat", "edge"}, or one for each of u and v
        Whether the image tiles or is clamped at its edges.

    Raises
    ------
    InputError
        If the mesh has no UVs or no normals, or `heights` is not a finite grey image.

    Examples
    --------
    >>> floor = nt.mapping.parametric_mesh(lambda u, v: (4 * u, v, 0), 4, 4)
    >>> ramp = nt.mapping.bump_mesh(floor, [[0.25, 0.75]], depth=3, wrap="edge")
    >>> np.allclose(ramp.normals, [-0.6, 0, 0.8])
    True
    """
    mesh = checked_mesh(mesh)
    if mesh.uvs is None:
        raise InputError("the mesh has no uvs; project_mesh can make some")
    if mesh.normals is None:
        raise InputError("the mesh has no normals; nexttan.normals can make some")
    image = height_slopes(heights, depth=depth, wrap=wrap)
    slopes = sample(image, mesh.uvs, wrap=wrap, uv_origin=mesh.uv_origin)
    tilted = np.empty((mesh.corner_count, 3), np.float32)
    _core.bump_mesh(core_mesh(mesh), slopes, tilted)
    if mesh.normal_indices is not None:
        corners = np.arange(mesh.corner_count, dtype=np.uint32)
        return dataclasses.replace(mesh, normals=tilted, normal_indices=corners, tangents=None)
    normals = mesh.normals.copy()
    normals[mesh.indices] = tilted  # a vertex's corners all agree
    return dataclasses.replace(mesh, normals=normals, tangents=None)
