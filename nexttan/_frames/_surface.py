"""A mesh as a renderer holds it: triangles in world space, with a frame at each corner.

A place on it is a triangle's number and the three weights of its corners, (...) and (..., 3).
Triangle -1 is nowhere: attributes are zero there, and normals come out as (0, 0, 1).

A `Surface` holds about 200 bytes a triangle. An `IndexedSurface` shares the mesh's own arrays, and
gives the `Surface` of whichever triangles are needed.
"""

import dataclasses
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nexttan import _core
from nexttan._base._checks import Doubles, Floats, Indices, choice, packed, reals
from nexttan._base._errors import InputError
from nexttan._base._progress import steps
from nexttan._base._rows import Array, map_rows
from nexttan._frames import _rules
from nexttan._frames._engines import TANGENT_BASES, Basis, Engine, TargetName, find_target
from nexttan._frames._rules import uv_areas as uv_areas
from nexttan._frames._triangle_frames import ShadingFrames, TriangleFrames, place_rows
from nexttan._geometry._gpu_mesh import triangle_mesh
from nexttan._geometry._mesh import Mesh, checked_mesh
from nexttan._geometry._mesh_arrays import QuadRule, UVOrigin
from nexttan._geometry._normals import with_mended_normals, with_normals
from nexttan._geometry._tangents import tangents as compute_tangents
from nexttan._geometry._transform import Transform
from nexttan._geometry._triangulate import triangulate

#: "shipped" is the mesh's own tangents, or MikkTSpace's where it has none.
TangentSource = Literal["shipped", "mikktspace", "average", "area"]
Selection = slice | NDArray[np.integer]

_ALL = slice(None)
_BATCH = 1 << 14


@dataclasses.dataclass(frozen=True, eq=False)
class Surface:
    """See `prepare_surface` and `IndexedSurface.some`."""

    source: "IndexedSurface"
    basis: Basis
    faces: Indices
    """(triangles,): the given mesh's face that each was cut from."""
    corners: Indices
    """(triangles, 3): the given mesh's corners."""
    positions: Floats
    """(triangles, 3, 3)"""
    uvs: Floats
    """(triangles, 3, 2), as stored: their origin is `uv_origin`."""
    packed_frames: Floats
    """(triangles, 3, 10): T, B, N and the sign. B follows v up, whatever the UVs' origin."""
    apart: TriangleFrames | None = None
    """The frames that the engine shades with instead, if an uneven scale sets them apart."""

    @classmethod
    def joined(cls, members: Sequence["Surface"]) -> "Surface":
        """Surfaces of one basis, with their triangles numbered in turn. `source` is the first's."""
        faces, corners, positions, uvs, frames = (
            np.concatenate([getattr(member, name) for member in members])
            for name in ("faces", "corners", "positions", "uvs", "packed_frames")
        )
        apart = None
        if any(member.apart for member in members):
            apart = TriangleFrames.joined([member.shading for member in members])
        first = members[0]
        return cls(first.source, first.basis, faces, corners, positions, uvs, frames, apart)

    @property
    def uv_origin(self) -> UVOrigin:
        return self.source.uv_origin

    @cached_property
    def mesh(self) -> Mesh:
        """All of `source` as one mesh in world space."""
        return self.source.world_mesh()

    @property
    def frames(self) -> ShadingFrames:
        """The frames at the corners, with leading axes (triangles, 3)."""
        return ShadingFrames.of(self.packed_frames)

    @property
    def shading(self) -> TriangleFrames:
        """What `to_world` and `to_tangent` go by. Nothing else should apply a map."""
        if self.apart:
            return self.apart._replace(basis=self.basis)
        return TriangleFrames(self.packed_frames, self.basis)

    def positions_at(self, triangles: ArrayLike, weights: ArrayLike) -> Floats:
        return interpolate_at(self.positions, triangles, weights)

    def uvs_at(self, triangles: ArrayLike, weights: ArrayLike) -> Floats:
        return interpolate_at(self.uvs, triangles, weights)

    def frames_at(self, triangles: ArrayLike, weights: ArrayLike) -> ShadingFrames:
        """The interpolated frames, not normalised again."""
        return ShadingFrames.of(interpolate_at(self.packed_frames, triangles, weights))

    def to_world(
        self, m: ArrayLike, triangles: ArrayLike, weights: ArrayLike, out: Floats | None = None
    ) -> Floats:
        """The unit normals that decoded texels, y up, shade with at these places."""
        return self.shading.to_world(m, triangles, weights, out)

    def to_tangent(
        self, world: ArrayLike, triangles: ArrayLike, weights: ArrayLike, out: Floats | None = None
    ) -> Floats:
        """The inverse of `to_world`. A frame that has no inverse gives flat."""
        return self.shading.to_tangent(world, triangles, weights, out)


