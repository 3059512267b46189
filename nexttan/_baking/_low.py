"""The mesh that receives a map, and the rays that pass through it."""

import dataclasses
from typing import NamedTuple

import numpy as np

from nexttan import _core
from nexttan._base._checks import Floats, Indices, packed
from nexttan._base._errors import InputError
from nexttan._frames._surface import Surface
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._mesh_arrays import face_sizes
from nexttan._geometry._normals import normals
from nexttan._geometry._rays import check_reach
from nexttan._geometry._tangents import tangents as mikktspace
from nexttan._geometry._welding import weld_points

#: Normals at one position that are nearer than this, a tenth of a degree, are one normal.
_SAME_NORMAL = 2e-3


class CagedSurface(NamedTuple):
    """A low mesh ready for shading, and the cage's points, (triangles, 3, 3), at its corners."""

    surface: Surface
    cage: Floats | None

    @classmethod
    def of(cls, surface: Surface, cage: Floats | None) -> "CagedSurface":
        """`cage` has a point for each corner of the mesh that `surface` was made from."""
        check_reach("low", surface.positions)
        if cage is not None:
            check_reach("cage", cage)
        return cls(surface, None if cage is None else cage[surface.corners])


class AimedRays(NamedTuple):
    origins: Floats
    directions: Floats
    fronts: Floats
    """How far along each ray the low surface is."""


def with_usable_tangents(mesh: Mesh) -> Mesh:
    """Exporters leave zeros and NaN on degenerate faces; those corners get MikkTSpace's."""
    if (shipped := mesh.tangents) is None:
        return mesh
    usable = np.isfinite(shipped).all(axis=1) & shipped[:, :3].any(axis=1) & (shipped[:, 3] != 0)
    if usable.all():
        return mesh
    return dataclasses.replace(mesh, tangents=np.where(usable[:, None], shipped, mikktspace(mesh)))


def cage_points(cage: Mesh, low: Mesh) -> Floats:
    """The cage's point for each corner of `low`."""
    if not np.array_equal(face_sizes(cage), face_sizes(low)):
        raise InputError(
            f"cage has {cage.face_count:,} faces with {cage.corner_count:,} corners, but must have "
            f"the low mesh's {low.face_count:,} with {low.corner_count:,}, in the same order; "
            "make it by moving the vertices of a copy"
        )
    return cage.per_corner("positions")


class LowSurface:
    """Surfaces that are baked against one high mesh, with their triangles numbered in turn."""

    def __init__(self, members: list[CagedSurface]) -> None:
        surfaces = [member.surface for member in members]
        joined = {
            name: np.concatenate([getattr(surface, name) for surface in surfaces])
            for name in ("faces", "corners", "positions", "uvs", "packed_frames")
        }
        self.surface = dataclasses.replace(surfaces[0], **joined)  # type: ignore[arg-type]
        ends = np.cumsum([len(surface.faces) for surface in surfaces])
        #: The numbers of each member's triangles.
        self.triangles = np.split(np.arange(ends[-1], dtype=np.uint32), ends[:-1])
        positions = self.surface.positions
        cages = [member.cage for member in members if member.cage is not None]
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
    first = weld_points(points)
    shared = own[first]
    is_hard = np.zeros(len(points), np.bool_)
    is_hard[first[np.abs(own - shared).max(axis=1) > _SAME_NORMAL]] = True
    smooth = normals(points, per="corner")
    return np.where(is_hard[first, None], smooth, shared).reshape(positions.shape)
