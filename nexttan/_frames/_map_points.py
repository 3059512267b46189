"""Points on the meshes that use a map, at the centres of a grid over its image."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Doubles, Floats, Indices, Mask
from nexttan._base._errors import InputError
from nexttan._base._progress import steps
from nexttan._base._vectors import dots, unit
from nexttan._frames._fit import link_points
from nexttan._frames._map_frame import MapFrame
from nexttan._frames._surface import Surface, prepare_surface, uv_areas
from nexttan._geometry._edges import area_vectors
from nexttan._geometry._gpu_mesh import triangle_mesh
from nexttan._geometry._mesh import Mesh, checked_mesh
from nexttan._geometry._mesh_arrays import QuadRule
from nexttan._geometry._objects import Geometry
from nexttan._maps._raster import Raster
from nexttan._maps._texel_array import Wrap

Size = tuple[int, int]
Numbers = NDArray[np.intp]

_BATCH = 1 << 15
_MOST_LAYERS = 8  # UVs that cover the image more often than this tile it
_OVERHANG = 0.02  # past the image's edge, which careless layouts have
_REACH = 2.5  # of a point to its neighbours, in steps of the grid


class MapUse(NamedTuple):
    """A geometry that reads a map, on that map's UV set. The rest is as in a `Texture`.

    Uses with equal `matrix` share a space, so that their surfaces can meet.
    """

    geometry: Geometry
    uv_transform: Doubles | None = None
    strength: float = 1.0
    matrix: Doubles | None = None
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")


def lone_use(mesh: Mesh) -> MapUse:
    """For a `mesh` argument."""
    if checked_mesh(mesh).uvs is None:
        raise InputError("the mesh has no UVs, so a normal map has no place on it")
    return MapUse(Geometry.of(mesh))


class Footprint:
    """Where the triangles of a use lie on the image."""

    def __init__(self, use: MapUse, quads: QuadRule) -> None:
        self.use, self.mesh = use, triangle_mesh(use.geometry.mesh, quads)
        self.area = self.area_outside = 0.0
        for _, uvs in self.batches():
            areas = np.abs(uv_areas(uvs))
            self.area += areas.sum()
            if not -_OVERHANG <= uvs.min() <= uvs.max() <= 1 + _OVERHANG:
                is_outside = (np.abs(uvs - 0.5) > 0.5 + _OVERHANG).any(axis=(1, 2))
                self.area_outside += areas[is_outside].sum()

    def batches(self) -> Iterator[tuple[int, Floats]]:
        """The first triangle of each, and their UVs on the image's first tile."""
        mesh, matrix = self.mesh, self.use.uv_transform
        for batch in steps(mesh.face_count, _BATCH, None):
            uvs = corner_values(mesh, "uvs", slice(3 * batch.start, 3 * batch.stop))
            with np.errstate(over="ignore", invalid="ignore"):
                if matrix is not None:
                    moved = uvs[..., :1] * matrix[:2, 0] + uvs[..., 1:] * matrix[:2, 1]
                    uvs = np.nan_to_num(moved + matrix[:2, 2]).clip(-1e9, 1e9).astype(np.float32)
                if self.use.wrap == ("repeat", "repeat") and not 0 <= uvs.min() <= uvs.max() <= 1:
                    uvs = uvs - np.floor(uvs[:, :1] / 3 + uvs[:, 1:2] / 3 + uvs[:, 2:] / 3)
            yield batch.start, uvs

    def rasters(self, size: Size) -> Iterator[tuple[int, Raster]]:
        for first, uvs in self.batches():
            yield first, Raster(uvs, size, uv_origin=self.mesh.uv_origin)

    @property
    def turn(self) -> Floats:
        """The turn or mirror in its transform: ``xy @ turn`` follows the mesh's own UVs."""
        if self.use.uv_transform is None:
            return np.eye(2, dtype=np.float32)
        (a, b), (c, d) = np.nan_to_num(self.use.uv_transform[:2, :2]).clip(-1e9, 1e9)
        if self.mesh.uv_origin == "top-left":
            b, c = -b, -c
        sign = -1 if a * d < b * c else 1
        cos, sin = unit(np.array([a + sign * d, c - sign * b]), (1, 0))
        return np.array([[cos, -sign * sin], [sin, sign * cos]], np.float32)


