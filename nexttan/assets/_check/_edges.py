"""The edges of an asset across which something changes: the UVs, the normals or the tangents."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Doubles, Floats, Mask
from nexttan._base._progress import steps
from nexttan._base._vectors import dots, unit
from nexttan._geometry._edges import HARD_GAP, UV_GAP, SharedEdges, area_vectors, shared_edges
from nexttan.assets._check._checked_use import CheckedUse
from nexttan.assets._check._lots import Lot, Numbers
from nexttan.assets._check._repairs import turns

#: What an edge can be. A seam is soft, an unsplit edge is hard within an island, and a broken one
#: is a UV seam that is hard although the surface bends no more there than beside it.
SEAM, UNSPLIT, BROKEN = 1, 2, 3

_SOFT, _HARD = np.degrees(HARD_GAP), np.degrees(10 * HARD_GAP)
_BROKEN_DEGREES = 4, 60
#: On a smooth surface a normal leans from its face by half the bend of the next edge.
_LEAST_LEAN = 0.35
_AT_ONCE = 1 << 14


class Edges(NamedTuple):
    """One row for each edge. `starts` and `ends` are as in `SharedEdges`."""

    starts: Numbers
    ends: Numbers
    kinds: NDArray[np.int8]
    gaps: Floats
    """Degrees between the normals of its sides."""
    lengths: Floats

    def where(self, which: Mask | Numbers) -> "Edges":
        return Edges._make(column[which] for column in self)


class Corners:
    """Those of all the lots, numbered on from one to the next."""

    def __init__(self, lots: Sequence[Lot]) -> None:
        self.lots, self.uses = lots, [each for lot in lots for each in lot.uses]
        self.firsts = 3 * np.cumsum([0, *map(len, lots)])
        starts = [
            first + 3 * lot.starts[:-1] for first, lot in zip(self.firsts, lots, strict=False)
        ]
        self._starts = np.concatenate([*starts, self.firsts[-1:]])
        objects: dict[Hashable, int] = {}
        numbers = [objects.setdefault(_object(each), len(objects)) for each in self.uses]
        #: For each use, the number of what it is drawn with.
        self.objects = np.array(numbers, np.intp)

    def owners(self, corners: Numbers) -> Numbers:
        """Which of the `uses` each belongs to."""
        return np.searchsorted(self._starts, corners, side="right") - 1

    def by_lot(self, corners: Numbers) -> Iterator[tuple[Lot, Mask, Numbers]]:
        """Each lot that has some of them, which those are, and their numbers there."""
        lots = np.searchsorted(self.firsts, corners, side="right") - 1
        for number in np.flatnonzero(np.bincount(lots.ravel())).tolist():
            own = lots == number
            yield self.lots[number], own, corners[own] - self.firsts[number]

    def points(self, corners: Numbers) -> Floats:
        points = np.empty((*corners.shape, 3), np.float32)
        for lot, own, local in self.by_lot(corners):
            points[own] = lot.points(local)
        return points

    def middle(self, edges: Edges, edge: int) -> Doubles:
        ends = np.array([edges.starts[edge, 0], edges.ends[edge, 0]])
        middle: Doubles = self.points(ends).mean(axis=0, dtype=np.float64)
        return middle

    def edges(self) -> Edges:
        keys = np.empty(self.firsts[-1], np.uint32)
        for number, lot in enumerate(self.lots):
            _write_keys(lot, number, keys[self.firsts[number] : self.firsts[number + 1]])
        parted = [np.empty((2, 0, 2), np.intp)]
        for members in self._members():
            edges = self._shared(members)
            (a, b), (c, d) = (keys.take(corners).T for corners in edges)
            parted.append(np.stack(edges.where((a != b) | (c != d))))
        starts, ends = np.concatenate(parted, axis=1)
        batches = [*steps(len(starts), _AT_ONCE, None)] or [slice(0)]
        found = [self._classified(starts[some], ends[some]) for some in batches]
        return Edges(*map(np.concatenate, zip(*found, strict=True)))

    def _members(self) -> Iterator[list[int]]:
        members: dict[int, list[int]] = {}
        for number, each in enumerate(self.uses):
            if each.has_uvs:
                members.setdefault(self.objects[number], []).append(number)
        return iter(members.values())

    def _shared(self, members: list[int]) -> SharedEdges:
        """Within and between the uses of these numbers."""
        starts, stops = self._starts[members], self._starts[1:][members]
        lots = np.searchsorted(self.firsts, starts, side="right") - 1
        ranges = zip(lots, starts - self.firsts[lots], stops - self.firsts[lots], strict=True)
        points = [self.lots[lot].points(slice(start, stop)) for lot, start, stop in ranges]
        joined = points.pop() if len(points) == 1 else np.concatenate(points)
        edges = shared_edges(joined.reshape(-1, 3, 3))
        ends = np.cumsum(stops - starts)
        for corners in edges:
            corners += (stops - ends)[
                np.searchsorted(ends, corners, "right") if ends[1:].size else 0
            ]
        return edges

    def _classified(self, starts: Numbers, ends: Numbers) -> Edges:
        corners = np.stack([starts, ends], axis=1)  # (edges, ends, sides)
        values, lots = np.empty((*corners.shape, 9), np.float32), np.empty_like(corners)
        framed, mapped = np.empty((2, *corners.shape), bool)
        for number, (lot, own, local) in enumerate(self.by_lot(corners)):
            values[own], lots[own] = _values(lot, local), number
            framed[own] = (lot.uv_signs[local // 3] != 0) & (lot.areas[local // 3] > 0)
            mapped[own] = lot.first.image is not None
        gaps = turns(values[..., 0, :3], values[..., 1, :3]).max(axis=1)
        with np.errstate(over="ignore", invalid="ignore"):
            changes = values[..., 0, 3:] - values[..., 1, 3:]
            is_cut = (dots(changes[..., :2], changes[..., :2]) > UV_GAP**2).any(axis=1)
            is_turned = (dots(changes[..., 2:], changes[..., 2:]) > HARD_GAP**2).any(axis=1)
        is_border = lots[:, 0, 0] != lots[:, 0, 1]
        kinds = np.zeros(len(gaps), np.int8)
        kinds[(gaps <= _SOFT) & (is_cut | is_turned | is_border) & mapped[:, 0].all(axis=1)] = SEAM
        kinds[(gaps > _HARD) & ~is_cut & ~is_border] = UNSPLIT
        is_bent = is_cut & (_BROKEN_DEGREES[0] < gaps) & (gaps < _BROKEN_DEGREES[1])
        is_smooth = self._leans(starts[is_bent], ends[is_bent]) > _LEAST_LEAN * gaps[is_bent]
        kinds[np.flatnonzero(is_bent)[is_smooth]] = BROKEN
        kept = (kinds > 0) & framed[:, 0].all(axis=1)
        a, b = (self.points(each[kept, 0]).astype(np.float64) for each in (starts, ends))
        lengths = np.sqrt(dots(b - a, b - a)).clip(max=1e30).astype(np.float32)
        return Edges(starts[kept], ends[kept], kinds[kept], gaps[kept], lengths)

    def _leans(self, starts: Numbers, ends: Numbers) -> Floats:
        """The lesser angle by which the far corner's normal leans from its face, on either side."""
        thirds = 3 * (starts // 3) + 3 - starts % 3 - ends % 3
        leans = np.empty(thirds.shape, np.float32)
        for lot, own, local in self.by_lot(thirds):
            facing = unit(area_vectors(lot.points(3 * (local // 3)[:, None] + np.arange(3))))
            leans[own] = turns(lot.surface.own_normals_at(local), facing)
        least: Floats = leans.min(axis=1)
        return least


def _object(checked: CheckedUse) -> Hashable:
    return checked.drawn_with, checked.layer


def _values(lot: Lot, corners: Numbers | slice) -> Floats:
    """The normal, the UV and the tangent of each. Derivatives change everywhere, but their sign
    only at a mirror's edge."""
    mesh, tangents = lot.surface.own, lot.surface.tangents.reshape(-1, 4)[corners]
    assert mesh.uvs is not None
    indices = mesh.indices if mesh.uv_indices is None else mesh.uv_indices
    if not lot.frame.engine.reads_tangents:
        numbers = np.arange(corners.start, corners.stop) if isinstance(corners, slice) else corners
        tangents = np.zeros_like(tangents)
        tangents[:, 3] = lot.uv_signs[numbers // 3]
    uvs = mesh.uvs.take(indices[corners], axis=0)
    return np.hstack([lot.surface.own_normals_at(corners), uvs, tangents])


def _write_keys(lot: Lot, salt: int, keys: NDArray[np.uint32]) -> None:
    """A hash of each corner's values. An edge with equal ones on both sides needs no more."""
    factors = np.random.default_rng(salt).integers(1 << 31, size=9, dtype=np.uint32) * 2 + 1
    for batch in steps(len(keys) if lot.first.has_uvs else 0, _AT_ONCE, None):
        bits = _values(lot, batch).view(np.uint32)
        keys[batch] = np.einsum("ij,j->i", bits ^ (bits >> 16), factors.astype(np.uint32))
