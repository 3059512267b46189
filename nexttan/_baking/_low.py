"""The mesh that receives a map, and the rays that pass through it."""

import dataclasses
from typing import NamedTuple

import numpy as np

from nexttan import _core
from nexttan._base._checks import Doubles, Floats, Indices, packed
from nexttan._base._errors import InputError
from nexttan._frames._surface import Surface, TangentSource, prepare_surface
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._mesh_arrays import QuadRule, face_sizes
from nexttan._geometry._normals import normals
from nexttan._geometry._rays import check_reach
from nexttan._geometry._tangents import tangents as mikktspace
from nexttan._geometry._triangulate import triangulate

#: Normals at one position that are nearer than this, a tenth of a degree, are one normal.
_SAME_NORMAL = 2e-3


class LowMesh(NamedTuple):
    """A low mesh ready for shading, and the cage's points, (triangles, 3, 3), at its corners."""

    surface: Surface
    cage: Floats | None


class AimedRays(NamedTuple):
    origins: Floats
    directions: Floats
    fronts: Floats
    """How far along each ray the low surface is."""


def prepare_piece(
    mesh: Mesh,
    target: str,
    *,
    cage: Mesh | None,
    quads: QuadRule = "mikktspace",
    tangents: TangentSource = "shipped",
    matrix: Doubles | None = None,
) -> LowMesh:
    """`cage` is in world space."""
    points = None if cage is None else _cage_points(cage, mesh)
    if mesh.tangents is not None and tangents == "shipped":
        mesh = _with_usable_tangents(mesh, mesh.tangents)
    surface = prepare_surface(mesh, target, matrix=matrix, tangents=tangents, quads=quads)
    check_reach("low", surface.positions)
    return LowMesh(surface, None if points is None else points[surface.corners])


def cut_cage(cage: Mesh, low: Mesh, quads: QuadRule) -> Mesh:
    """The cage in the triangles that `low` is cut into."""
    return Mesh(_cage_points(cage, low)[triangulate(low, quads=quads).corners.reshape(-1)])


def _with_usable_tangents(mesh: Mesh, shipped: Floats) -> Mesh:
    """Exporters leave zeros and NaN on degenerate faces; those corners get MikkTSpace's."""
    usable = np.isfinite(shipped).all(axis=1) & shipped[:, :3].any(axis=1) & (shipped[:, 3] != 0)
    if usable.all():
        return mesh
    return dataclasses.replace(mesh, tangents=np.where(usable[:, None], shipped, mikktspace(mesh)))


def _cage_points(cage: Mesh, low: Mesh) -> Floats:
    check_reach("cage", cage.positions)
    if not np.array_equal(face_sizes(cage), face_sizes(low)):
        raise InputError(
            f"cage has {cage.face_count:,} faces with {cage.corner_count:,} corners, but must have "
            f"the low mesh's {low.face_count:,} with {low.corner_count:,}, in the same order; "
            "make it by moving the vertices of a copy"
        )
    return cage.per_corner("positions")


class Low:
    """Pieces that are baked against the same high mesh, with their triangles numbered in turn."""

    def __init__(self, pieces: list[LowMesh]) -> None:
        surfaces = [piece.surface for piece in pieces]
        joined = {
            name: np.concatenate([getattr(surface, name) for surface in surfaces])
            for name in ("faces", "corners", "positions", "uvs", "packed_frames")
        }
        self.surface = dataclasses.replace(surfaces[0], **joined)  # type: ignore[arg-type]
        positions = self.surface.positions
        cages = [piece.cage for piece in pieces if piece.cage is not None]
        to_cage = np.concatenate(cages) - positions if cages else np.zeros_like(positions)
        outward = _averaged_normals(positions, self.surface.frames.normals)
        self.has_cage = bool(cages)
        extents = np.ptp(positions.astype(np.float64), axis=(0, 1))
        self.diagonal = float(np.linalg.norm(extents))
        self._corners = packed(np.concatenate([positions, outward, to_cage], axis=2))

    def rays(self, triangles: Indices, weights: Floats, front: float) -> AimedRays:
        """Unit rays inward through these places, from `front` outside the surface or its cage."""
        count = len(triangles)
        origins, directions = np.empty((2, count, 3), np.float32)
        rays = AimedRays(origins, directions, np.empty(count, np.float32))
        _core.aim_rays(self._corners, triangles, weights, front, *rays, count)
        return rays


def _averaged_normals(positions: Floats, shading: Floats) -> Floats:
    """The shading normals, except at hard edges, where the faces' mean closes the gap."""
    points, own = positions.reshape(-1, 3), shading.reshape(-1, 3)
    keys = (points + np.float32(0)).view("V12")[:, 0]  # adding zero makes -0 and 0 alike
    _, first, place = np.unique(keys, return_index=True, return_inverse=True)
    shared = own[first][place]
    is_hard = np.zeros(len(first), np.bool_)
    is_hard[place[np.abs(own - shared).max(axis=1) > _SAME_NORMAL]] = True
    smooth = normals(points, per="corner")
    return np.where(is_hard[place, None], smooth, shared).reshape(positions.shape)