def is_tiled(footprints: Sequence[Footprint]) -> bool:
    """Whether the map repeats across them, so that it cannot have been made for them."""
    area, outside = sum(f.area for f in footprints), sum(f.area_outside for f in footprints)
    return not (area <= _MOST_LAYERS and outside <= 0.01 * area)


@dataclass(frozen=True, eq=False)
class MapPoints:
    """In the order of `link_points`."""

    footprints: Sequence[Footprint]
    quads: QuadRule
    size: Size
    owners: Numbers
    """Which footprint each point lies on."""
    triangles: Numbers
    """And on which triangle of its mesh."""
    weights: Floats
    cells: Numbers
    """``row * width + column`` in the grid."""
    pairs: Indices
    origins: Doubles
    """For each footprint, the point and the length that `places` are measured from and in."""

    def __len__(self) -> int:
        return len(self.cells)

    def places(self, frame: MapFrame) -> "PointPlaces":
        """The same points of the image, on triangles as `frame` cuts and shades them."""
        triangles, weights = self.triangles.copy(), self.weights.copy()
        numbers, corners, total = np.empty_like(triangles), [], 0
        for owner, footprint in enumerate(self.footprints):
            own = np.flatnonzero(self.owners == owner)
            if not len(own):
                continue
            mesh = frame.triangles(footprint.use.geometry)
            if frame.quads != self.quads:
                triangles[own], weights[own] = _recut(footprint, mesh, triangles[own], weights[own])
            used, places = np.unique(triangles[own], return_inverse=True)
            numbers[own], total = total + places, total + len(used)
            corners.append(_framed_corners(mesh, used, self.origins[owner]))
        positions, uvs, normals, tangents = map(np.concatenate, zip(*corners, strict=True))
        origin = self.footprints[0].mesh.uv_origin
        mesh = Mesh(positions, uvs=uvs, normals=normals, tangents=tangents, uv_origin=origin)
        return PointPlaces(prepare_surface(mesh, frame.basis), numbers, weights)


class PointPlaces(NamedTuple):
    """Points on a surface that has only the triangles that they lie on."""

    surface: Surface
    triangles: Numbers
    weights: Floats

    def positions(self) -> Floats:
        return self.surface.positions_at(self.triangles, self.weights)

    def shade(self, normals: Floats) -> Floats:
        return self.surface.to_world(normals, self.triangles, self.weights)

    def rays(self) -> Floats:
        """The interpolated normals."""
        return self.shade(np.array([0, 0, 1], np.float32))

    def facing(self) -> Floats:
        """The triangles' own normals."""
        return unit(area_vectors(self.surface.positions)).astype(np.float32)[self.triangles]


def map_points(footprints: Sequence[Footprint], frame: MapFrame, size: Size) -> MapPoints | None:
    """A point for each triangle at each centre of a grid of `size`, if there are any."""
    found = [
        (np.full(len(band.texels), owner), first + band.triangles, band.weights, band.texels)
        for owner, footprint in enumerate(footprints)
        for first, raster in footprint.rasters(size)
        for band in raster.fragments(layers=_MOST_LAYERS)
    ]
    if not sum(len(columns[0]) for columns in found):
        return None
    owners, triangles, weights, cells = map(np.concatenate, zip(*found, strict=True))
    unlinked, origins = np.empty((0, 2), np.uint32), _origins(footprints)
    shared, triangles = (footprints, frame.quads, size), triangles.astype(np.intp)
    places = MapPoints(*shared, owners, triangles, weights, cells, unlinked, origins).places(frame)
    reaches = _REACH * _grid_steps(places, footprints, owners, size)
    order, pairs = link_points(places.positions(), places.rays(), reaches)
    owners, triangles, weights, cells = (a[order] for a in (owners, triangles, weights, cells))
    return MapPoints(*shared, owners, triangles, weights, cells, pairs, origins)


def coverage(footprints: Sequence[Footprint], size: Size) -> Mask:
    """The texels whose centres they cover."""
    covered = np.zeros(size[::-1], bool)
    small = []  # drawn together, since each raster costs a pass over the image
    for footprint in footprints:
        for _, uvs in footprint.batches():
            small.append(uvs)
            if sum(map(len, small)) >= _BATCH:
                covered |= _covered_by(small, footprint, size)
                small = []
    return covered | _covered_by(small, footprints[0], size) if small else covered


def _covered_by(uvs: list[Floats], footprint: Footprint, size: Size) -> Mask:
    return Raster(np.concatenate(uvs), size, uv_origin=footprint.mesh.uv_origin).depths() > 0


