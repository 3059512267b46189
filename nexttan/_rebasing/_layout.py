"""The triangles that read one map, laid over its image."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Doubles, Floats
from nexttan._base._errors import InputError
from nexttan._frames._surface import IndexedSurface
from nexttan._geometry._welding import uv_islands
from nexttan._maps._raster import FIRST_TILE, tile_coordinates
from nexttan._maps._texel_array import Wrap

#: An island that spans more images than this tiles. One that spans fewer only overhangs, as a
#: sphere's does at its seam, and what it then reads twice is a conflict like any other.
TILING_SPAN = 1.5


class TilingError(InputError):
    """The map repeats across the surface."""


class Sheet(NamedTuple):
    """The triangles of one surface on the image. One that wraps around is there several times."""

    surface: IndexedSurface
    triangles: NDArray[np.int32]
    uvs: Doubles
    """With v up, and the image as the unit square."""
    strength: float = 1
    """What its material scales the map's slopes by."""
    offset: Doubles = np.zeros(3)
    """Its place in the world. That is no part of a frame, and in float32 it would spoil one."""


class Layout:
    """The triangles of some sheets, numbered in a row. Frames are made only as they are needed."""

    def __init__(self, sheets: Sequence[Sheet], like: "Layout | None" = None) -> None:
        """UVs are most of its size, so it shares those of `like` if they are the same."""
        uvs = sheets[0].uvs if len(sheets) == 1 else np.concatenate([s.uvs for s in sheets])
        self.uvs: Doubles = like.uvs if like and np.array_equal(like.uvs, uvs) else uvs
        self._starts = np.cumsum([0, *(len(sheet.uvs) for sheet in sheets)])
        shares = np.split(self.uvs, self._starts[1:-1])
        self.sheets = [s._replace(uvs=own) for s, own in zip(sheets, shares, strict=True)]

    def by_sheet(self, triangles: NDArray[np.intp]) -> Iterator[tuple[Sheet, NDArray[np.int32]]]:
        """Ascending triangles, as those of each sheet's surface."""
        cuts = np.searchsorted(triangles, self._starts)
        for k in np.flatnonzero(np.diff(cuts)).tolist():
            sheet = self.sheets[k]
            yield sheet, sheet.triangles[triangles[cuts[k] : cuts[k + 1]] - self._starts[k]]

    def in_unit_box(self) -> Floats:
        """The corners' positions, so that a model matches itself in other units and elsewhere."""
        placed = [s.surface.positions_of(s.triangles) + s.offset for s in self.sheets]
        points = np.concatenate(placed).reshape(-1, 3)
        if len(points):
            points -= points.min(axis=0)
            points /= points.max() or 1
        return points.astype(np.float32).reshape(-1, 3, 3)


def lay_out(
    surface: IndexedSurface,
    uvs: Floats,
    tile: int | None,
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat"),
) -> Sheet:
    """The surface's triangles at these UVs, on a UDIM tile or wrapped into the image."""
    moved = tile_coordinates(uvs, surface.uv_origin, FIRST_TILE if tile is None else tile)
    sheet = Sheet(surface, np.arange(len(moved), dtype=np.int32), moved)
    if tile is not None:
        inside = np.all((moved.max(axis=1) > 0) & (moved.min(axis=1) < 1), axis=1)
        return Sheet(surface, sheet.triangles[inside], moved[inside])
    for axis, mode in enumerate(wrap):
        if mode in ("repeat", "mirror"):
            sheet = _wrapped(sheet, axis, mode == "mirror")
    return sheet


def _wrapped(sheet: Sheet, axis: int, mirrors: bool) -> Sheet:
    """A copy of each triangle for each repeat of the image that it touches, moved onto the image.

    Those that did not move come first, since they are the ones that a baker wrote.
    """
    along = sheet.uvs[..., axis]
    if ((along >= 0) & (along <= 1)).all():
        return sheet
    if np.ptp(along) > TILING_SPAN and (span := _widest_island(sheet, axis)) > TILING_SPAN:
        raise TilingError(
            "the map repeats across the mesh, so it cannot be rebased: one UV island repeats it "
            f"{span:.3g} times along {'uv'[axis]}, and each repeat would need its own values. To "
            "flip its green, use `nexttan map convert`; if it is one of a UDIM set, give its tile"
        )
    first, stop = np.floor(along.min(axis=1)), np.ceil(along.max(axis=1))
    triangles, steps = np.nonzero(np.arange(np.ceil(TILING_SPAN) + 1) < (stop - first)[:, None])
    repeats = first[triangles] + steps
    order = np.argsort(repeats != 0, kind="stable")
    triangles, repeats = triangles[order], repeats[order, None]
    uvs = sheet.uvs[triangles]
    inside = uvs[..., axis] - repeats
    uvs[..., axis] = np.where(mirrors & (repeats % 2 == 1), 1 - inside, inside)
    return Sheet(sheet.surface, sheet.triangles[triangles], uvs)


def _widest_island(sheet: Sheet, axis: int) -> float:
    positions, along = sheet.surface.positions_of(sheet.triangles), sheet.uvs[..., axis]
    islands = uv_islands(positions, sheet.uvs.astype(np.float32)).astype(np.intp)
    order = np.argsort(islands)
    starts = np.flatnonzero(np.diff(islands[order], prepend=-1))
    highs = np.maximum.reduceat(along.max(axis=1)[order], starts)
    return float((highs - np.minimum.reduceat(along.min(axis=1)[order], starts)).max())
