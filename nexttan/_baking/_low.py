"""The mesh that receives a map, and the rays that pass through it."""

import dataclasses
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nexttan import _core
from nexttan._baking._parts import triangle_areas
from nexttan._base._checks import Doubles, Floats, Indices, Mask, packed
from nexttan._base._errors import InputError
from nexttan._base._vectors import dots
from nexttan._frames._surface import Surface, uv_areas
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._mesh_arrays import face_sizes
from nexttan._geometry._normals import normals
from nexttan._geometry._rays import check_reach
from nexttan._geometry._tangents import tangents as mikktspace
from nexttan._geometry._welding import weld_points

#: Normals at one position that are nearer than this, a tenth of a degree, are one normal.
_SAME_NORMAL = 2e-3
#: Faces that meet at less than this many degrees are one curved surface.
_CREASE_ANGLE = 35
#: A triangle with less area than a square of this share of the diagonal is collapsed.
_COLLAPSED = 1e-5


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


def usable_tangents(tangents: Floats) -> Mask:
    finite = np.isfinite(tangents).all(axis=1)
    return np.asarray(finite & tangents[:, :3].any(axis=1) & (tangents[:, 3] != 0))


def with_usable_tangents(mesh: Mesh) -> Mesh:
    """Exporters leave zeros and NaN on degenerate faces; those corners get MikkTSpace's."""
    if (shipped := mesh.tangents) is None:
        return mesh
    usable = usable_tangents(shipped)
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
        self.surface = Surface.joined(surfaces)
        ends = np.cumsum([len(surface.faces) for surface in surfaces])
        #: The numbers of each member's triangles.
        self.triangles = np.split(np.arange(ends[-1], dtype=np.uint32), ends[:-1])
        positions = self.surface.positions
        cages = [member.cage for member in members if member.cage is not None]
        to_cage = np.concatenate(cages) - positions if cages else np.zeros_like(positions)
        outward = _averaged_normals(positions, self.surface.frames.normals)
        self.has_cage = bool(cages)
        #: How far the cage is from the surface at most.
        self.cage_gap = float(np.linalg.norm(to_cage, axis=2).max())
        #: (2, 3): the least and the greatest point.
        self.bounds = np.array([positions.min(axis=(0, 1)), positions.max(axis=(0, 1))], np.float64)
        self.diagonal = diagonal(self.bounds)
        self._corners = packed(np.concatenate([positions, outward, to_cage], axis=2))

    @cached_property
    def upright(self) -> Floats:
        """(triangles, 3, 3): normals that are a flat face's own, and smooth on a curved one."""
        points = self.surface.positions.reshape(-1, 3)
        own = normals(points, per="corner", weights="area", crease_angle=_CREASE_ANGLE)
        upright, averaged = own.reshape(-1, 3, 3), self._corners[..., 3:6]
        # A collapsed triangle, as at a sphere's pole, has no normal to speak of.
        is_collapsed = triangle_areas(self.surface.positions) < (_COLLAPSED * self.diagonal) ** 2
        is_unsound = is_collapsed[:, None] | (dots(upright, averaged) <= 0)
        return np.where(is_unsound[..., None], averaged, upright)

    @cached_property
    def stretch(self) -> Floats:
        """(triangles,): the area in space of a unit of area in UV."""
        with np.errstate(all="ignore"):
            ratios = triangle_areas(self.surface.positions) / np.abs(uv_areas(self.surface.uvs))
            return np.nan_to_num(ratios.astype(np.float32))

    def rays(
        self, triangles: Indices, weights: Floats, front: float, shares: Floats | None = None
    ) -> AimedRays:
        """Unit rays inward through these places, from `front` outside the surface or its cage.

        Each is turned toward `upright` by its share.
        """
        count = len(triangles)
        origins, directions = np.empty((2, count, 3), np.float32)
        rays = AimedRays(origins, directions, np.empty(count, np.float32))
        upright = None if shares is None else self.upright
        _core.aim_rays(self._corners, triangles, weights, upright, shares, front, *rays, count)
        return rays


def diagonal(bounds: Doubles) -> float:
    return float(np.linalg.norm(bounds[1] - bounds[0]))


def _averaged_normals(positions: Floats, shading: Floats) -> Floats:
    """The shading normals, except at hard edges, where the faces' mean closes the gap."""
    points, own = positions.reshape(-1, 3), shading.reshape(-1, 3)
    first = weld_points(points)
    shared = own[first]
    is_hard = np.zeros(len(points), np.bool_)
    is_hard[first[np.abs(own - shared).max(axis=1) > _SAME_NORMAL]] = True
    smooth = normals(points, per="corner")
    return np.where(is_hard[first, None], smooth, shared).reshape(positions.shape)
