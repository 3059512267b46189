"""The low mesh with its baked maps, as parts to write as glTF."""

import dataclasses
from collections.abc import Iterator

import numpy as np

from nexttan._geometry._mesh import Mesh
from nexttan._geometry._pieces import split_faces
from nexttan._maps._raster import FIRST_TILE
from nexttan._maps._udim import reaches_outside, tiles_of
from nexttan.assets._bake._plan import LowPart, PlannedMap
from nexttan.io._scene import Material, Part, Texture


def mapped_parts(lows: list[LowPart], images: list[tuple[PlannedMap, bytes]]) -> Iterator[Part]:
    """glTF has no UDIM, so each tile's faces get a material of their own, whose map repeats."""
    textures: dict[Part, dict[int, Texture]] = {}
    for planned, data in images:
        texture = _texture(planned, data)
        for low in planned.lows:
            textures.setdefault(low.part, {})[planned.tile] = texture

    materials: dict[tuple[Material | None, Texture | None], Material] = {}
    for low in lows:
        source = low.part.material
        for mesh, own in _by_tile(low, textures.get(low.part, {})):
            plain = source or Material("baked")
            mapped = dataclasses.replace(plain, normal_texture=own, normal_scale=1.0, green="up")
            material = materials.setdefault((source, own), mapped)
            yield Part(low.part.name, mesh, material=material, owner=low.part.owner)


def _texture(planned: PlannedMap, data: bytes) -> Texture:
    """Where it can, the map is clamped, so that one border does not bleed into the other."""
    repeats = planned.tile != FIRST_TILE or any(
        reaches_outside(low.piece.surface.uvs, low.part.mesh.uv_origin, planned.tile).any()
        for low in planned.lows
    )
    wrap = ("repeat", "repeat") if repeats else ("edge", "edge")
    return Texture(f"normal{planned.label}", data=data, wrap=wrap)  # type: ignore[arg-type]


def _by_tile(low: LowPart, textures: dict[int, Texture]) -> Iterator[tuple[Mesh, Texture | None]]:
    surface = low.piece.surface
    mesh = surface.mesh
    if surface.basis == "derivative":  # a renderer uses that basis when it finds no tangents
        mesh = dataclasses.replace(mesh, tangents=None)
    if len(textures) == 1:
        yield mesh, next(iter(textures.values()))
        return
    tiles, pieces = np.unique(tiles_of(surface.uvs, mesh.uv_origin), return_inverse=True)
    for tile, (piece, _) in zip(tiles, split_faces(mesh, pieces.astype(np.uint32)), strict=True):
        yield piece, textures.get(int(tile))
