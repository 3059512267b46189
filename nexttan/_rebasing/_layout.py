"""The triangles that read one map, laid over its image."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Doubles, Floats
from nexttan._base._errors import InputError
from nexttan._frames._surface import Surface
from nexttan._geometry._split import split_vertices
from nexttan._maps._raster import FIRST_TILE, tile_coordinates
from nexttan._maps._texel_array import Wrap

#: An island that spans more images than this tiles. One that spans fewer only overhangs, as a
#: sphere's does at its seam, and what it then reads twice is a conflict like any other.
TILING_SPAN = 1.5


class TilingError(InputError):
    """The map repeats across the surface."""


class Layout(NamedTuple):
    """Every array has one row a triangle."""

    positions: Floats
    uvs: Doubles
    """With v up, and the image as the unit square."""
    packed_frames: Floats
    strengths: Floats
    """What the triangle's material scales the map's slopes by."""

    def take(self, triangles: NDArray[np.intp]) -> "Layout":
        return Layout._make(values[triangles] for values in self)


def lay_out(
    surface: Surface,
    tile: int | None,
    *,
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat"),
    strength: float = 1,
) -> Layout:
    """The surface's triangles on a UDIM tile or wrapped into the image."""
    uvs = tile_coordinates(
        surface.uvs, surface.mesh.uv_origin, FIRST_TILE if tile is None else tile
    )
    strengths = np.full(len(uvs), strength, np.float32)
    layout = Layout(surface.positions, uvs, surface.packed_frames, strengths)
    if tile is None:
        for axis, mode in enumerate(wrap):
            if mode in ("repeat", "mirror"):
                layout = _wrapped(layout, axis, mode == "mirror")
    return layout


def joined(layouts: Sequence[Layout]) -> Layout:
    if len(layouts) == 1:
        return layouts[0]
    return Layout._make(np.concatenate(columns) for columns in zip(*layouts, strict=True))


def _wrapped(layout: Layout, axis: int, mirrors: bool) -> Layout:
    """A copy of each triangle for each repeat of the image that it touches, moved onto the image.

    Those that did not move come first, since they are the ones that a baker wrote.
    """
    along = layout.uvs[..., axis]
    if ((along >= 0) & (along <= 1)).all():
        return layout
    if np.ptp(along) > TILING_SPAN and (span := _widest_island(layout, axis)) > TILING_SPAN:
        raise TilingError(
            f"the map tiles: one UV island repeats it {span:.3g} times along {'uv'[axis]}, and "
            "each repeat would need its own values, so it cannot be rebased. To flip its green, "
            "use `nexttan map convert`; if it is one of a UDIM set, give its tile"
        )
    first, stop = np.floor(along.min(axis=1)), np.ceil(along.max(axis=1))
    triangles, steps = np.nonzero(np.arange(np.ceil(TILING_SPAN) + 1) < (stop - first)[:, None])
    repeats = first[triangles] + steps
    order = np.argsort(repeats != 0, kind="stable")
    copies, repeats = layout.take(triangles[order]), repeats[order, None]
    inside = copies.uvs[..., axis] - repeats
    copies.uvs[..., axis] = np.where(mirrors & (repeats % 2 == 1), 1 - inside, inside)
    return copies


def _widest_island(layout: Layout, axis: int) -> float:
    islands, along = _islands(layout), layout.uvs[..., axis]
    order = np.argsort(islands)
    starts = np.flatnonzero(np.diff(islands[order], prepend=-1))
    highs = np.maximum.reduceat(along.max(axis=1)[order], starts)
    return float((highs - np.minimum.reduceat(along.min(axis=1)[order], starts)).max())


def _islands(layout: Layout) -> NDArray[np.intp]:
    """A label for each triangle. Those that share a corner's position and UV have the same."""
    corners = np.concatenate([layout.positions, layout.uvs], axis=-1).reshape(-1, 5)
    welded = split_vertices(np.zeros(len(corners), np.uint32), corners).indices.reshape(-1, 3)
    a, b = welded[:, [0, 0]].reshape(-1), welded[:, 1:].reshape(-1)
    roots = np.arange(int(welded.max()) + 1)
    while (apart := roots[a] != roots[b]).any():
        a, b = roots[a[apart]], roots[b[apart]]
        np.minimum.at(roots, np.maximum(a, b), np.minimum(a, b))
        while not np.array_equal(higher := roots[roots], roots):
            roots = higher
    labels: NDArray[np.intp] = roots[welded[:, 0]]
    return labels
