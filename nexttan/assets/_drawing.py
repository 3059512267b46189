"""What `check` and `preview` both ask of a use: its images, and how its tangents were made."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from nexttan._base._checks import Floats
from nexttan._frames._map_frame import MapFrame
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._objects import Geometry, joined_geometries
from nexttan._maps._raster import FIRST_TILE, TILES_ACROSS
from nexttan.assets._tiles import tiled
from nexttan.io._scene import Texture, Use

_CORNERS_COMPARED = 1 << 18


def by_image(
    geometry: Geometry, texture: Texture, tile: int | None
) -> list[tuple[Geometry, Texture]]:
    """The faces under each image of `texture`, on its UV set, and a texture of just that image."""
    found = []
    for number, use, image in tiled(Use("", geometry), texture, tile):
        faces = use.geometry.on_uvs(texture.uv_set)
        if number:
            up, across = divmod(number - FIRST_TILE, TILES_ACROSS)
            shift = np.eye(3)
            shift[:2, 2] = -across, -up if faces.mesh.uv_origin == "bottom-left" else up
            placing = shift if image.uv_transform is None else shift @ image.uv_transform
            image = replace(image, uv_transform=placing, wrap=("edge", "edge"))
        found.append((faces, image))
    return found


def joined_by_node(uses: Iterable[Use]) -> dict[Geometry, Geometry]:
    """Each glTF primitive as a piece of its node, which is how Blender and some engines see it."""
    nodes: dict[object, dict[Geometry, None]] = {}
    for use in uses:
        if use.owner is None and use.mesh.uvs is not None and use.mesh.face_count:
            nodes.setdefault((use.name, use.matrix.tobytes()), {})[use.geometry] = None
    distinct = dict.fromkeys(tuple(members) for members in nodes.values())
    return {
        member: joined
        for members in distinct
        for member, joined in zip(members, joined_geometries(members), strict=True)
    }


def nearest_triangles(frame: MapFrame, alone: Geometry, joined: Geometry) -> Mesh:
    """`frame.triangles` of the `nearest_geometry`."""
    is_shipped = frame.tangents == "shipped"
    return frame.triangles(alone if is_shipped else nearest_geometry(frame, alone, joined))


def nearest_geometry(frame: MapFrame, alone: Geometry, joined: Geometry) -> Geometry:
    """Whichever gives computed tangents that are nearer to the shipped ones."""
    if alone.mesh.tangents is None or joined is alone:
        return alone
    shipped = replace(frame, tangents="shipped").triangles(alone)
    computing = replace(frame, tangents="mikktspace") if frame.tangents == "shipped" else frame
    return min((alone, joined), key=lambda each: _distance(shipped, computing.triangles(each)))


def sampled_tangents(mesh: Mesh) -> Floats:
    """Those of enough corners to tell two sets apart."""
    assert mesh.tangents is not None
    return mesh.tangents[:: mesh.corner_count // _CORNERS_COMPARED + 1]


def _distance(a: Mesh, b: Mesh) -> float:
    gaps = np.abs(sampled_tangents(a) - sampled_tangents(b))
    return float(np.nansum(gaps.clip(max=2), dtype=np.float64))
