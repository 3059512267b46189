"""The mesh whose detail is baked."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from nexttan import _core
from nexttan._baking._parts import BATCH, HighPart, PartPlaces, interpolate_indexed
from nexttan._base._checks import Doubles, Floats, Indices, Mask, packed
from nexttan._base._progress import steps
from nexttan._base._vectors import dots
from nexttan._frames._surface import interpolate_at
from nexttan._geometry._edges import area_vectors
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._normals import with_unit_normals
from nexttan._geometry._pieces import join, members_of
from nexttan._geometry._rays import RayCaster, RayHits, check_reach
from nexttan._geometry._triangulate import triangulate
from nexttan._geometry._welding import weld_points

Rows = slice | NDArray[np.intp]

_REVERSED = [0, 2, 1]


class HighSurface:
    """Parts as one mesh of triangles, ready to be hit. Without normals of its own it is smooth.

    With `two_sided`, triangles are turned to agree with their neighbours, and either side is hit.
    """

    def __init__(self, parts: Sequence[HighPart], *, two_sided: bool = False) -> None:
        self.parts, self.two_sided = parts, two_sided
        mesh = parts[0].mesh if len(parts) == 1 else join([_shape(part.mesh) for part in parts])
        check_reach("high", mesh.positions)
        self.positions, self.has_own_normals = mesh.positions, mesh.normals is not None
        self._turned: Mask | None = None
        if two_sided:
            self.indices, self.normals, self._turned = _oriented(mesh)
        else:
            self.indices, self.normals = _triangles(mesh)
        self._starts = np.cumsum([0, *(part.triangle_count for part in parts)], dtype=np.int32)
        self.caster = RayCaster(self.positions, self.indices)

    @cached_property
    def bounds(self) -> Doubles:
        """(2, 3): the least and the greatest point."""
        return np.array([(axis.min(), axis.max()) for axis in self.positions.T], np.float64).T

    def cast(self, origins: Floats, directions: Floats, lengths: Floats) -> RayHits:
        """The first face that looks toward each ray."""
        return self.caster.cast(origins, directions, lengths, skip_back_faces=not self.two_sided)

    def points_at(self, hits: RayHits) -> Floats:
        return interpolate_indexed(self.positions, self.indices, hits.triangles, hits.weights)

    def normals_at(self, hits: RayHits) -> Floats:
        """On the side that was hit. Interpolated, so shorter than unit; zero for a miss."""
        return self._facing(hits, interpolate_at(self.normals, hits.triangles, hits.weights))

    def faces_at(self, hits: RayHits) -> Floats:
        """The triangles' own normals on the side that was hit, of any length."""
        vectors = area_vectors(self.positions[self.indices[hits.triangles]])
        return self._facing(hits, vectors.astype(np.float32))

    def by_part(self, hits: RayHits, areas: Floats) -> Iterator[tuple[HighPart, Rows, PartPlaces]]:
        """Each part with its rows among the hits. The first part also has the misses."""
        triangles, weights = hits.triangles, hits.weights
        if self._turned is not None:
            weights = np.where(self._turned[triangles, None], weights[:, _REVERSED], weights)
        if len(self.parts) == 1:
            yield self.parts[0], slice(None), PartPlaces(triangles, weights, areas)
            return
        owners = np.searchsorted(self._starts[1:], triangles, side="right")
        for part, start, rows in zip(self.parts, self._starts, members_of(owners), strict=False):
            if len(rows):
                yield part, rows, PartPlaces(triangles[rows] - start, weights[rows], areas[rows])

    def _facing(self, hits: RayHits, vectors: Floats) -> Floats:
        if self.two_sided:
            vectors[hits.back] *= -1
        return vectors


def _shape(mesh: Mesh) -> Mesh:
    return Mesh(
        mesh.positions,
        mesh.indices,
        face_sizes=mesh.face_sizes,
        normals=mesh.normals,
        normal_indices=mesh.normal_indices,
    )


def _triangles(mesh: Mesh) -> tuple[Indices, Floats]:
    """(triangles, 3) indices, and (triangles, 3, 3) unit normals."""
    indices, normals = mesh.indices, with_unit_normals(mesh).normals
    assert normals is not None
    if mesh.face_sizes is not None:
        indices, corners, _ = triangulate(mesh, quads="shortest")
        normals = normals.take(corners, axis=0)
    return indices.reshape(-1, 3), normals.reshape(-1, 3, 3)


def _oriented(mesh: Mesh) -> tuple[Indices, Floats, Mask]:
    """`_triangles` with neighbours wound alike, and which of them were turned over for that."""
    indices = triangulate(mesh, quads="shortest").indices
    turned = np.empty(len(indices), np.bool_)
    welded = weld_points(mesh.positions)[indices]
    _core.orient_triangles(packed(welded), len(indices), turned.view(np.uint8))
    del welded
    indices[turned] = indices[turned][:, _REVERSED]
    if mesh.normals is None:
        return *_triangles(Mesh(mesh.positions, indices)), turned
    _, normals = _triangles(mesh)
    normals[turned] = normals[turned][:, _REVERSED]
    for rows in steps(len(indices), BATCH, None):  # a file may have turned them with their face
        faces = area_vectors(mesh.positions[indices[rows]])
        normals[rows][dots(normals[rows], faces[:, None]) < 0] *= -1
    return indices, normals, turned
