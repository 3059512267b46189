"""Texture coordinates for points, directly or in two stages."""

from __future__ import annotations

import math
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nexttan import _core
from nexttan._base._checks import Floats, Mask, choice, finite, packed, vectors
from nexttan._base._errors import InputError
from nexttan._base._rows import broadcast_rows, map_rows
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._mesh_arrays import UVOrigin
from nexttan.mapping._optics import reflect
from nexttan.mapping._placement import Axis, Placement, measure, one_vector, place

DirectSurface = Literal["plane", "cylinder", "sphere"]
Surface = Literal["plane", "cylinder", "sphere", "box"]
Ray = Literal["reflection", "normal", "centroid", "surface"]


class Landings(NamedTuple):
    """Where the rays of `two_stage` land."""

    #: (..., 2) in 0..1, and (0, 0) for a miss.
    uvs: Floats
    #: (...) True where the ray does not reach the surface.
    missed: Mask
    #: (...) On a box, 0 to 5: the sides towards and away from the meridian, east and the axis.
    sides: NDArray[np.uint8]


Hits = Landings  # its name in pickles of format version 1


def project(
    points: ArrayLike,
    *,
    onto: DirectSurface,
    axis: Axis = "y",
    meridian: Axis | None = None,
    center: ArrayLike | None = None,
    size: ArrayLike | None = None,
    uv_origin: UVOrigin = "bottom-left",
    out: Floats | None = None,
) -> Floats:
    """Planar, cylindrical or spherical UVs for points. For faces, use `project_mesh`.

    Parameters
    ----------
    points : (..., 3) array_like
        The points that get UVs.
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
        holds the points. Points beyond it get UVs beyond 0..1.
    uv_origin : {"bottom-left", "top-left"}
        The corner of the image where u and v are 0.
    out : (..., 2) float32 array, optional
        Where to write the result.

    Raises
    ------
    InputError
        If a point is not finite, `axis` is zero or parallel to `meridian`, or `size` is not
        positive.

    Examples
    --------
    >>> nt.mapping.project([[0, 0, 5], [4, 2, 6], [1, 1, 7]], onto="plane", axis="z").tolist()
    [[0.0, 0.0], [1.0, 1.0], [0.25, 0.5]]
    >>> nt.mapping.project([0, 1, -1], onto="sphere", center=(0, 0, 0)).tolist()
    [0.25, 0.75]
    """
    choice("onto", onto, get_args(DirectSurface))
    points = _points(points)
    if onto == "sphere" and size is None:
        size = 1  # it changes no angle, so it is not worth measuring
    placement = place(points, onto, axis, meridian, center, size)
    return project_placed(points, onto, placement, uv_origin, out)


def project_placed(
    points: Floats, onto: str, placement: Placement, uv_origin: str, out: Floats | None = None
) -> Floats:
    """`project` for checked points and a surface that is already in place."""
    options = None, None, *_options(placement, onto, uv_origin), None, None
    return map_rows(_core.project_points, {"points": points}, *options, width=2, out=out)


def two_stage(
    points: ArrayLike,
    *,
    onto: Surface,
    along: Ray,
    normals: ArrayLike | None = None,
    view: ArrayLike | None = None,
    centroid: ArrayLike | None = None,
    axis: Axis = "y",
    meridian: Axis | None = None,
    center: ArrayLike | None = None,
    size: ArrayLike | None = None,
    uv_origin: UVOrigin = "bottom-left",
) -> Landings:
    """Send a ray from each point to a surface around them, and give that surface's UVs there.

    Parameters
    ----------
    points : (..., 3) array_like
        The points that get UVs.
    onto : {"plane", "cylinder", "sphere", "box"}
        The plane is the box's top, and the cylinder has open ends. A ray lands where it leaves
        the surface. Each side of the box carries the whole texture.
    along : {"reflection", "normal", "centroid", "surface"}
        The view ray mirrored by `normals`; `normals` themselves; the line from `centroid` through
        the point; or the surface's own normal.
    normals, view : (..., 3) array_like, optional
        `view` runs from the eye to the point. They are read only by the rays that need them.
    centroid : (3,) array_like, optional
        By default, the mean of the points.
    axis : {"x", "y", "z", "-x", "-y", "-z"} or a vector
        Where the plane faces, or where the top of the cylinder or sphere points.
    meridian : the name of an axis, or a vector, optional
        Where u grows on the plane, or where it is 0 on a cylinder or sphere. By default it is +x,
        or -z if `axis` is x. East is ``cross(axis, meridian)``.
    center : (3,) array_like, optional
        The surface's centre. By default it is the middle of the points' bounding box.
    size : float or (3,) array_like, optional
        The box that the surface fills, along the meridian, east and the axis. By default it just
        holds the points. A cylinder or sphere takes the largest size across it as its diameter.
    uv_origin : {"bottom-left", "top-left"}
        The corner of the image where u and v are 0.

    Raises
    ------
    InputError
        If `along` needs an array that was not given, a vector is not finite, `axis` is zero or
        parallel to `meridian`, or `size` is not positive.

    Examples
    --------
    >>> hits = nt.mapping.two_stage(
    ...     [0, 0, 0], normals=[[2, 1, 0], [1, 2, 0]], onto="cylinder", along="normal", size=2
    ... )
    >>> hits.uvs.tolist(), hits.missed.tolist()
    ([[0.0, 0.75], [0.0, 0.0]], [False, True])
    """
    choice("onto", onto, get_args(Surface))
    choice("along", along, get_args(Ray))
    points = _points(points)
    directions = _directions(along, normals, view)
    shape, rows = broadcast_rows({"points": points, "normals": directions})
    placement = place(points, onto, axis, meridian, center, size)

    source = None
    if along == "centroid" and centroid is None:
        source = measure(points, placement).sum / max(1, points.size // 3)
    elif along == "centroid" and centroid is not None:
        source = placement.local(one_vector("centroid", centroid))

    hits = Landings(
        np.empty((*shape, 2), np.float32), np.empty(shape, bool), np.empty(shape, np.uint8)
    )
    results = hits.missed.view(np.uint8), hits.sides, hits.uvs
    options = _options(placement, onto, uv_origin)
    _core.project_points(*rows, source, *options, *results, math.prod(shape))
    return hits


def _points(points: ArrayLike) -> Floats:
    if isinstance(points, Mesh):
        raise InputError("points is a Mesh; pass mesh.positions, or call project_mesh")
    return finite("points", packed(vectors("points", points)))


def _directions(along: Ray, normals: ArrayLike | None, view: ArrayLike | None) -> Floats | None:
    def needed(name: str, value: ArrayLike | None) -> Floats:
        if value is None:
            raise InputError(f"along is {along!r}, which needs {name}")
        return finite(name, vectors(name, value))

    if along == "reflection":
        return reflect(needed("view", view), needed("normals", normals))
    return needed("normals", normals) if along == "normal" else None


def _options(placement: Placement, onto: str, uv_origin: str) -> tuple[object, ...]:
    v_runs_down = choice("uv_origin", uv_origin, get_args(UVOrigin))
    return np.array(placement), get_args(Surface).index(onto), v_runs_down
