"""Where triangles' UVs, (triangles, 3, 2), lie among the UDIM tiles."""

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Floats, Mask
from nexttan._geometry._mesh_arrays import UVOrigin
from nexttan._maps._raster import FIRST_TILE, LAST_TILE, TILES_ACROSS, tile_coordinates

#: UVs are often rounded a little way over the border.
_BORDER = 1e-3


def tiles_of(uvs: Floats, uv_origin: UVOrigin) -> NDArray[np.int64]:
    """The UDIM tile of each triangle's centre, or 0 where there is none."""
    across, up = np.floor(tile_coordinates(uvs, uv_origin, FIRST_TILE).mean(axis=1)).T
    tiles = FIRST_TILE + across + TILES_ACROSS * up
    exists = (across >= 0) & (across < TILES_ACROSS) & (up >= 0) & (tiles <= LAST_TILE)
    return np.where(exists, tiles, 0).astype(np.int64)


def triangles_by_tile(uvs: Floats, uv_origin: UVOrigin) -> dict[int, NDArray[np.intp]]:
    """For each tile with a triangle's centre in it, in order, the triangles that may reach into it.

    Only those that cross a border are tried on every tile.
    """
    tiles, corners = tiles_of(uvs, uv_origin), tile_coordinates(uvs, uv_origin, FIRST_TILE)
    least, most = np.floor(corners.min(axis=1)), np.ceil(corners.max(axis=1))
    crossing = np.flatnonzero((most - least > 1).any(axis=1))
    least, most = least[crossing], most[crossing]
    order = np.argsort(tiles, kind="stable")
    numbers, firsts = np.unique(tiles[order], return_index=True)
    found = {}
    for number, own in zip(numbers.tolist(), np.split(order, firsts[1:]), strict=True):
        if number:
            square = divmod(number - FIRST_TILE, TILES_ACROSS)[::-1]
            guests = crossing[((least <= square) & (most > square)).all(axis=1)]
            found[number] = np.union1d(own, guests)
    return found


def reaches_outside(uvs: Floats, uv_origin: UVOrigin, tile: int) -> Mask:
    """Whether each triangle has a part outside the tile."""
    beyond = np.abs(tile_coordinates(uvs, uv_origin, tile) - 0.5) > 0.5 + _BORDER
    return np.asarray(beyond.any(axis=(1, 2)))


def repeat_on_first_tile(uvs: Floats, uv_origin: UVOrigin) -> Floats:
    """A layout in one unit square that is no tile, moved to the first, of which it is a repeat.

    An exporter that flips v by negating it leaves the whole layout so.
    """
    squares = np.floor(uvs.mean(axis=1, dtype=np.float64))
    if (squares != squares[0]).any() or tiles_of(uvs[:1], uv_origin)[0]:
        return uvs
    return np.asarray(uvs - squares[0], np.float32)
