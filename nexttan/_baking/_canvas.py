"""The maps of some passes, from the triangles of any number of pairs, a band of rows at a time."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nexttan import _core
from nexttan._baking._hits import LowSamples, SurfaceHits
from nexttan._baking._pair import BakePair
from nexttan._baking.passes._pass import BakePass
from nexttan._base._batches import in_batches
from nexttan._base._checks import Floats, Indices, packed
from nexttan._base._progress import Progress
from nexttan._geometry._pieces import members_of
from nexttan._maps._raster import Fragments, Raster, pad
from nexttan._maps._udim import repeat_on_first_tile

_CLEARED_AT_ONCE = 2**21


class TriangleGroup(NamedTuple):
    """The triangles of a pair that go into a map."""

    pair: BakePair
    triangles: Indices


class TileFaces:
    """The groups that go into one tile, with their triangles numbered in turn."""

    def __init__(self, groups: Sequence[TriangleGroup], tile: int) -> None:
        self.groups, self.tile = groups, tile
        self.uv_origin = groups[0].pair.low.surface.uv_origin
        uvs = np.concatenate([pair.low.surface.uvs[own] for pair, own in groups])
        self.uvs = repeat_on_first_tile(uvs, self.uv_origin)
        self._starts = np.cumsum([0, *(len(group.triangles) for group in groups)])

    @property
    def positions(self) -> Floats:
        return np.concatenate([pair.low.surface.positions[own] for pair, own in self.groups])

    def raster(self, size: tuple[int, int], some: slice | Indices = slice(None)) -> Raster:
        return Raster(self.uvs[some], size, uv_origin=self.uv_origin, tile=self.tile)

    def by_pair(
        self, triangles: Indices
    ) -> Iterator[tuple[BakePair, slice | NDArray[np.intp], Indices]]:
        """Each pair with its rows among `triangles`, and its own numbers for those."""
        if len(self.groups) == 1:
            yield self.groups[0].pair, slice(None), self.groups[0].triangles.take(triangles)
            return
        owned = members_of(np.searchsorted(self._starts[1:], triangles, side="right"))
        for (pair, own), start, rows in zip(self.groups, self._starts, owned, strict=False):
            if len(rows):
                yield pair, rows, own[triangles[rows] - start]


class BakeCanvas:
    """Sums while samples come in, and maps after `finish`. With `filters`, the high mesh's
    textures are read at the size of a sample.
    """

    def __init__(
        self,
        faces: TileFaces,
        passes: Sequence[BakePass],
        size: tuple[int, int],
        *,
        filters: bool = True,
    ) -> None:
        self._faces, self._passes, self._size, self._filters = faces, passes, size, filters
        shape = size[::-1]
        self.images = [_cleared((*shape, len(each.background))) for each in passes]
        self.missed, self.overlapped = np.zeros(shape, np.bool_), np.zeros(shape, np.bool_)
        self._counts = np.zeros(shape, np.uint16)

    def sample_evenly(self, side: int, progress: Progress | None = None) -> None:
        """`side` x `side` samples a texel. Where triangles overlap, the first has the sample."""
        width, height = self._size
        raster = self._faces.raster((width * side, height * side))
        for band in raster.fragments(progress=progress):
            doubled = np.flatnonzero(band.depths > 1) + band.rows.start * raster.width
            self.overlapped.reshape(-1)[_texels(doubled, width, side)[0]] = True
            self._add(band, side)

    def sample_touched(self, triangles: Indices) -> None:
        """One sample in each texel that has none yet, if one of these triangles reaches into it."""
        if len(triangles):
            for band in self._faces.raster(self._size, triangles).touched(self._counts > 0):
                self._add(band._replace(triangles=triangles[band.triangles]), 1)

    def finish(self, padding: int) -> NDArray[np.bool_]:
        """Average and pad the images. Returns the texels that have a sample."""
        for each, image in zip(self._passes, self.images, strict=True):
            background = np.array(each.background, np.float32)
            _core.average_samples(_sums(each, image), self._counts, background)
        covered = self._counts > 0
        del self._counts  # padding needs the room
        for each, image in zip(self._passes, self.images, strict=True):
            known = covered if each.shades_misses else covered & ~self.missed
            pad(image, known, padding, unit=each.kind == "direction")
        return covered

    def _add(self, band: Fragments, side: int) -> None:
        if not len(band.texels):
            return
        width, height = self._size
        uv_area = self._filters / (width * height * side**2)
        for pair, rows, triangles in self._faces.by_pair(band.triangles):
            texels, slots = _texels(band.texels[rows], width, side)
            samples = LowSamples(triangles, band.weights[rows], texels, slots, side**2, uv_area)
            hits = SurfaceHits(pair, samples)
            for each, image in zip(self._passes, self.images, strict=True):
                values = packed(each.shade(hits)).reshape(len(hits), -1)
                if not each.shades_misses:
                    values[hits.missed] = each.background
                _core.add_samples(_sums(each, image), texels, values, side == 1, len(hits))
            _core.count_samples(self._counts, texels, len(hits))
            self.missed.reshape(-1)[texels[hits.missed]] = True


def _cleared(shape: tuple[int, ...]) -> Floats:
    """Zeros whose pages all threads have mapped, far apart. Samples would map them one by one."""
    values = np.empty(math.prod(shape), np.float32)
    in_batches(lambda run: values[run].fill(0), len(values), _CLEARED_AT_ONCE)
    return values.reshape(shape)


def _sums(owner: BakePass, image: Floats) -> tuple[object, ...]:
    height, width, channels = image.shape
    return image, height * width, channels, owner.kind == "direction"


def _texels(
    places: NDArray[np.int64], width: int, side: int
) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
    """The texel in which each sample lies, and its number among that texel's."""
    if side == 1:
        return places, np.zeros(len(places), np.uint8)
    columns = places // side  # counted on through the rows of samples
    rows = columns // width
    down = rows // side
    slots = (places - side * columns) + side * (rows - side * down)
    return columns + (down - rows) * width, slots.astype(np.uint8)