def _origins(footprints: Sequence[Footprint]) -> Doubles:
    """They bring each space to a size of one, where float32 is safe, and apart from the others."""
    spaces: dict[bytes, list[int]] = {}
    for owner, footprint in enumerate(footprints):
        matrix = footprint.use.matrix
        spaces.setdefault(b"" if matrix is None else matrix.tobytes(), []).append(owner)
    origins = np.empty((len(footprints), 4))
    for number, owners in enumerate(spaces.values()):
        columns = [footprints[owner].mesh.positions.T for owner in owners]
        low = np.array([min(float(xyz[k].min()) for xyz in columns) for k in range(3)])
        high = np.array([max(float(xyz[k].max()) for xyz in columns) for k in range(3)])
        length = (high - low).max() or 1.0
        berth = np.array([number // 16, number // 4 % 4, number % 4])
        origins[owners] = *(low - 2 * length * berth), length
    return origins


def corner_values(mesh: Mesh, name: str, corners: Numbers | slice = slice(None)) -> Floats:
    """(triangles, 3, width) of "positions", "uvs" or "normals"."""
    own = {"positions": None, "uvs": mesh.uv_indices, "normals": mesh.normal_indices}[name]
    indices = (mesh.indices if own is None else own)[corners]
    values: Floats = getattr(mesh, name).take(indices, axis=0)
    return values.reshape(-1, 3, values.shape[-1])


def _corners(triangles: Numbers) -> Numbers:
    return (3 * triangles[:, None] + np.arange(3)).reshape(-1)


def _framed_corners(mesh: Mesh, triangles: Numbers, origin: Doubles) -> tuple[Floats, ...]:
    assert mesh.tangents is not None
    corners = _corners(triangles)
    positions, uvs, normals = (
        corner_values(mesh, name, corners).reshape(len(corners), -1)
        for name in ("positions", "uvs", "normals")
    )
    positions = ((positions - origin[:3]) / origin[3]).astype(np.float32)
    return positions, uvs, normals, mesh.tangents.take(corners, axis=0)


def _grid_steps(
    places: PointPlaces, footprints: Sequence[Footprint], owners: Numbers, size: Size
) -> Floats:
    """About how far apart the points near each one lie."""
    surface, triangles = places.surface, places.triangles
    spans = area_vectors(surface.positions)
    with np.errstate(all="ignore"):
        transforms = [np.eye(3) if (m := f.use.uv_transform) is None else m for f in footprints]
        scales = np.abs([m[0, 0] * m[1, 1] - m[0, 1] * m[1, 0] for m in transforms])
        cells = np.abs(uv_areas(surface.uvs))[triangles] * scales[owners] * size[0] * size[1]
        squares = np.sqrt(dots(spans, spans))[triangles] / 2 / cells
    steps: Floats = np.sqrt(np.nan_to_num(squares).clip(0, 0.1)).astype(np.float32)
    return steps


def _recut(
    footprint: Footprint, other: Mesh, triangles: Numbers, weights: Floats
) -> tuple[Numbers, Floats]:
    """The places that have the same UVs once quads are cut as in `other`."""
    sizes = footprint.use.geometry.mesh.face_sizes
    if sizes is None:
        return triangles, weights
    ends = np.cumsum(sizes.astype(np.intp) - 2)
    faces = np.searchsorted(ends, triangles, side="right")
    partners = np.where(sizes[faces] == 4, 2 * ends[faces] - 3 - triangles, triangles)
    uvs = (corner_values(footprint.mesh, "uvs", _corners(triangles)) * weights[..., None]).sum(1)
    own, beside = (
        _barycentric(corner_values(other, "uvs", _corners(each)), uvs)
        for each in (triangles, partners)
    )
    moves = beside.min(axis=1) > own.min(axis=1)
    return np.where(moves, partners, triangles), np.where(moves[:, None], beside, own).clip(-1, 2)


def _barycentric(corners: Floats, points: Floats) -> Floats:
    """A triangle without area has -1 for its first corner, so that it is never the better."""
    arms = np.subtract(corners, points[:, None], dtype=np.float64)
    a, b = np.roll(arms, -1, axis=1), np.roll(arms, -2, axis=1)
    areas = a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]
    total = areas.sum(axis=1, keepdims=True)
    weights: Floats = np.where(total != 0, areas / np.where(total != 0, total, 1), (-1, 1, 1))
    return weights.clip(-1e6, 1e6).astype(np.float32)
