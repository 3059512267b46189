"""One map, from the triangles of any number of pairs, a band of rows at a time."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nexttan import _core
from nexttan._baking._pair import BakePair, RaySamples
from nexttan._baking._result import Bake
from nexttan._baking._settings import BakeSettings
from nexttan._base._checks import Indices
from nexttan._base._progress import Progress
from nexttan._maps._raster import Fragments, Raster, pad
from nexttan._maps._udim import repeat_on_first_tile


class TriangleGroup(NamedTuple):
    """The triangles of a pair that go into a map."""

    pair: BakePair
    triangles: Indices


def render(
    groups: Sequence[TriangleGroup], tile: int, settings: BakeSettings, progress: Progress | None
) -> Bake:
    """Where triangles overlap, the first has the texel."""
    shape, samples = (settings.height, settings.width), settings.samples
    uvs = np.concatenate([pair.low.surface.uvs[triangles] for pair, triangles in groups])
    uv_origin = groups[0].pair.low.surface.uv_origin
    raster = Raster(
        repeat_on_first_tile(uvs, uv_origin),
        (settings.width * samples, settings.height * samples),
        uv_origin=uv_origin,
        tile=tile,
    )
    normals, height = np.zeros((*shape, 3), np.float32), np.zeros(shape, np.float32)
    counts = np.zeros(shape, np.uint16)
    missed, overlapped = np.zeros(shape, np.bool_), np.zeros(shape, np.bool_)
    canvas = normals, height, counts, counts.size

    for band in raster.fragments(progress=progress):
        doubled = np.flatnonzero(band.depths > 1) + band.rows.start * raster.width
        overlapped.reshape(-1)[_texels(doubled, settings)] = True
        for places, found in _sampled(band, groups):
            texels = _texels(places, settings)
            _core.add_samples(canvas, texels, found.normals, found.heights, len(texels))
            missed.reshape(-1)[texels[found.missed]] = True
    _core.average_samples(*canvas)
    covered = counts > 0
    del canvas, counts  # padding needs the room

    pad(normals, covered, settings.padding, unit=True)
    pad(height, covered, settings.padding)
    return Bake(
        normals=normals,
        height=height,
        covered=covered,
        missed=missed,
        overlapped=overlapped,
        space=settings.frame.space,
        target=settings.frame.target,
        front=max(pair.front for pair, _ in groups),
        back=max(pair.back for pair, _ in groups),
    )


def _sampled(
    band: Fragments, groups: Sequence[TriangleGroup]
) -> Iterator[tuple[NDArray[np.int64], RaySamples]]:
    """Each group's places in the band, and what its rays find there."""
    if len(groups) == 1:
        yield band.texels, groups[0].pair.sample(groups[0].triangles[band.triangles], band.weights)
        return
    order = np.argsort(band.triangles, kind="stable")
    starts = np.cumsum([0, *(len(group.triangles) for group in groups)])
    owned = np.split(order, np.searchsorted(band.triangles[order], starts[1:-1]))
    for (pair, triangles), start, own in zip(groups, starts, owned, strict=False):
        if len(own):
            found = pair.sample(triangles[band.triangles[own] - start], band.weights[own])
            yield band.texels[own], found


def _texels(places: NDArray[np.int64], settings: BakeSettings) -> NDArray[np.int64]:
    """The texels in which these samples lie."""
    samples, width = settings.samples, settings.width
    if samples == 1:
        return places
    columns = places // samples  # counted on through the rows of samples
    rows = columns // width
    return columns + (rows // samples - rows) * width
