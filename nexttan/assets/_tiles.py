"""The faces of a use that read each tile of a UDIM set."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nexttan._geometry._mesh import Mesh
from nexttan._geometry._winding import face_ranges
from nexttan._maps._udim import tiles_of
from nexttan.io._scene import Texture, Use
from nexttan.io._textures import image_uvs


class Tiled(NamedTuple):
    """`tile` is None where UVs wrap. The texture of a tile that has no image is a missing one."""

    tile: int | None
    use: Use
    texture: Texture


def tiled(use: Use, texture: Texture, tile: int | None) -> list[Tiled]:
    """The use on each tile of `texture` that it has faces in, or only on `tile`.

    An ordinary texture is taken to be `tile` if that is given, and else gives the whole use.
    Faces that lie in no tile come under the number 0.
    """
    if tile is None and not texture.tiles:
        return [Tiled(None, use, texture)]
    mesh = use.geometry.on_uvs(texture.uv_set).mesh
    if mesh.uvs is None or not mesh.face_count:
        return [Tiled(None, use, texture)] if tile is None else []
    matrix = texture.uv_transform
    key = "tiles", texture.uv_set, None if matrix is None else matrix.tobytes()
    pieces = use.geometry.pieces(key, lambda: _face_tiles(mesh, texture))
    return [
        Tiled(number, replace(use, geometry=geometry), _image_of(texture, number))
        for number, geometry in pieces.items()
        if tile in (None, number)
    ]


def _face_tiles(mesh: Mesh, texture: Texture) -> NDArray[np.int64]:
    """The tile in which each face has its centre."""
    starts, sizes = face_ranges(mesh)
    centres = np.add.reduceat(mesh.per_corner("uvs"), starts) / sizes[:, None]
    return tiles_of(image_uvs(texture, centres)[:, None], mesh.uv_origin)


def _image_of(texture: Texture, tile: int) -> Texture:
    if not texture.tiles:
        return texture
    image = dict(texture.tiles).get(tile) or Texture(texture.name.replace("<UDIM>", str(tile)))
    return replace(texture, name=image.name, path=image.path, data=image.data, tiles=())
