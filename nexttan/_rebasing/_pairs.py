"""Finds, for each face on each texel, the same place on the mesh that the map was made for."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Floats, Indices, Mask
from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_REBASE_LAYERS
from nexttan._base._progress import Progress
from nexttan._frames._surface import interpolate_at
from nexttan._maps._raster import Fragments, Raster
from nexttan._rebasing._layout import Layout

#: Two places are the same within this share of their models' sizes, and two meshes are the same
#: model if no more than this share of their places have no twin.
NEAR, STRAYS = 0.1, 0.02


class Places(NamedTuple):
    """Triangles at texel centres, ordered by texel."""

    texels: NDArray[np.int64]
    triangles: Indices
    weights: Floats

    def take(self, which: NDArray[np.intp] | Mask) -> "Places":
        return Places._make(values[which] for values in self)


class Pairs(NamedTuple):
    """Twin places in some rows of the image, and how many new triangles are on each texel there."""

    old: Places
    new: Places
    rows: slice
    depths: Indices


def paired_places(
    old: Layout, new: Layout, size: tuple[int, int], progress: Progress | None, is_foreign: bool
) -> Iterator[Pairs]:
    """The layouts may differ in the order of their triangles, and in how faces were cut.

    If `new` is from a foreign mesh, it is refused unless it proves to be the same model.
    """
    bands = _fragments(new, size, progress)
    if np.array_equal(old.uvs, new.uvs) and not (is_foreign and _lie_apart(old, new)):
        for band in bands:
            yield Pairs(_places(band), _places(band), band.rows, band.depths)
        return

    old_positions, new_positions = old.in_unit_box(), new.in_unit_box()
    strays = total = 0
    for band, candidates in _alongside(bands, _fragments(old, size, None), size[0]):
        places = _places(band)
        twins, distances = _nearest(places, new_positions, candidates, old_positions)
        found = np.isfinite(distances)
        strays, total = strays + int((distances > NEAR).sum()), total + len(twins)
        yield Pairs(candidates.take(twins[found]), places.take(found), band.rows, band.depths)
    if strays > STRAYS * total and is_foreign:
        raise InputError(
            f"the mesh to rebase onto has other UVs, or lies another way: {strays / total:.0%} of "
            "its texels are elsewhere on the original. To move a map between UV layouts, bake it"
        )


def _fragments(
    layout: Layout, size: tuple[int, int], progress: Progress | None
) -> Iterator[Fragments]:
    return Raster(layout.uvs, size).fragments(layers=MAX_REBASE_LAYERS, progress=progress)


def _places(band: Fragments) -> Places:
    return Places(band.texels, band.triangles, band.weights)


def _lie_apart(old: Layout, new: Layout) -> bool:
    return not np.allclose(old.in_unit_box(), new.in_unit_box(), atol=1e-3)


def _alongside(
    bands: Iterator[Fragments], others: Iterator[Fragments], width: int
) -> Iterator[tuple[Fragments, Places]]:
    """Each band with places that include the others' in its rows, wherever those were cut."""
    held: list[Places] = []
    reached = 0
    for band in bands:
        while reached < band.rows.stop:
            other = next(others)
            held.append(_places(other))
            reached = other.rows.stop
        places = Places._make(np.concatenate(columns) for columns in zip(*held, strict=True))
        yield band, places
        held = [places.take(places.texels >= band.rows.stop * width)]


def _nearest(
    places: Places, positions: Floats, candidates: Places, candidate_positions: Floats
) -> tuple[NDArray[np.intp], Floats]:
    """The nearest candidate on each place's texel, and its distance: infinite if there is none."""
    here = interpolate_at(positions, places.triangles, places.weights)
    there = interpolate_at(candidate_positions, candidates.triangles, candidates.weights)
    first = np.searchsorted(candidates.texels, places.texels)
    counts = np.searchsorted(candidates.texels, places.texels, side="right") - first
    twins, distances = first.copy(), np.full(len(first), np.inf, np.float32)
    for layer in range(counts.max(initial=0)):
        some = np.flatnonzero(counts > layer)
        gaps = np.linalg.norm(here[some] - there[first[some] + layer], axis=1)
        nearer = gaps < distances[some]
        some = some[nearer]
        twins[some], distances[some] = first[some] + layer, gaps[nearer]
    return twins, distances
