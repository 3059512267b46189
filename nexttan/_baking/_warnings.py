"""What a user should hear about a bake, in words that say what to do."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from nexttan._baking._result import Bake
from nexttan._checks import Floats, Mask
from nexttan._mesh import Mesh, QuadRule, UVOrigin
from nexttan._raster import FIRST_TILE, LAST_TILE, TILES_ACROSS, tile_coordinates

#: A few rays pass the open edges of any high mesh; more than this share is a wrong setting.
_MANY_MISSES = 0.01
#: UVs are often rounded a little way over the border.
_BORDER = 1e-3


def tiles_of(uvs: Floats, uv_origin: UVOrigin) -> NDArray[np.int64]:
    """The UDIM tile of each triangle's centre, or 0 where there is none."""
    across, up = np.floor(tile_coordinates(uvs, uv_origin, FIRST_TILE).mean(axis=1)).T
    tiles = FIRST_TILE + across + TILES_ACROSS * up
    exists = (across >= 0) & (across < TILES_ACROSS) & (up >= 0) & (tiles <= LAST_TILE)
    return np.where(exists, tiles, 0).astype(np.int64)


def reaches_outside(uvs: Floats, uv_origin: UVOrigin, tile: int) -> Mask:
    """Whether each triangle has a part outside the tile."""
    beyond = np.abs(tile_coordinates(uvs, uv_origin, tile) - 0.5) > 0.5 + _BORDER
    return np.asarray(beyond.any(axis=(1, 2)))


def about_layout(uvs: Floats, uv_origin: UVOrigin, tile: int) -> Iterator[str]:
    outside = reaches_outside(uvs, uv_origin, tile)
    if outside.any():
        others = sorted(set(tiles_of(uvs[outside], uv_origin).tolist()) - {0, tile})
        listed = ", ".join(map(str, others[:10])) + ", ..." * (len(others) > 10)
        yield (
            f"{outside.sum():,} of {len(uvs):,} triangles have UVs outside tile {tile}, "
            "which are not baked" + (f"; other tiles in use: {listed}" if others else "")
        )


def about_cut(meshes: Iterable[Mesh], quads: QuadRule) -> Iterator[str]:
    sizes = [mesh.face_sizes for mesh in meshes if mesh.face_sizes is not None]
    if count := sum(int(np.count_nonzero(some > 3)) for some in sizes):
        yield (
            f"quads and polygons ({count:,}) were cut into triangles by the rule {quads!r}, and "
            "that cut is not written out; an engine that cuts them otherwise will shade them "
            "wrongly, so triangulate the low mesh first, or bake to GLB"
        )


def about_texels(result: Bake) -> Iterator[str]:
    covered, missed, overlapped = (
        int(np.count_nonzero(mask)) for mask in (result.covered, result.missed, result.overlapped)
    )
    if not covered:
        yield "no texel is covered; check the low mesh's UVs, the tile and the size"
    if overlapped:
        yield (
            f"UVs overlap on {overlapped:,} of {covered:,} texels, which show the first face "
            "there; move stacked or mirrored copies over by one whole UV unit"
        )
    if missed > _MANY_MISSES * covered:
        yield (
            f"rays missed the high mesh on {missed:,} of {covered:,} texels, which keep the low "
            "mesh's normal; check that the meshes lie in one place and face outward, or raise "
            "front and back"
        )
