"""Where the evidence on a map is gathered: all that does not depend on its texels."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from nexttan._base._checks import Floats, Mask
from nexttan._base._vectors import dots
from nexttan._frames._borders import border_points
from nexttan._frames._engines import TANGENT_BASES
from nexttan._frames._map_points import (
    Footprint,
    MapPoints,
    MapUse,
    PointPlaces,
    Size,
    coverage,
    is_tiled,
    map_points,
)
from nexttan._frames._readings import Reading
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._objects import Geometry

_MOST_USES = 64
_MOST_POINTS, _FEW_TEXELS = 12_000, 2_000
_FINE_MESH = 200_000  # triangles


class Probe:
    """Points, which it shades under any reading."""

    def __init__(self, points: MapPoints) -> None:
        self.points = points
        self._turns = np.stack([footprint.turn for footprint in points.footprints])
        self._places: dict[tuple[object, ...], PointPlaces] = {}

    def places(self, reading: Reading) -> PointPlaces:
        """The bases that read tangents are built from the same vectors, and so are the others."""
        key = reading.tangents if reading.basis in TANGENT_BASES else None, reading.quads
        if key not in self._places:
            self._places[key] = self.points.places(reading.frame)
        places = self._places[key]
        return places._replace(surface=replace(places.surface, basis=reading.basis))

    def shade(self, texels: Floats, reading: Reading, *, as_seen: bool = False) -> Floats:
        """The normals in space of a texel at each point. A baker writes for a strength of one, so
        the materials' own counts only `as_seen`."""
        turns = (reading.matrix[None, :, :, None] * self._turns[:, None]).sum(axis=2)
        if as_seen:
            strengths = np.nan_to_num([each.use.strength for each in self.points.footprints])
            turns *= strengths.clip(-1e6, 1e6)[:, None, None]
        are_alike = (turns == turns[0]).all()
        turns = turns[:1] if are_alike else turns.take(self.points.owners, axis=0)
        normals = texels.copy()
        for k in range(2):
            normals[:, k] = texels[:, 0] * turns[:, 0, k] + texels[:, 1] * turns[:, 1, k]
        return self.places(reading).shade(normals)


class Sampling:
    """A bounded number of points on the largest uses of an image of `size`, or else on a plane."""

    def __init__(self, uses: Sequence[MapUse], stated: Reading, size: Size) -> None:
        self._uses, self._stated, self._size = uses, stated, size

    @property
    def footprints(self) -> Sequence[Footprint]:
        """None, if the map tiles or has no uses."""
        return self._on_meshes.footprints if self._on_meshes else ()

    @property
    def is_fine(self) -> bool:
        """Whether the triangles are so small that their edges and their cut show nothing."""
        return sum(footprint.mesh.face_count for footprint in self.footprints) > _FINE_MESH

    @cached_property
    def ships_tangents(self) -> bool:
        return any(footprint.mesh.tangents is not None for footprint in self.footprints)

    @cached_property
    def has_quads(self) -> bool:
        sizes = (footprint.use.geometry.mesh.face_sizes for footprint in self.footprints)
        return any(each is not None and (each == 4).any() for each in sizes)

    @cached_property
    def grid(self) -> Probe:
        points = self._on_meshes or self._points_on(
            [Footprint(_plane(self._size), self._stated.quads)]
        )
        assert points is not None
        return Probe(points)

    @cached_property
    def borders(self) -> Probe | None:
        if not self._on_meshes or self.is_fine:
            return None
        points = border_points(self._on_meshes, self._size)
        return Probe(points) if points else None

    @cached_property
    def covered(self) -> Mask:
        if self.footprints:
            covered = np.pad(self._coverage(), 1, mode="edge")
            rows = covered[:-2] & covered[1:-1] & covered[2:]
            inside: Mask = rows[:, :-2] & rows[:, 1:-1] & rows[:, 2:]
            if inside.any():
                return inside
        return np.ones(self._size[::-1], bool)

    def _coverage(self) -> Mask:
        """A fine mesh is not drawn again: the cells of the grid are near enough."""
        if not self.is_fine:
            return coverage(self.footprints, self._size)
        (columns, rows), (width, height) = self.grid.points.size, self._size
        cells = np.zeros((rows, columns), bool)
        cells.reshape(-1)[self.grid.points.cells] = True
        return cells[np.arange(height) * rows // height][:, np.arange(width) * columns // width]

    @cached_property
    def rays(self) -> Floats:
        """The smooth normals on the grid."""
        return self.grid.places(self._stated).rays()

    @cached_property
    def leans(self) -> Floats:
        """From each smooth normal towards its face's own, or zero where that faces away.

        What they all share is taken off, since it is no smoothing.
        """
        facing = self.grid.places(self._stated).facing()
        along = dots(facing, self.rays)[:, None]
        leans = np.where(along > 0, facing - along * self.rays, 0)
        centred: Floats = (leans - leans.mean(axis=0, dtype=np.float64)).astype(np.float32)
        return centred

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
        step = max(float(np.sqrt(texels / _MOST_POINTS)), 2.0 if texels > _FEW_TEXELS else 1.0)
        size = max(round(width / step), 1), max(round(height / step), 1)
        return map_points(footprints, self._stated.frame, size)


def _plane(size: Size) -> MapUse:
    square = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
    return MapUse(Geometry.of(Mesh(square * (*size, 0), [0, 1, 2, 0, 2, 3], uvs=square[:, :2])))
