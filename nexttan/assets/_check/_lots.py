"""Uses that are read alike, joined into one mesh, so that a thousand parts cost as little as one.

A lot keeps a few numbers for each triangle. All else is gathered for the triangles that need it.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Doubles, Floats, Mask
from nexttan._base._vectors import dots
from nexttan._frames._surface import Surface, TangentSource, uv_areas
from nexttan._geometry._edges import area_vectors
from nexttan._geometry._gpu_mesh import triangle_mesh
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._mesh_arrays import with_uvs
from nexttan._geometry._pieces import join
from nexttan.assets._check._checked_use import CheckedUse
from nexttan.assets._check._faults import Fault
from nexttan.assets._check._findings import Code, Severity
from nexttan.io._textures import image_uvs

Numbers = NDArray[np.intp]

#: The share of a part's area below which a fault is only information. Sound models have a few
#: folded or collapsed triangles, where nobody sees them.
NOTICEABLE = 0.01

#: UVs that cover the image more often than this tile it.
MOST_LAYERS = 8

#: A triangle that is this much lower than it is long has no plane, or in UV no winding, to trust.
_SLIVER = 1e-4
_MOST_JOINED = 1 << 17  # corners; a larger mesh is not copied
_SAMPLES_A_TRIANGLE, _FEWEST_SAMPLES, _FEWEST_A_PART, _MOST_SAMPLES = 16, 1 << 12, 64, 1 << 16


class AreaSamples(NamedTuple):
    """Points spread evenly over each part. `surface` has the triangle of each, in their order."""

    triangles: Numbers
    surface: Surface
    weights: Doubles
    owners: Numbers
    areas: Doubles
    """What each stands for."""

    def uvs(self) -> Floats:
        return self.surface.uvs_at(np.arange(len(self.weights)), self.weights)

    def to_world(self, normals: Floats) -> Floats:
        return self.surface.to_world(normals, np.arange(len(self.weights)), self.weights)


class Lot:
    """Its triangles are numbered on from one of its `uses` to the next."""

    def __init__(self, uses: Sequence[CheckedUse]) -> None:
        self.uses, self.first = uses, uses[0]
        self.frame = self.first.frame.as_drawn(self.first.use.geometry)
        meshes = [self._triangles(each) for each in uses]
        self.starts = np.cumsum([0, *(mesh.face_count for mesh in meshes)])
        texture, matrix = self.first.texture, self.first.stretch
        placing = texture.uv_transform if texture else None
        self.surface = self.frame.indexed(join(meshes), matrix, placing)
        self._tangents: dict[TangentSource, Floats] = {}
        count = len(self.surface)
        #: Zero for slivers.
        self.areas = np.empty(count, np.float32)
        #: 1, or -1 where the UVs are mirrored, or 0 where they have no area.
        self.uv_signs = np.empty(count, np.int8)
        #: Where all three normals point behind the triangle, by more than smoothing explains.
        self.against_winding = np.empty(count, bool)
        for batch in self.surface.batches():
            self._survey(batch)

    def __len__(self) -> int:
        return len(self.surface)

    def owners(self, triangles: Numbers) -> Numbers:
        """Which of the `uses` each belongs to."""
        return np.searchsorted(self.starts, triangles, side="right") - 1

    def by_use(self, values: NDArray[np.floating]) -> Doubles:
        """The sums of values for each triangle."""
        sums: Doubles = np.add.reduceat(values, self.starts[:-1], dtype=np.float64)
        return sums

    def shares(self, triangles: Mask) -> Doubles:
        """Of each use's area."""
        return self.by_use(self.areas * triangles) / np.maximum(self.by_use(self.areas), 1e-300)

    def normals(self, triangles: slice | Numbers = slice(None)) -> Floats:
        """(triangles, 3, 3), at unit length."""
        corners = 3 * self.surface.numbers_of(triangles)[:, None] + np.arange(3)
        return self.surface.own_normals_at(corners)

    def tangents(self, source: TangentSource) -> Floats:
        """(triangles, 3, 4). Shipped ones are as they are stored."""
        if source in self._tangents:
            return self._tangents[source]
        frame = replace(self.first.frame, tangents=source)
        found = [each.triangles(frame).tangents for each in self.uses]
        joined = found[0] if len(found) == 1 else np.concatenate(found)  # type: ignore[arg-type]
        assert joined is not None
        tangents: Floats = joined.reshape(-1, 3, 4)
        if len(found) > 1:  # small, but slow to gather
            self._tangents[source] = tangents
        return tangents

    def image_uvs(self, triangles: slice = slice(None)) -> Floats:
        """On the image's first tile, if it repeats."""
        texture = self.first.texture
        assert texture
        uvs = image_uvs(texture, self.surface.uvs_of(triangles))
        with np.errstate(over="ignore", invalid="ignore"):
            if texture.wrap == ("repeat", "repeat") and not 0 <= uvs.min() <= uvs.max() <= 1:
                uvs = uvs - np.floor((uvs[:, :1] + uvs[:, 1:2] + uvs[:, 2:]) / 3)
        return uvs

    @cached_property
    def image_areas(self) -> tuple[Doubles, Doubles]:
        """For each use, the area of its UVs on the image, and of those that cross its border."""
        areas, crosses = np.empty(len(self), np.float32), np.zeros(len(self), bool)
        with np.errstate(over="ignore", invalid="ignore"):
            for batch in self.surface.batches():
                uvs = self.image_uvs(batch)
                areas[batch] = np.nan_to_num(np.abs(uv_areas(uvs)), nan=np.inf).clip(max=1e30)
                crosses[batch][np.flatnonzero(~(np.abs(uvs - 0.5) <= 0.52)) // 6] = True
        return self.by_use(areas), self.by_use(areas * crosses)

    @cached_property
    def are_baked(self) -> Mask:
        """For each use, whether its map may be a bake, since it does not repeat across it."""
        if self.first.image is None:
            return np.zeros(len(self.uses), bool)
        areas, crossing = self.image_areas
        return (crossing <= 0.01 * areas) & (areas <= MOST_LAYERS)

    def samples(self) -> AreaSamples:
        """None lie on a triangle whose normals are on its back, which has its own finding."""
        areas = np.where(self.against_winding, 0, self.areas)
        sums, sizes = self.by_use(areas), np.diff(self.starts)
        counts = np.maximum(_SAMPLES_A_TRIANGLE * sizes, _FEWEST_SAMPLES)
        counts = np.maximum(counts * min(_MOST_SAMPLES / counts.sum(), 1), _FEWEST_A_PART)
        counts = np.where((sums > 0) & np.isfinite(sums), counts, 0).astype(np.intp)
        density = np.repeat(counts / np.maximum(sums, 1e-300), sizes)
        totals = np.cumsum(np.where(density > 0, areas, 0) * density)
        triangles = np.searchsorted(totals, np.arange(counts.sum()) + 0.5).clip(max=len(self) - 1)
        weights = np.random.default_rng(0).dirichlet((1, 1, 1), len(triangles))
        owners = self.owners(triangles)
        each = (sums / np.maximum(counts, 1))[owners]
        return AreaSamples(triangles, self.surface.some(triangles), weights, owners, each)

    def faults(
        self,
        code: Code,
        triangles: Mask,
        text: str,
        advice: str,
        severities: Sequence[Severity | None],
        degrees: NDArray[np.floating] | None = None,
    ) -> Iterator[Fault]:
        """One for each use with a severity and such triangles, at the worst or the largest."""
        which = np.flatnonzero(triangles)
        sizes = (self.areas if degrees is None else degrees)[which]
        for owner, count, worst in worst_of_each(self.owners(which), sizes):
            if severity := severities[owner]:
                most = None if degrees is None else float(sizes[worst])
                point = self.points(3 * which[worst] + np.arange(3)).mean(axis=0, dtype=np.float64)
                yield Fault(code, severity, text, advice, self.uses[owner], count, most, point)

    def if_noticeable(self, triangles: Mask, severity: Severity) -> list[Severity]:
        """For each use: `severity`, or "info" where the triangles are too few to see."""
        return [severity if share > NOTICEABLE else "info" for share in self.shares(triangles)]

    def points(self, corners: Numbers | slice) -> Floats:
        mesh = self.surface.own
        return mesh.positions.take(mesh.indices[corners], axis=0)

    def _triangles(self, checked: CheckedUse) -> Mesh:
        """As the target shades them. Zeros stand in for UVs and tangents that nothing reads."""
        if checked.image is None:
            mesh = with_uvs(triangle_mesh(checked.use.mesh, checked.frame.quads))
            zeros = np.zeros((mesh.corner_count, 4), np.float32)
            return replace(mesh, tangents=zeros, colors=None, color_indices=None)
        return checked.triangles(self.frame)

    def _survey(self, batch: slice) -> None:
        positions = self.points(slice(3 * batch.start, 3 * batch.stop)).reshape(-1, 3, 3)
        uvs = self.surface.uvs_of(batch)
        vectors = area_vectors(positions)
        lengths = np.sqrt(dots(vectors, vectors))
        areas = np.where(_is_sliver(positions, lengths / 2), 0, lengths / 2)
        self.areas[batch] = areas.clip(max=1e30)
        a, b, c = dots(self.normals(batch), vectors[:, None]).T
        is_behind = (np.maximum(np.maximum(a, b), c) < 0) & (a + b + c < -1.5 * lengths)
        self.against_winding[batch] = is_behind & (areas > 0)
        flat = uv_areas(uvs) * (1 if self.surface.uv_origin == "bottom-left" else -1)
        self.uv_signs[batch] = np.where(_is_sliver(uvs, np.abs(flat)), 0, np.sign(flat))


def lots_of(uses: Sequence[CheckedUse], earlier: Sequence[Lot] = ()) -> list[Lot]:
    """Those of `earlier` whose meshes no edit has changed are used again."""
    kinds: dict[Hashable, list[list[CheckedUse]]] = {}
    room: dict[Hashable, int] = {}
    for each in uses:
        kind, corners = _kind(each), each.use.mesh.corner_count
        if corners > room.get(kind, 0):
            kinds.setdefault(kind, []).append([])
            room[kind] = _MOST_JOINED
        kinds[kind][-1].append(each)
        room[kind] -= corners
    made = {_identity(lot.uses): lot for lot in earlier}
    return [made.get(_identity(some)) or Lot(some) for lots in kinds.values() for some in lots]


def _identity(uses: Sequence[CheckedUse]) -> Hashable:
    return _kind(uses[0]), *((each.number, each.use.geometry) for each in uses)


def worst_of_each(owners: Numbers, sizes: NDArray[np.floating]) -> Iterator[tuple[int, int, int]]:
    """For each owner that occurs: its number, how often it does, and the place of its largest."""
    order = np.lexsort((-sizes, owners))
    found, firsts, counts = np.unique(owners[order], return_index=True, return_counts=True)
    return zip(found.tolist(), counts.tolist(), order[firsts].tolist(), strict=True)


def _kind(checked: CheckedUse) -> Hashable:
    reading: Hashable = None
    if slot := checked.slot:
        texture, matrix = slot.texture, slot.texture.uv_transform
        placing = texture.uv_set, texture.wrap, None if matrix is None else matrix.tobytes()
        decoding = texture.scale, texture.bias, texture.color_space
        reading = checked.image, slot.slot, repr(slot.strength), slot.green, placing, decoding
    shape = None if checked.stretch is None else checked.stretch.tobytes()
    return reading, checked.layer, checked.has_uvs, checked.has_tangents, shape


def _is_sliver(corners: Floats, areas: Doubles) -> Mask:
    sides = np.subtract(corners[:, 1:], corners[:, :1], dtype=np.float64)
    squares = dots(sides, sides)
    thin: Mask = areas <= _SLIVER / 2 * np.maximum(squares[:, 0], squares[:, 1])
    return thin