@dataclasses.dataclass(frozen=True, eq=False)
class IndexedSurface:
    """See `index_surface`. What its methods return is in world space, and is not kept."""

    own: Mesh
    """In its own space, with unit normals."""
    basis: Basis
    transform: Transform
    tangents: Floats
    """(triangles, 3, 4), in its own space."""
    cut: tuple[Indices, Indices] | None
    """The face and the corners of each triangle, unless `own` is made of triangles."""
    engine: Engine
    """Its rules for the frames, all but the basis."""
    uv_transform: Doubles | None = None
    """That of the normal texture. It may turn the frames, but is not applied to the UVs."""

    def __len__(self) -> int:
        return len(self.tangents)

    @property
    def uv_origin(self) -> UVOrigin:
        return self.own.uv_origin

    @property
    def inverts_green(self) -> bool:
        """Whether the engine shades it otherwise than as the mirror image that it is."""
        return self.engine.mirror_inverts_green and bool(self.transform.mirrors)

    def placed(self, matrix: ArrayLike) -> "IndexedSurface":
        """Another instance, which shares every array."""
        return dataclasses.replace(self, transform=Transform(matrix))

    def batches(self) -> Iterator[slice]:
        """All the triangles, few enough at a time to stay in the cache."""
        return steps(len(self), _BATCH, None)

    def some(self, triangles: Selection = _ALL) -> Surface:
        """Those triangles, numbered from 0 in the order given."""
        faces = self.numbers_of(triangles) if self.cut is None else self.cut[0][triangles]
        positions, uvs = self.positions_of(triangles), self.uvs_of(triangles)
        corners, frames = self.corners_of(triangles), self.frames_of(triangles)
        return Surface(
            self, self.basis, faces, corners, positions, uvs, frames, self._apart(triangles)
        )

    def corners_of(self, triangles: Selection = _ALL) -> Indices:
        """As `Surface.corners`."""
        if self.cut is not None:
            return self._wound(self.cut[1][triangles])
        return self._wound(3 * self.numbers_of(triangles)[:, None] + np.arange(3, dtype=np.uint32))

    def positions_of(self, triangles: Selection = _ALL) -> Floats:
        """As `Surface.positions`."""
        points = self._gathered(self.own.positions, self.own.indices, triangles)
        return self.transform.points(points, out=points)

    def uvs_of(self, triangles: Selection = _ALL) -> Floats:
        """As `Surface.uvs`."""
        own = self.own
        assert own.uvs is not None
        indices = own.indices if own.uv_indices is None else own.uv_indices
        return self._gathered(own.uvs, indices, triangles)

    def frames_of(self, triangles: Selection = _ALL) -> Floats:
        """As `Surface.packed_frames`."""
        return self._packed_frames(triangles, placed=True)

    def shading_of(self, triangles: Selection = _ALL) -> TriangleFrames:
        """As `Surface.shading`."""
        return self._apart(triangles) or TriangleFrames(self.frames_of(triangles), self.basis)

    def own_normals_at(self, corners: Selection) -> Floats:
        """The unit normals at some corners of `own`, in its own space."""
        own = self.own
        assert own.normals is not None
        indices = own.indices if own.normal_indices is None else own.normal_indices
        return own.normals.take(indices[corners], axis=0)

    def world_mesh(self) -> Mesh:
        """The triangles, facing out, with unit normals and the tangents in use."""
        own, corners = self.own, self.corners_of().reshape(-1)
        return Mesh(
            self.transform.points(own.positions),
            own.indices.take(corners),
            uvs=own.uvs,
            uv_indices=None if own.uv_indices is None else own.uv_indices.take(corners),
            normals=self.transform.normals(self._own_normals(_ALL)).reshape(-1, 3),
            normal_indices="corner",
            tangents=self.transform.tangents(self._wound(self.tangents)).reshape(-1, 4),
            uv_origin=own.uv_origin,
        )

    def _packed_frames(self, triangles: Selection, *, placed: bool) -> Floats:
        numbers = self.numbers_of(triangles)
        result = np.empty((len(numbers), 3, 10), np.float32)
        for batch in steps(len(numbers), _BATCH, None):
            self._write_frames(numbers[batch], ShadingFrames.of(result[batch]), placed)
        return result

    def _write_frames(self, triangles: Selection, frames: ShadingFrames, placed: bool) -> None:
        engine, origin, are_derivatives = self.engine, self.uv_origin, not self._reads_tangents
        normals, tangents = self._own_normals(triangles), self._wound(self.tangents[triangles])
        if are_derivatives:
            frames.normals[:] = self.transform.normals(normals)
            points, uvs = self.positions_of(triangles), self.uvs_of(triangles)
            _rules.write_derivatives(points, uvs, origin, frames)
        elif placed:
            _rules.write_placed_frames(engine, self.transform, normals, tangents, frames)
        else:
            _rules.write_own_frames(normals, tangents, frames)
        if engine.turns_with_texture and (turn := self.uv_transform) is not None:
            _rules.turn_with_texture(turn, origin, frames, are_derivatives=are_derivatives)
        if engine.ignores_mirrored_uvs:
            _rules.forget_mirrored_uvs(frames)

    def _apart(self, triangles: Selection) -> TriangleFrames | None:
        if not (self._reads_tangents and _rules.shades_apart(self.engine, self.transform)):
            return None
        own = TriangleFrames(self._packed_frames(triangles, placed=False), self.basis)
        return _rules.frames_apart(self.engine, self.transform, own)

    @property
    def _reads_tangents(self) -> bool:
        return self.basis in TANGENT_BASES

    def _own_normals(self, triangles: Selection) -> Floats:
        return self.own_normals_at(self.corners_of(triangles))

    def _gathered(self, values: Floats, indices: Indices, triangles: Selection) -> Floats:
        numbers = self.numbers_of(triangles)
        result = np.empty((len(numbers), 3, values.shape[1]), np.float32)
        for batch in steps(len(numbers), _BATCH, None):  # `take` widens its indices to 64 bits
            result[batch] = values.take(indices.take(self.corners_of(numbers[batch])), axis=0)
        return result

    def numbers_of(self, triangles: Selection) -> Indices:
        if isinstance(triangles, slice):
            return np.arange(*triangles.indices(len(self)), dtype=np.uint32)
        return triangles.astype(np.uint32, copy=False)

    def _wound(self, by_corner: Array) -> Array:
        """A mirror turns triangles over, so they are reversed to keep facing out."""
        return packed(by_corner[:, [0, 2, 1]]) if self.transform.mirrors else by_corner


