"""The low mesh with its tangents and baked maps, as an asset."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nexttan._geometry._mesh import Mesh
from nexttan._geometry._objects import Geometry
from nexttan._geometry._pieces import split_faces
from nexttan._maps._raster import FIRST_TILE
from nexttan._maps._udim import reaches_outside, tiles_of
from nexttan.assets._bake._inputs import BakeInputs
from nexttan.assets._bake._plan import LowPart, PlannedMap
from nexttan.io._rearranged import rearranged
from nexttan.io._scene import Material, Texture, Use
from nexttan.io.asset import Asset


def mapped_asset(
    low: Asset, inputs: BakeInputs, parts: list[LowPart], images: list[tuple[PlannedMap, bytes]]
) -> Asset:
    """glTF has no UDIM, so each tile's faces get a material of their own, whose map repeats."""
    textures: dict[LowPart, dict[int, Texture]] = {}
    for planned, data in images:
        texture = _texture(planned, data)
        for part in planned.parts:
            textures.setdefault(part, {})[planned.tile] = texture
    uses = []
    materials: dict[tuple[Material | None, Texture | None], Material] = {}
    for part in parts:
        source = part.use.material
        plain = replace(
            source or Material("baked"), normal_texture=None, normal_scale=1, green="up"
        )
        for mesh, own in _by_tile(part, textures.get(part, {})):
            geometry, material = (
                Geometry.of(mesh),
                materials.setdefault((source, own), replace(plain)),
            )
            uses.append(Use(part.use.name, geometry, inputs.to_world, material, part.use.owner))
    asset = rearranged(low, uses + inputs.unmapped, inputs.space)
    for (_, own), material in materials.items():
        if own is not None:
            asset.set_texture(material, "normal", own)
    return asset


def _texture(planned: PlannedMap, data: bytes) -> Texture:
    """Where it can, the map is clamped, so that one border does not bleed into the other."""
    repeats = planned.tile != FIRST_TILE or any(
        reaches_outside(part.surface.uvs, part.surface.uv_origin, planned.tile).any()
        for part in planned.parts
    )
    texture = Texture(f"normal{planned.label}", data=data)
    return texture if repeats else replace(texture, wrap=("edge", "edge"))


def _by_tile(part: LowPart, textures: dict[int, Texture]) -> Iterator[tuple[Mesh, Texture | None]]:
    mesh = part.surface.mesh
    if part.surface.basis == "derivative":  # a renderer uses that basis when it finds no tangents
        mesh = replace(mesh, tangents=None)
    if len(textures) == 1:
        yield mesh, next(iter(textures.values()))
        return
    tiles, places = np.unique(tiles_of(part.surface.uvs, mesh.uv_origin), return_inverse=True)
    for tile, (faces, _) in zip(tiles, split_faces(mesh, places.astype(np.uint32)), strict=True):
        yield faces, textures.get(int(tile))
