"""A mesh as a renderer holds it: triangles in world space, with a frame at each corner.

A place on it is a triangle's number and the three weights of its corners, (...) and (..., 3).
Triangle -1 is nowhere: attributes are zero there, and normals come out as (0, 0, 1).
"""

import dataclasses
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from nexttan import _core
from nexttan._base._checks import Floats, Indices, choice, packed, reals, vectors
from nexttan._base._errors import InputError
from nexttan._base._rows import Array, map_rows
from nexttan._frames._engines import BASES, Basis, find_target
from nexttan._geometry._derivatives import partial_derivatives
from nexttan._geometry._gpu_mesh import triangle_mesh
from nexttan._geometry._mesh import Mesh, checked_mesh
from nexttan._geometry._mesh_arrays import QuadRule
from nexttan._geometry._normals import with_normals, with_unit_normals
from nexttan._geometry._tangents import tangents as compute_tangents
from nexttan._geometry._transform import Transform
from nexttan._geometry._triangulate import triangulate

#: "shipped" is the mesh's own tangents, or MikkTSpace's where it has none.
TangentSource = Literal["shipped", "mikktspace", "average"]


class ShadingFrames(NamedTuple):
    """What a vertex shader passes on. In the derivative basis T and B are dP/du and dP/dv."""

    tangents: Floats
    bitangents: Floats
    normals: Floats
    signs: Floats


@dataclasses.dataclass(frozen=True, eq=False)
class Surface:
    """See `prepare_surface`."""

    mesh: Mesh
    """The triangles in world space, facing out, with unit normals and the tangents in use."""
    basis: Basis
    faces: Indices
    """(triangles,): the given mesh's face that each was cut from."""
    corners: Indices
    """(triangles, 3): the given mesh's corners."""
    positions: Floats
    """(triangles, 3, 3)"""
    uvs: Floats
    """(triangles, 3, 2), as stored: their origin is `mesh.uv_origin`."""
    packed_frames: Floats
    """(triangles, 3, 10): T, B, N and the sign. B follows v up, whatever the UVs' origin."""

    @property
    def frames(self) -> ShadingFrames:
        """The frames at the corners, with leading axes (triangles, 3)."""
        return _unpacked(self.packed_frames)

    def positions_at(self, triangles: ArrayLike, weights: ArrayLike) -> Floats:
        return interpolate_at(self.positions, triangles, weights)

    def uvs_at(self, triangles: ArrayLike, weights: ArrayLike) -> Floats:
        return interpolate_at(self.uvs, triangles, weights)

    def frames_at(self, triangles: ArrayLike, weights: ArrayLike) -> ShadingFrames:
        """The interpolated frames, not normalised again."""
        return _unpacked(interpolate_at(self.packed_frames, triangles, weights))

    def to_world(
        self, m: ArrayLike, triangles: ArrayLike, weights: ArrayLike, out: Floats | None = None
    ) -> Floats:
        """The unit normals that decoded texels, y up, shade with at these places."""
        return shade_at(self.packed_frames, self.basis, m, triangles, weights, out=out)

    def to_tangent(
        self, world: ArrayLike, triangles: ArrayLike, weights: ArrayLike, out: Floats | None = None
    ) -> Floats:
        """The inverse of `to_world`. A frame that has no inverse gives flat."""
        frames = self.packed_frames
        return shade_at(frames, self.basis, world, triangles, weights, inverse=True, out=out)