def index_surface(
    mesh: Mesh,
    target: TargetName = "mikktspace",
    *,
    matrix: ArrayLike | None = None,
    tangents: TangentSource = "shipped",
    quads: QuadRule = "mikktspace",
) -> IndexedSurface:
    """The mesh with the frames that `target` shades it in, placed in the world by `matrix`.

    Of an engine's rules it has only the basis; `MapFrame.indexed` gives the rest.
    As in an engine, tangents are found in the mesh's own space, and then moved.
    Missing normals are smooth, and a shipped tangent that is not finite counts as zero.
    """
    engine = Engine(find_target(target).basis)
    choice("tangents", tangents, get_args(TangentSource))
    choice("quads", quads, get_args(QuadRule))
    mesh = checked_mesh(mesh)
    if mesh.uvs is None:
        raise InputError("the mesh has no UVs, so a normal map has no place on it")
    transform = Transform(np.eye(4) if matrix is None else matrix)
    mesh = with_normals(mesh)
    is_cut_first = cuts_first(target, quads)
    found = corner_tangents(triangle_mesh(mesh, quads) if is_cut_first else mesh, tangents)
    cut = None
    if mesh.face_sizes is not None:
        _, corners, faces = triangulate(mesh, quads=quads)
        cut, found = (faces, corners), found if is_cut_first else found[corners]
    own = with_mended_normals(dataclasses.replace(mesh, tangents=None))
    return IndexedSurface(own, engine.basis, transform, found.reshape(-1, 3, 4), cut, engine)


def prepare_surface(
    mesh: Mesh,
    target: TargetName = "mikktspace",
    *,
    matrix: ArrayLike | None = None,
    tangents: TangentSource = "shipped",
    quads: QuadRule = "mikktspace",
) -> Surface:
    """All the triangles of `index_surface`."""
    return index_surface(mesh, target, matrix=matrix, tangents=tangents, quads=quads).some()


def cuts_first(target: TargetName, quads: QuadRule) -> bool:
    """Whether tangents are those of the triangles, as in an engine that cuts by its own rule."""
    return quads != "mikktspace" and not find_target(target).keeps_quads


def corner_tangents(mesh: Mesh, source: TangentSource) -> Floats:
    if source == "shipped" and mesh.tangents is not None:
        sound = np.isfinite(mesh.tangents)
        if sound.all():
            return mesh.tangents
        return np.where(sound.all(axis=1, keepdims=True), mesh.tangents, 0)
    return compute_tangents(mesh, method="mikktspace" if source == "shipped" else source)


def interpolate_at(
    values: ArrayLike, triangles: ArrayLike, weights: ArrayLike, out: Floats | None = None
) -> Floats:
    """Any (triangles, 3, channels) values at these places, as (..., channels)."""
    table = packed(reals("values", values))
    count, _, channels = table.reshape(len(table), 3, table.shape[-1]).shape
    places = place_rows(triangles, weights)
    return map_rows(
        _core.interpolate_places, places, table, count, channels, width=channels, out=out
    )
