"""`nexttan.bake`."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from nexttan._baking._canvas import TriangleGroup
from nexttan._baking._high import HighSurface
from nexttan._baking._low import CagedSurface, LowSurface, cage_points, with_usable_tangents
from nexttan._baking._pair import BakePair
from nexttan._baking._parts import HighPart
from nexttan._baking._render import Baker
from nexttan._baking._result import Bake
from nexttan._baking._settings import DEFAULT_RAYS, BakeSettings, MapName
from nexttan._baking._warnings import (
    about_colors,
    about_cut,
    about_layout,
    about_reach,
    about_skew,
    about_texels,
)
from nexttan._baking.passes._pass import BakeScene
from nexttan._base._checks import Doubles
from nexttan._base._errors import InputError
from nexttan._base._notes import texts
from nexttan._base._progress import Progress
from nexttan._frames._engines import TargetName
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
    high: Mesh | Sequence[Mesh],
    size: int | tuple[int, int],
    *,
    space: MapSpace = "tangent",
    target: TargetName = "blender",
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
    maps: Sequence[MapName] = ("normal",),
    two_sided: bool = False,
    deskew: bool = False,
    deskew_mask: ArrayLike | None = None,
    rays: int = DEFAULT_RAYS,
    ao_distance: float | None = None,
    curvature_radius: float | None = None,
) -> Bake:
    """The detail of `high`, as maps on the UVs of `low`. Needs the ``rays`` extra.

    Parameters
    ----------
    low : Mesh
        The coarse mesh that gets the map. It needs UVs.
    high : Mesh, or a sequence of them
        In the space of `low`. A mesh without normals is smooth.
    size : int or (width, height)
        The map's size in texels. One number is a square.
    space : {"tangent", "object"}
        Whether the normals are relative to the tangent frame, or to the mesh's axes.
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
    progress : callable, optional
        Called with (done, total).
    axes : str
        What red, green and blue hold in object space, such as ``"x,-z,y"``.
    quads : {"mikktspace", "fixed", "shortest"}
        How the quads of `low` are cut; see `triangulate`.
    tangents : {"shipped", "mikktspace", "average", "area"}
        "shipped" uses the tangents of `low` if it has any, and else MikkTSpace's.
    maps : sequence of str
        Any of "normal", "ao", "bent", "thickness", "curvature", "position", "object", "height",
        "id" and "color", which is the vertex colours. For textures and materials, see
        `nexttan.assets.bake_asset`.
    two_sided : bool
        Whether rays take either side of a face, for a `high` whose winding is arbitrary.
    deskew : bool
        Whether rays follow each face's own normal, and lean only near creases.
    deskew_mask : (height, width) array_like, optional
        On the UVs of `low`: 1 where rays follow the face's own normal, and 0 where they lean.
    rays : int
        For each texel of "ao", "bent" and "thickness".
    ao_distance : float, optional
        How far away a surface can hide the sky. By default there is no limit.
    curvature_radius : float, optional
        How far curvature is averaged. The default is 1/200 of the model's diagonal.

    Returns
    -------
    Bake
        `.maps` has each map by its name, and `.error` says how close the normal map is. Read its
        `.warnings`: they tell of overlapping UVs, cut quads and rays that missed.

    Raises
    ------
    InputError
        If an argument is wrong, or `low` has no UVs.
    ImportError
        If embreex is not installed.

    Examples
    --------
    >>> square = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
    >>> low = nt.Mesh(square, [0, 1, 2, 0, 2, 3], uvs=square[:, :2])
    >>> ramp = nt.Mesh(square + square[:, :1] * [0, 0, 0.75], [[0, 1, 2, 3]])
    >>> result = nt.bake(low, ramp, (2, 1), target="unreal")
    >>> result.normals[0, 0].round(3), result.height.round(4)
    (array([-0.6,  0. ,  0.8], dtype=float32), array([[0.1875, 0.5625]], dtype=float32))
    >>> result.save("ramp.png")  # green down, as Unreal expects
    >>> nt.bake(low, ramp, (2, 1), maps=("ao", "curvature")).maps["ao"].tolist()
    [[1.0, 1.0]]
    """
    settings = BakeSettings(
        size=size,
        maps=maps,
        space=space,
        target=target,
        axes=axes,
        quads=quads,
        tangents=tangents,
        front=front,
        back=back,
        has_cage=cage is not None,
        two_sided=two_sided,
        deskew=deskew,
        deskew_mask=deskew_mask,
        samples=samples,
        padding=padding,
        rays=rays,
        ao_distance=ao_distance,
        curvature_radius=curvature_radius,
    )
    if {"material", "emission"} & set(settings.names):
        raise InputError("maps asks for a material, but a Mesh has none; use nt.assets.bake_asset")
    tile = checked_tile(tile)
    low, highs = _checked("low", low), _checked_highs(high)
    cage = None if cage is None else _checked("cage", cage)
    if low.uvs is None:
        raise InputError("low has no UVs, so a map has no place on it; unwrap it first")
    centre = far_centre(low.positions, _FAR)
    origin = np.zeros(3) if centre is None else centre
    low, cage = _about(origin, low), cage and _about(origin, cage)

    points = None if cage is None else cage_points(cage, low)
    caged = CagedSurface.of(settings.frame.mesh_surface(with_usable_tangents(low)), points)
    parts = [HighPart(_about(origin, mesh), str(place)) for place, mesh in enumerate(highs)]
    pair = BakePair(LowSurface([caged]), HighSurface(parts, two_sided=two_sided), settings)
    baker = Baker(BakeScene([pair], settings, origin), settings.names)
    result = baker.render([TriangleGroup(pair, pair.low.triangles[0])], tile, progress).bake
    notes = (
        *about_texels(result),
        *about_reach([pair]),
        *about_layout(caged.surface.uvs, low.uv_origin, tile),
        *about_cut([low], quads),
        *about_skew([pair]),
        *about_colors(parts, settings.names),
    )
    return dataclasses.replace(result, warnings=texts(notes))


def _about(origin: Doubles, mesh: Mesh) -> Mesh:
    if not origin.any():
        return mesh
    return dataclasses.replace(mesh, positions=(mesh.positions - origin).astype(np.float32))


def _checked_highs(high: Mesh | Sequence[Mesh]) -> list[Mesh]:
    if not isinstance(high, list | tuple):
        return [_checked("high", high)]  # type: ignore[arg-type]
    if not high:
        raise InputError("high is empty, but must have at least one mesh")
    return [_checked(f"high[{place}]", mesh) for place, mesh in enumerate(high)]


def _checked(name: str, mesh: Mesh) -> Mesh:
    mesh = checked_mesh(mesh, name)
    if not mesh.face_count:
        raise InputError(f"{name} has no faces")
    return mesh