def prepare_surface(
    mesh: Mesh,
    target: str = "mikktspace",
    *,
    matrix: ArrayLike | None = None,
    tangents: TangentSource = "shipped",
    quads: QuadRule = "mikktspace",
) -> Surface:
    """The mesh with the frames that `target` shades it in, placed in the world by `matrix`.

    As in an engine, tangents are found in the mesh's own space, and then moved.
    Missing normals are smooth, and a shipped tangent that is not finite counts as zero.
    """
    basis = find_target(target).basis
    choice("tangents", tangents, get_args(TangentSource))
    mesh = checked_mesh(mesh)
    if mesh.uvs is None:
        raise InputError("the mesh has no UVs, so a normal map has no place on it")
    mesh = with_normals(mesh)
    cut = triangulate(mesh, quads=quads)
    transform = Transform(np.eye(4) if matrix is None else matrix)
    corners = packed(cut.corners[:, [0, 2, 1]]) if transform.mirrors else cut.corners

    def at_corners(values: Array) -> Array:
        return values.take(corners.reshape(-1), axis=0)

    if cuts_first(target, quads):
        by_triangle = corner_tangents(triangle_mesh(mesh, quads), tangents).reshape(-1, 3, 4)
        found: Array = (by_triangle[:, [0, 2, 1]] if transform.mirrors else by_triangle).reshape(
            -1, 4
        )
    else:
        found = at_corners(corner_tangents(mesh, tangents))
    world = Mesh(
        transform.points(mesh.positions),
        at_corners(mesh.indices),
        uvs=mesh.uvs,
        uv_indices=None if mesh.uv_indices is None else at_corners(mesh.uv_indices),
        normals=transform.normals(at_corners(with_unit_normals(mesh).per_corner("normals"))),
        normal_indices="corner",
        tangents=transform.tangents(found),
        uv_origin=mesh.uv_origin,
    )
    positions = world.per_corner("positions").reshape(-1, 3, 3)
    uvs = world.per_corner("uvs").reshape(-1, 3, 2)
    return Surface(world, basis, cut.faces, corners, positions, uvs, _pack(world, uvs, basis))


def cuts_first(target: str, quads: QuadRule) -> bool:
    """Whether tangents are those of the triangles, as in an engine that cuts by its own rule."""
    return quads != "mikktspace" and not find_target(target).keeps_quads


def corner_tangents(mesh: Mesh, source: TangentSource) -> Floats:
    if source == "shipped" and mesh.tangents is not None:
        return np.where(np.isfinite(mesh.tangents).all(axis=1, keepdims=True), mesh.tangents, 0)
    return compute_tangents(mesh, method="average" if source == "average" else "mikktspace")


def interpolate_at(
    values: ArrayLike, triangles: ArrayLike, weights: ArrayLike, out: Floats | None = None
) -> Floats:
    """Any (triangles, 3, channels) values at these places, as (..., channels)."""
    table = packed(reals("values", values))
    count, _, channels = table.reshape(len(table), 3, table.shape[-1]).shape
    places = _places(triangles, weights)
    return map_rows(
        _core.interpolate_places, places, table, count, channels, width=channels, out=out
    )


def shade_at(
    packed_frames: Floats,
    basis: Basis,
    normals: ArrayLike,
    triangles: ArrayLike,
    weights: ArrayLike,
    *,
    inverse: bool = False,
    out: Floats | None = None,
) -> Floats:
    """`Surface.to_world` or its inverse, for frames that were gathered from several surfaces."""
    inputs = {"normals": vectors("normals", normals), **_places(triangles, weights)}
    options = packed_frames, len(packed_frames), BASES.index(basis), inverse
    return map_rows(_core.change_space_at, inputs, *options, out=out)


def _places(triangles: ArrayLike, weights: ArrayLike) -> dict[str, Array]:
    numbers = reals("triangles", triangles, np.int32)
    return {"triangles": numbers[..., None], "weights": vectors("weights", weights)}


def _pack(world: Mesh, uvs: Floats, basis: Basis) -> Floats:
    assert world.normals is not None and world.tangents is not None
    result = np.empty((len(uvs), 3, 10), np.float32)
    t, b, n, signs = _unpacked(result)
    n[:] = world.normals.reshape(-1, 3, 3)
    if basis == "derivative":
        up = 1 if world.uv_origin == "bottom-left" else -1
        du, dv = partial_derivatives(world)
        edges = np.subtract(uvs[:, 1:], uvs[:, :1], dtype=np.float64)
        areas = edges[:, 0, 0] * edges[:, 1, 1] - edges[:, 0, 1] * edges[:, 1, 0]
        t[:], b[:], signs[:] = (
            du[:, None],
            up * dv[:, None],
            np.where(up * areas < 0, -1, 1)[:, None],
        )
    else:
        tangents = world.tangents.reshape(-1, 3, 4)
        t[:], signs[:] = tangents[..., :3], tangents[..., 3]
        b[:] = tangents[..., 3:] * np.cross(n, t)
    return result


def _unpacked(frames: Floats) -> ShadingFrames:
    return ShadingFrames(frames[..., 0:3], frames[..., 3:6], frames[..., 6:9], frames[..., 9])
