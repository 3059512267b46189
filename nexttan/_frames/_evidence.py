"""What a map and the meshes that use it say for each reading. Nothing is measured until asked."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nexttan._base._checks import Doubles, Floats, Indices, Mask
from nexttan._base._vectors import dots, unit
from nexttan._frames._engines import TANGENT_BASES
from nexttan._frames._fit import fit_surface
from nexttan._frames._green import Curl, read_curl, slopes_of
from nexttan._frames._map_points import (
    Footprint,
    MapPoints,
    MapUse,
    PointPlaces,
    coverage,
    is_tiled,
    map_points,
)
from nexttan._frames._readings import Reading
from nexttan._geometry._angles import angular_error
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._objects import Geometry
from nexttan._maps._resizing import resize

_MOST_USES = 64
_MOST_POINTS = 12_000
_REGION = 64  # points, which is a node of their tree
_PULL, _STEPS = 0.001, 20
_FAINT_LEAN = 2e-4  # a tilt times a lean, in radians, that rounding can explain
_SOFT = np.cos(np.radians(30))  # between the faces of a seam that hides no crease

_PLANE = Mesh(
    [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]],
    [0, 1, 2, 0, 2, 3],
    uvs=[[0, 0], [1, 0], [1, 1], [0, 1]],
)


class Score(NamedTuple):
    """How far a reading's normals are from those of a real surface, in degrees."""

    misfit: float
    """The mean angle by which they miss those of the nearest one."""
    regions: Doubles
    """Each patch of the mesh's part in that."""
    seams: float
    """Their mean jump across UV seams."""


