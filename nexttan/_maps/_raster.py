"""The one UV rasteriser, and the padding of the islands that it finds."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nexttan import _core
from nexttan._base._checks import Doubles, Floats, Indices, Mask, packed, whole_number
from nexttan._base._progress import Progress, steps
from nexttan._geometry._mesh_arrays import UVOrigin

FIRST_TILE, LAST_TILE = 1001, 9999
TILES_ACROSS = 10

#: About how many texels, and how many fragments, are in memory at a time.
BAND_SIZE = 2**18
#: The same for triangles, each of which costs those who shade it far more than a fragment does.
_BAND_TRIANGLES = 2**16


class Fragments(NamedTuple):
    """Triangles at the texel centres of some whole rows, ordered by texel and then by triangle."""

    rows: slice
    texels: NDArray[np.int64]
    """(n,): ``row * width + column``, counted in the whole image."""
    triangles: Indices
    """(n,)"""
    weights: Floats
    """(n, 3): barycentric coordinates."""
    depths: Indices
    """(rows, width): how many triangles cover each centre, whether listed or not."""


class Raster:
    """UV triangles (n, 3, 2) laid over an image of `size` (width, height), row 0 at the top.

    A texel belongs to a triangle if its centre does. A centre on a shared edge belongs to exactly
    one of the two. Nothing wraps: what lies outside the UDIM `tile` is left out.

    Examples
    --------
    >>> raster = Raster(np.float32([[[0, 0], [1, 0], [0, 1]]]), (4, 2))
    >>> raster.owners()
    array([[ 0, -1, -1, -1],
           [ 0,  0,  0, -1]], dtype=int32)
    >>> [(band.texels.tolist(), band.weights[0].tolist()) for band in raster.fragments()]
    [([0, 4, 5, 6], [0.125, 0.125, 0.75])]
    """

    def __init__(
        self,
        uvs: Floats | Doubles,
        size: tuple[int, int],
        *,
        uv_origin: UVOrigin = "bottom-left",
        tile: int = FIRST_TILE,
    ) -> None:
        self.width, self.height = size
        self._uvs, self._uv_origin, self._tile = uvs, uv_origin, checked_tile(tile)
        self._tops, self._bottoms = np.empty((2, len(uvs)))
        for batch in steps(len(uvs), _BAND_TRIANGLES, None):
            a, b, c = self._in_texels(uvs[batch])[..., 1].T
            np.minimum(np.minimum(a, b), c, out=self._tops[batch])
            np.maximum(np.maximum(a, b), c, out=self._bottoms[batch])

    def bands(self, progress: Progress | None = None) -> Iterator[slice]:
        """The image's rows, a few at a time. `progress` is told of rows done."""
        return steps(self.height, max(1, BAND_SIZE // self.width), progress)

    def depths(self, rows: slice = slice(None)) -> Indices:
        """(rows, width): how many triangles cover each centre. More than one is an overlap."""
        first, stop, _ = rows.indices(self.height)
        depths = np.empty((stop - first, self.width), np.uint32)
        _core.count_layers(self._band(first, stop), depths)
        return depths

    def owners(self) -> NDArray[np.int32]:
        """(height, width): the first triangle that covers each centre, or -1."""
        owners = np.full((self.height, self.width), -1, np.int32)
        for band in self.fragments():
            owners.reshape(-1)[band.texels] = band.triangles
        return owners

    def fragments(
        self, *, layers: int = 1, progress: Progress | None = None
    ) -> Iterator[Fragments]:
        """The first `layers` triangles at each centre, in bands of bounded size from the top."""
        for rows in self.bands(progress):
            depths, near = self.depths(rows), self._near(rows.start, rows.stop)
            counts = np.minimum(depths, layers)
            pieces = math.ceil(max(counts.sum() / BAND_SIZE, len(near) / _BAND_TRIANGLES, 1))
            for part in steps(len(depths), max(1, len(depths) // pieces), None):
                yield self._list(rows.start + part.start, depths[part], counts[part])

    def touched(self, taken: Mask) -> Iterator[Fragments]:
        """A fragment in each texel that a triangle reaches into, unless it is already `taken`.

        These lie off centre and come in the order of their triangles. They have no `depths`.
        """
        for rows in self.bands():
            band = self._band(rows.start, rows.stop, margin=0.5)
            total = _core.touch_texels(band, taken[rows].astype(np.uint8), None, None, None)
            if total:
                found = _empty_fragments(total)
                _core.touch_texels(band, taken[rows].astype(np.uint8), *found)
                yield Fragments(rows, *found, np.empty((0, self.width), np.uint32))

    def _list(self, first: int, depths: Indices, counts: Indices) -> Fragments:
        stop, found = first + len(depths), _empty_fragments(int(counts.sum()))
        _core.list_fragments(self._band(first, stop), counts, *found)
        return Fragments(slice(first, stop), *found, depths)

    def _near(self, first: int, stop: int, margin: float = 0) -> Indices:
        """The triangles that may reach those rows."""
        reaches = (self._tops < stop) & (self._bottoms > first - margin)
        return np.flatnonzero(reaches).astype(np.uint32)

    def _band(self, first: int, stop: int, margin: float = 0) -> tuple[object, ...]:
        near = self._near(first, stop, margin)
        corners = self._in_texels(self._uvs.take(near, axis=0))
        return corners, near, len(near), self.width, first, stop - first

    def _in_texels(self, uvs: Floats | Doubles) -> Doubles:
        corners = packed(tile_coordinates(uvs, self._uv_origin, self._tile))
        x, y = corners.reshape(-1, 2).T
        x[:], y[:] = x * self.width - 0.5, (1 - y) * self.height - 0.5
        return corners


def _empty_fragments(count: int) -> tuple[NDArray[np.int64], Indices, Floats]:
    return np.empty(count, np.int64), np.empty(count, np.uint32), np.empty((count, 3), np.float32)


def checked_tile(tile: object) -> int:
    return whole_number("tile", tile, minimum=FIRST_TILE, maximum=LAST_TILE)


def tile_coordinates(uvs: Floats | Doubles, uv_origin: UVOrigin, tile: int) -> NDArray[np.float64]:
    """UVs with V up, moved so that the UDIM `tile` is the unit square."""
    up, across = divmod(checked_tile(tile) - FIRST_TILE, TILES_ACROSS)
    moved = uvs.astype(np.float64)
    if uv_origin == "top-left":
        moved[..., 1] = 1 - moved[..., 1]
    moved -= across, up
    return moved


def pad(image: Floats, covered: Mask, padding: int, *, unit: bool = False) -> None:
    """Fill, in place, what is not `covered` in a contiguous (height, width[, channels]) image.

    A texel within `padding` of an island copies the nearest covered texel. One farther out takes
    the mean of covered texels from the first mip level at which it is that near, so no level has
    any background left to bleed. With `unit`, texels are 3D directions and so are those means.
    A `padding` of 0 changes nothing.

    Examples
    --------
    >>> row = np.float32([[1, 3, 0, 0, 0, 0, 0, 0]])
    >>> pad(row, row > 0, 2)
    >>> row
    array([[1., 3., 3., 3., 2., 2., 2., 2.]], dtype=float32)
    """
    height, width = covered.shape
    channels = image.size // covered.size
    assert image.shape[:2] == covered.shape and (channels == 3 or not unit)
    if padding:
        _core.pad(image, packed(covered).view(np.uint8), width, height, channels, padding, unit)
