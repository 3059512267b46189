"""`nexttan.bake`."""

import dataclasses

import numpy as np

from nexttan._baking._high import HighSurface
from nexttan._baking._low import CagedSurface, LowSurface, cage_points, with_usable_tangents
from nexttan._baking._pair import BakePair
from nexttan._baking._render import TriangleGroup, render
from nexttan._baking._result import Bake
from nexttan._baking._settings import BakeSettings
from nexttan._baking._warnings import about_cut, about_layout, about_reach, about_texels
from nexttan._base._checks import Doubles
from nexttan._base._errors import InputError
from nexttan._base._notes import texts
from nexttan._base._progress import Progress
from nexttan._frames._map_frame import MapFrame
from nexttan._frames._surface import TangentSource
from nexttan._geometry._mesh import Mesh, checked_mesh
from nexttan._geometry._mesh_arrays import QuadRule
from nexttan._geometry._origin import far_centre
from nexttan._maps._axes import SAME_AXES
from nexttan._maps._conventions import MapSpace
from nexttan._maps._raster import FIRST_TILE, checked_tile

#: Beyond so many times its size from the origin, a low mesh is baked about its own middle.
_FAR = 16


def bake(
    low: Mesh,
    high: Mesh,
    size: int | tuple[int, int],
    *,
    space: MapSpace = "tangent",
    target: str = "blender",
    front: float | None = None,
    back: float | None = None,
    cage: Mesh | None = None,
    samples: int = 1,
    padding: int = 16,
    tile: int = FIRST_TILE,
    progress: Progress | None = None,
    axes: str = SAME_AXES,
    quads: QuadRule = "mikktspace",
    tangents: TangentSource = "shipped",
) -> Bake:
    """The normals and heights of `high`, as a map on the UVs of `low`. Needs the ``rays`` extra.

    Parameters
    ----------
    low, high : Mesh
        In one space. One without normals is smooth.
    size : int or (width, height)
    space : {"tangent", "object"}
    target : str
        The shading basis or engine that will decode the map; see `TARGETS`.
    front, back : float, optional
        Rays run from `front` outside the low surface to `back` inside it, along its normals
        averaged over hard edges, and skip back faces. By default both are found from the meshes.
    cage : Mesh, optional
        `low` with its vertices moved outward. Rays then start on it, so `front` is not given.
    samples : int
        Along each axis of a texel.
    padding : int
        How many texels each island grows by, at every mip level. 0 leaves the background flat.
    tile : int
        The UDIM tile to bake. UVs do not wrap.
    axes : str
        What red, green and blue hold in object space, such as ``"x,-z,y"``.
    quads : {"mikktspace", "fixed", "shortest"}
        How the quads of `low` are cut; see `triangulate`.
    tangents : {"shipped", "mikktspace", "average"}
        "shipped" uses the tangents of `low` if it has any, and else MikkTSpace's.

    Returns
    -------
    Bake
        Read its `.warnings`: they tell of overlapping UVs, cut quads and rays that missed.

    Examples
    --------
    >>> square = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
    >>> low = nt.Mesh(square, [0, 1, 2, 0, 2, 3], uvs=square[:, :2])
    >>> ramp = nt.Mesh(square + square[:, :1] * [0, 0, 0.75], [[0, 1, 2, 3]])
    >>> result = nt.bake(low, ramp, (2, 1), target="unreal")
    >>> result.normals[0, 0].round(3), result.height.round(4)
    (array([-0.6,  0. ,  0.8], dtype=float32), array([[0.1875, 0.5625]], dtype=float32))
    >>> result.save("ramp.png")  # green down, as Unreal expects
    """
    frame = MapFrame(target, space, tangents, quads, axes)
    settings = BakeSettings(frame, size, front, back, cage is not None, samples, padding)
    tile = checked_tile(tile)
    low, high = _checked("low", low), _checked("high", high)
    cage = None if cage is None else _checked("cage", cage)
    if low.uvs is None:
        raise InputError("low has no UVs, so a map has no place on it; unwrap it first")
    if (origin := far_centre(low.positions, _FAR)) is not None:
        low, high, cage = _about(origin, low), _about(origin, high), cage and _about(origin, cage)

    points = None if cage is None else cage_points(cage, low)
    caged = CagedSurface.of(frame.mesh_surface(with_usable_tangents(low)), points)
    pair = BakePair(LowSurface([caged]), HighSurface(high), settings)
    result = render([TriangleGroup(pair, pair.low.triangles[0])], tile, settings, progress)
    notes = (
        *about_texels(result),
        *about_reach([pair]),
        *about_layout(caged.surface.uvs, low.uv_origin, tile),
        *about_cut([low], quads),
    )
    return dataclasses.replace(result, warnings=texts(notes))


def _about(origin: Doubles, mesh: Mesh) -> Mesh:
    return dataclasses.replace(mesh, positions=(mesh.positions - origin).astype(np.float32))


def _checked(name: str, mesh: Mesh) -> Mesh:
    mesh = checked_mesh(mesh, name)
    if not mesh.face_count:
        raise InputError(f"{name} has no faces")
    return mesh
