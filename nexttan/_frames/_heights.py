"""Heights from a normal map, on a plane or on a mesh."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from nexttan._base._checks import Floats, finite
from nexttan._base._errors import InputError
from nexttan._frames._engines import TargetName
from nexttan._frames._fit import fit_surface
from nexttan._frames._map_frame import MapFrame
from nexttan._frames._map_points import Footprint, is_tiled, lone_use, map_points
from nexttan._frames._surface import TangentSource
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._mesh_arrays import QuadRule
from nexttan._maps._bump import Edges, texels_per_unit, tiling_axes
from nexttan._maps._integration import integrate
from nexttan._maps._raster import pad
from nexttan._maps._texels import normal_image

#: Texels under a mesh, counted once for each face over them. Each takes about 300 bytes.
MAX_HEIGHT_POINTS = 1 << 24

_LEAST_Z = 0.01  # of a normal's length, which caps a slope at 100
_PULL, _STEPS = 3e-4, 100
_PADDING = 16


def to_height(
    normals: ArrayLike,
    mesh: Mesh | None = None,
    *,
    extent: float | tuple[float, float] | None = None,
    wrap: Edges = "repeat",
    target: TargetName = "mikktspace",
    tangents: TangentSource = "shipped",
    quads: QuadRule = "mikktspace",
) -> Floats:
    """The heights of the surface that a tangent-space map shows: the inverse of `from_height`.

    Normals do not say how high a surface lies as a whole, so the heights are centred on zero.

    Parameters
    ----------
    normals : (height, width, 3) array_like
        Decoded normals, y up.
    mesh : Mesh, optional
        The mesh that the map was baked for. Heights are then distances along its normals, in its
        own unit. They carry on across UV seams, and the islands are padded.
    extent : float or (width, height), optional
        Without a mesh, the size of the surface that the image covers, which sets the unit of the
        heights. One number is the width, with square texels. By default the unit is one texel.
    wrap : {"repeat", "edge"}, or one for u and one for v
        Without a mesh, whether the image tiles or is clamped.
    target : str
        With a mesh, the shading basis or the engine that the map is for; see `TARGETS`.
    tangents : {"shipped", "mikktspace", "average", "area"}
        With a mesh, the tangents that the map is for.
    quads : {"mikktspace", "fixed", "shortest"}
        With a mesh, how its baker cut quads.

    Returns
    -------
    (height, width) float32

    Raises
    ------
    InputError
        If a normal is not finite, or the mesh has no UVs, repeats the map, or covers more than
        4096 x 4096 of its texels.

    Examples
    --------
    >>> v, u = np.mgrid[0 : 2 * np.pi : 64j, 0 : 2 * np.pi : 64j]
    >>> hills = np.sin(u) * np.sin(v)
    >>> np.allclose(nt.to_height(nt.from_height(hills, depth=3)), 3 * hills, atol=1e-3)
    True
    """
    image = finite("normals", normal_image("normals", normals))
    frame, tiles = MapFrame(target, tangents=tangents, quads=quads), tiling_axes(wrap)
    if mesh is None:
        return _on_plane(image, texels_per_unit(extent, image.shape), tiles)
    if extent is not None:
        raise InputError("extent is given, but a mesh has a size of its own; leave one of them out")
    return _on_mesh(image, mesh, frame)


def _on_plane(image: Floats, density: tuple[float, float], tiles: tuple[bool, bool]) -> Floats:
    x, y, z = (image[..., k] for k in range(3))
    z = np.maximum(z, np.maximum(_LEAST_Z * np.maximum(np.abs(x), np.abs(y)), 1e-30))
    with np.errstate(all="ignore"):
        right, down = x / z / np.float32(-density[0]), y / z / np.float32(density[1])
        heights = integrate(right, down, tiles)
    return finite("the heights for this extent", heights)


def _on_mesh(image: Floats, mesh: Mesh, frame: MapFrame) -> Floats:
    use, (height, width, _) = lone_use(mesh), image.shape
    footprint, frame = Footprint(use, frame.quads), frame.as_drawn(use.geometry)
    if is_tiled([footprint]):
        raise InputError("the map repeats across the mesh, so give the map without it")
    if (count := int(footprint.area * width * height)) > MAX_HEIGHT_POINTS:
        raise InputError(
            f"the mesh covers {count:,} texels, but the limit is {MAX_HEIGHT_POINTS:,}; "
            "resize the map"
        )
    if (points := map_points([footprint], frame, (width, height))) is None:
        raise InputError("the mesh's UVs cover no texel of the map")
    places = points.places(frame)
    world = places.shade(image.reshape(-1, 3)[points.cells])
    positions, rays = places.positions(), places.rays()
    fit = fit_surface(positions, rays, world, points.pairs, pull=_PULL, steps=_STEPS)
    found = fit.heights * points.origins[0, 3]
    layers = np.bincount(points.cells, minlength=width * height)
    means = np.bincount(points.cells, found, width * height) / np.maximum(layers, 1)
    heights = means.astype(np.float32).reshape(height, width)
    pad(heights, layers.reshape(height, width) > 0, _PADDING)
    return heights