class Evidence:
    """`normals` is the map, decoded as green up. Without `uses` it lies on a plane."""

    def __init__(self, normals: Floats, uses: Sequence[MapUse], stated: Reading) -> None:
        self.normals, self.stated = normals, stated
        self._sampling = _Sampling(uses, stated, (normals.shape[1], normals.shape[0]))
        self._scores: dict[Reading, Score] = {}
        self._worlds: dict[Reading, Floats] = {}

    def with_map(self, normals: Floats) -> "Evidence":
        """That of another map of the same size, on the same points."""
        assert normals.shape == self.normals.shape
        other = Evidence(normals, (), self.stated)
        other._sampling = self._sampling
        return other

    @property
    def is_baked(self) -> bool:
        """Whether it can have been made for its meshes. If not, only the axes can be judged."""
        return bool(self._sampling.footprints)

    @property
    def covered(self) -> Mask:
        """The texels inside islands, without their borders; or all, if there are none to tell."""
        return self._sampling.covered

    @property
    def meshes(self) -> list[Mesh]:
        """Those that are sampled, as their files have them."""
        return [footprint.use.geometry.mesh for footprint in self._sampling.footprints]

    @property
    def scored(self) -> list[Reading]:
        return list(self._scores)

    @cached_property
    def curl(self) -> Curl:
        return read_curl(*self._slopes)

    @cached_property
    def tilt(self) -> float:
        """The mean angle from flat of the broad relief, which is all that the fit sees."""
        return _mean(angular_error(self._broad, [0, 0, 1]))

    def misfit(self, reading: Reading) -> float:
        return self.score(reading).misfit

    def score(self, reading: Reading) -> Score:
        if reading not in self._scores:
            self._scores[reading] = self._measure(reading, self._world(reading))
        return self._scores[reading]

    def misfit_along(self, start: Reading, end: Reading, share: float) -> float:
        """That of normals which lie a `share` of the way from one reading's to the other's."""
        normals = unit((1 - share) * self._world(start) + share * self._world(end))
        return self._measure(end, normals.astype(np.float32)).misfit

    def lean(self, reading: Reading) -> float:
        """From -1 to 1: how its normals follow the way from the smooth ones to the faces' own."""
        tilts, leans = self._world(reading) - self._sampling.rays, self._sampling.leans
        sizes = _mean(dots(tilts, tilts)) * _mean(dots(leans, leans))
        return _mean(dots(tilts, leans)) / (math.sqrt(sizes) + _FAINT_LEAN)

    def apart(self, a: Reading, b: Reading) -> float:
        """The mean angle between the broad relief of two readings."""
        return _mean(angular_error(self._world(a), self._world(b)))

    def degrees(self, a: Reading, b: Reading) -> float:
        """The mean angle between the normals that two readings shade with, strength included."""
        if a == b:
            return 0.0
        shade, gains = self._sampling.shade, self._sampling.strengths
        return _mean(angular_error(shade(self._fine, a, gains), shade(self._fine, b, gains)))

    @cached_property
    def _slopes(self) -> tuple[Floats, Floats, Mask]:
        return slopes_of(self.normals, self.covered)

    @cached_property
    def _broad(self) -> Floats:
        """At each point, the normal of the mean slope of its cell."""
        points, (across, up, usable) = self._sampling.points, self._slopes
        images: list[ArrayLike] = [across, up, usable.view(np.uint8)]
        sums = [resize(image, points.size).reshape(-1)[points.cells] for image in images]
        return unit(np.column_stack(sums), (0, 0, 1)).astype(np.float32)

    @cached_property
    def _fine(self) -> Floats:
        """The texel at each point."""
        (columns, rows), (height, width, _) = self._sampling.points.size, self.normals.shape
        row, column = np.divmod(self._sampling.points.cells, columns)
        texels = self.normals[
            (2 * row + 1) * height // (2 * rows), (2 * column + 1) * width // (2 * columns)
        ]
        return np.where(np.isfinite(texels).all(axis=1, keepdims=True), texels, self._broad)

    def _world(self, reading: Reading) -> Floats:
        """At a strength of one, which is what a baker writes for."""
        if reading not in self._worlds:
            self._worlds[reading] = self._sampling.shade(
                self._broad, reading, np.ones(1, np.float32)
            )
        return self._worlds[reading]

    def _measure(self, reading: Reading, world: Floats) -> Score:
        sampling = self._sampling
        positions, pairs = sampling.places(reading).positions(), sampling.points.pairs
        fit = fit_surface(positions, sampling.rays, world, pairs, pull=_PULL, steps=_STEPS)
        regions = np.degrees(np.bincount(pairs[:, 0] // _REGION, fit.misfits) / max(len(pairs), 1))
        return Score(float(regions.sum()), regions, _mean(angular_error(*world[sampling.seams.T])))


def _mean(values: NDArray[np.floating]) -> float:
    return float(values.sum(dtype=np.float64)) / max(len(values), 1)


class _Sampling:
    """All that does not depend on the texels."""

    def __init__(self, uses: Sequence[MapUse], stated: Reading, size: tuple[int, int]) -> None:
        self._uses, self._stated, self._size = uses, stated, size
        self._places: dict[tuple[object, ...], PointPlaces] = {}

    @cached_property
    def _on_meshes(self) -> MapPoints | None:
        distinct = {
            (use.geometry, None if use.uv_transform is None else use.uv_transform.tobytes()): use
            for use in self._uses
            if use.geometry.mesh.uvs is not None and use.geometry.mesh.face_count
        }
        largest = sorted(distinct.values(), key=lambda use: -use.geometry.mesh.face_count)
        footprints = [Footprint(use, self._stated.quads) for use in largest[:_MOST_USES]]
        return None if is_tiled(footprints) else self._points_on(footprints)

    def _points_on(self, footprints: Sequence[Footprint]) -> MapPoints | None:
        width, height = self._size
        texels = sum(footprint.area for footprint in footprints) * width * height
        step = max(float(np.sqrt(texels / _MOST_POINTS)), 1.0)
        size = max(round(width / step), 1), max(round(height / step), 1)
        return map_points(footprints, self._stated.frame, size)

    @cached_property
    def points(self) -> MapPoints:
        if self._on_meshes is not None:
            return self._on_meshes
        plane = replace(_PLANE, positions=_PLANE.positions * (*self._size, 0))
        points = self._points_on([Footprint(MapUse(Geometry.of(plane)), self._stated.quads)])
        assert points is not None
        return points

    @property
    def footprints(self) -> Sequence[Footprint]:
        return self._on_meshes.footprints if self._on_meshes else ()

    @cached_property
    def covered(self) -> Mask:
        if self.footprints:
            covered = np.pad(coverage(self.footprints, self._size), 1, mode="edge")
            rows = covered[:-2] & covered[1:-1] & covered[2:]
            inside: Mask = rows[:, :-2] & rows[:, 1:-1] & rows[:, 2:]
            if inside.any():
                return inside
        return np.ones(self._size[::-1], bool)

    def places(self, reading: Reading) -> PointPlaces:
        """The bases that read tangents are built from the same vectors, and so are the others."""
        key = reading.tangents, reading.quads, reading.basis in TANGENT_BASES
        if key not in self._places:
            self._places[key] = self.points.places(reading.frame)
        places = self._places[key]
        return places._replace(surface=replace(places.surface, basis=reading.basis))

    def shade(self, texels: Floats, reading: Reading, gains: Floats) -> Floats:
        """The normals in space of a texel at each point. `gains` are for each footprint."""
        turns = (reading.matrix[None, :, :, None] * self._turns[:, None]).sum(axis=2)
        turns = (turns * gains[:, None, None]).take(self.points.owners, axis=0)
        normals = texels.copy()
        for k in range(2):
            normals[:, k] = texels[:, 0] * turns[:, 0, k] + texels[:, 1] * turns[:, 1, k]
        return self.places(reading).shade(normals)

    @cached_property
    def _turns(self) -> Floats:
        return np.stack([footprint.turn for footprint in self.points.footprints])

    @cached_property
    def strengths(self) -> Floats:
        strengths = np.nan_to_num([footprint.use.strength for footprint in self.points.footprints])
        return np.array(strengths.clip(-1e6, 1e6), np.float32)

    @cached_property
    def rays(self) -> Floats:
        return self.places(self._stated).rays()

    @cached_property
    def _facing(self) -> Floats:
        return self.places(self._stated).facing()

    @cached_property
    def leans(self) -> Floats:
        """From each smooth normal towards its face's own, or zero where that faces away."""
        along = dots(self._facing, self.rays)[:, None]
        return np.where(along > 0, self._facing - along * self.rays, 0).astype(np.float32)

    @cached_property
    def seams(self) -> Indices:
        """The pairs that lie apart on the image, and whose faces meet without a crease."""
        pairs = self.points.pairs
        rows, columns = np.divmod(self.points.cells[pairs], self.points.size[0])
        apart = np.abs(rows[:, 0] - rows[:, 1]) + np.abs(columns[:, 0] - columns[:, 1]) > 6
        pairs = pairs[apart]
        soft: Indices = pairs[dots(*self._facing[pairs.T]) > _SOFT]
        return soft
