"""Which triangle each pixel sees.

Triangles are cast at a share at a time, with a depth buffer, so that no tree holds them all. A
share is met only by the rays that can reach its box, and instances share one tree.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Doubles, Floats, Mask
from nexttan._base._progress import steps
from nexttan._frames._surface import IndexedSurface
from nexttan._geometry._rays import RayCaster
from nexttan.preview._camera import Lens

_RAYS_AT_ONCE = 1 << 15
_TRIANGLES_AT_ONCE = 1 << 17
#: A smaller mesh is quicker to copy than to aim rays at, and a larger one needs too large a tree.
_INSTANCED = range(1 << 9, 1 << 19)


class PixelHits(NamedTuple):
    """Pixels, numbered by rows, and what their rays met."""

    pixels: NDArray[np.intp]
    triangles: NDArray[np.intp]
    weights: Floats
    back: Mask

    def some(self, which: slice | NDArray[np.intp]) -> "PixelHits":
        return PixelHits._make(values[which] for values in self)


class _Share(NamedTuple):
    """Some triangles, their numbers among all, and the pixels that may see them."""

    caster: RayCaster
    numbers: NDArray[np.intp]
    pixels: NDArray[np.intp]
    to_caster: Doubles | None = None


#: Surfaces, each with the number of its first triangle.
Numbered = list[tuple[int, IndexedSurface]]


def visible(
    lens: Lens, surfaces: Sequence[IndexedSurface], report: Callable[[int], None]
) -> PixelHits:
    """The surfaces are in the space of the rays. Their triangles are numbered in turn."""
    count, total, done = lens.size[0] * lens.size[1], sum(map(len, surfaces)), 0
    depths = np.full(count, np.inf, np.float32)
    weights, back = np.empty((count, 3), np.float32), np.empty(count, bool)
    seen = PixelHits(np.arange(count), np.empty(count, np.intp), weights, back)
    report(0)
    for share in _shares(lens, surfaces):
        for batch in steps(len(share.pixels), _RAYS_AT_ONCE, None):
            _cast(lens, share, share.pixels[batch], seen, depths)
            part = len(share.numbers) * batch.stop // len(share.pixels)
            report(count * (done + part) // total)
        done += len(share.numbers)
        del share  # before the next tree is built
    report(count)
    return seen.some(np.flatnonzero(depths < np.inf))


def _cast(
    lens: Lens, share: _Share, pixels: NDArray[np.intp], seen: PixelHits, depths: Floats
) -> None:
    origins, directions = lens.rays(pixels)
    if (matrix := share.to_caster) is not None:
        origins, directions = _moved(origins, matrix), directions @ matrix[:3, :3].T
    hits = share.caster.cast(origins, directions)
    nearer = np.flatnonzero(hits.distances < depths[pixels])
    pixels = pixels[nearer]
    depths[pixels], seen.weights[pixels] = hits.distances[nearer], hits.weights[nearer]
    seen.triangles[pixels] = share.numbers[hits.triangles[nearer]]
    seen.back[pixels] = hits.back[nearer]


def _shares(lens: Lens, surfaces: Sequence[IndexedSurface]) -> Iterator[_Share]:
    firsts = itertools.accumulate(map(len, surfaces), initial=0)
    alike: dict[object, Numbered] = {}
    for first, surface in zip(firsts, surfaces, strict=False):
        alike.setdefault((surface.own, surface.transform.mirrors), []).append((first, surface))
    copied: Numbered = []
    for instances in alike.values():
        if len(instances) > 1 and len(instances[0][1]) in _INSTANCED:
            yield from _instanced(lens, instances)
        else:
            copied += instances
    yield from _copied(lens, sorted(copied, key=lambda each: each[0]))


def _instanced(lens: Lens, instances: Numbered) -> Iterator[_Share]:
    """One tree for the largest instance, moved to the origin, and the rays brought to it."""
    model = max((s for _, s in instances), key=lambda s: np.abs(s.transform.matrix[:3, :3]).max())
    model = model.placed(_centred(model))
    corners = model.positions_of()
    caster, box = _caster(corners), _box(corners)
    for first, surface in instances:
        from_caster = surface.transform.matrix @ model.transform.inverse.matrix
        pixels = lens.pixels_around(_moved(box, from_caster))
        to_caster = model.transform.matrix @ surface.transform.inverse.matrix
        yield _Share(caster, first + np.arange(len(surface)), pixels, to_caster)


def _copied(lens: Lens, surfaces: Numbered) -> Iterator[_Share]:
    """A share has at least as many triangles as there are rays that may meet it."""
    size = max(_TRIANGLES_AT_ONCE, lens.size[0] * lens.size[1])
    corners: list[Floats] = []
    numbers: list[NDArray[np.intp]] = []
    count = 0

    def taken() -> _Share:
        held, which = np.concatenate(corners), np.concatenate(numbers)
        corners.clear()
        numbers.clear()
        return _Share(_caster(held), which, lens.pixels_around(_box(held)))

    for first, surface in surfaces:
        for batch in surface.batches():
            corners.append(surface.positions_of(batch))
            numbers.append(first + np.arange(batch.start, batch.stop))
            if (count := count + len(numbers[-1])) >= size:
                count = 0
                yield taken()
    if corners:
        yield taken()


def _centred(surface: IndexedSurface) -> Doubles:
    """Its matrix, but with one of its points at the origin."""
    matrix, mesh = surface.transform.matrix.copy(), surface.own
    matrix[:3, 3] = -matrix[:3, :3] @ mesh.positions[mesh.indices[0]]
    return matrix


def _caster(corners: Floats) -> RayCaster:
    return RayCaster(corners.reshape(-1, 3), np.arange(3 * len(corners), dtype=np.uint32))


def _box(corners: Floats) -> Doubles:
    """The eight corners of their bounds."""
    ranges = [(values.min(), values.max()) for values in corners.reshape(-1, 3).T]
    return np.array(list(itertools.product(*ranges)), np.float64)


def _moved(points: Doubles, matrix: Doubles) -> Doubles:
    moved: Doubles = points @ matrix[:3, :3].T + matrix[:3, 3]
    return moved
