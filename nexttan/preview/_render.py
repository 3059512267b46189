"""The views of one mesh."""

from __future__ import annotations

from dataclasses import replace

from numpy.typing import ArrayLike

from nexttan._base._checks import number
from nexttan._base._errors import InputError
from nexttan._base._progress import Progress
from nexttan._frames._engines import TargetName
from nexttan._frames._map_frame import MapFrame
from nexttan._frames._surface import TangentSource, index_surface
from nexttan._geometry._mesh import Mesh, checked_mesh
from nexttan._geometry._mesh_arrays import with_uvs
from nexttan._geometry._transform import Transform
from nexttan._maps._texel_array import Wraps
from nexttan.preview._camera import Camera
from nexttan.preview._draw import draw
from nexttan.preview._stage import (
    LIGHT,
    ROUGHNESS,
    SIZE,
    Drawable,
    as_normal_map,
    caption,
    set_stage,
)
from nexttan.preview._views import Views


def render(
    mesh: Mesh,
    normal_map: ArrayLike | None = None,
    *,
    target: TargetName = "blender",
    tangents: TangentSource = "shipped",
    strength: float = 1.0,
    wrap: Wraps = "repeat",
    mips: bool = True,
    detail: ArrayLike | None = None,
    detail_tile: float | tuple[float, float] = 1,
    detail_strength: float = 1.0,
    transform: Transform | ArrayLike | None = None,
    camera: Camera | None = None,
    light: ArrayLike = LIGHT,
    roughness: float = ROUGHNESS,
    size: int | tuple[int, int] = SIZE,
    progress: Progress | None = None,
) -> Views:
    """The mesh as `target` would shade it, with one ray through the middle of each pixel.

    For a file, with its parts and materials, see `nt.assets.preview_asset`.

    Parameters
    ----------
    mesh : Mesh
        The mesh to draw.
    normal_map, detail : (height, width, 3), optional
        Decoded normals, y up. The detail is blended in by `nt.rnm`.
    target : str
        A shading basis or an engine; see `nt.TARGETS`.
    tangents : {"shipped", "mikktspace", "average", "area"}
        "shipped" is the mesh's own, or MikkTSpace's where it has none.
    strength, detail_strength : float
        Scale the slopes, as glTF's ``normalTexture.scale`` does.
    wrap : str
        How `normal_map` goes on past its borders: "repeat", "mirror" or "edge".
    mips : bool
        Whether maps are read trilinearly, as engines do, or always at their full size.
    detail_tile : float or (float, float)
        How often the detail repeats, along u and along v.
    transform : Transform or matrix, optional
        Places the mesh as a node would in `target`: its tangents are found first, and then moved.
    camera : Camera, optional
        Where the mesh is seen from.
    light : (azimuth, elevation)
        Degrees to the right of the camera, and above it.
    roughness : float
        Of the lit view, from 0.02 to 1.
    size : int or (width, height)
        Of each view, in pixels.
    progress : callable, optional
        Called with how much is done, and the total.

    Raises
    ------
    InputError
        If an argument is out of range, or the mesh has no faces, or has a map but no UVs.

    Examples
    --------
    >>> card = nt.mapping.parametric_mesh(lambda u, v: (u, v, 0), 1, 1)
    >>> views = nt.preview.render(card, [[(0, 0.6, 0.8)]], size=64)
    >>> views.shading[32, 32].astype(float).round(3).tolist(), round(views.angle[32, 32])
    ([0.0, 0.6, 0.8], 37)
    """
    stage = set_stage(
        size=size,
        camera=camera,
        light=light,
        roughness=roughness,
        transform=transform,
        detail=detail,
        detail_tile=detail_tile,
        detail_strength=detail_strength,
        mips=mips,
    )
    strength = number("strength", strength)
    drawn = with_uvs(checked_mesh(mesh))  # without UVs, it still has normals to show
    surface = index_surface(drawn, target, matrix=stage.matrix, tangents=tangents)
    surface = MapFrame(target).applied_to(surface)
    if mesh.uvs is None and (normal_map is not None or detail is not None):
        raise InputError("the mesh has no UVs for a map; nt.mapping.project_mesh makes some")
    image = None if normal_map is None else as_normal_map("normal_map", normal_map, wrap, mips)
    subject = Drawable(surface, mesh.uvs is not None, lambda: image, strength)
    about_map = "no map" if image is None else f"map at strength {strength:g}"
    views = draw([subject], stage, progress).views
    return replace(views, caption=caption(stage, target, tangents, about_map))
