"""The one way in which bake, rebase, check and preview find the triangles and tangents of a part.

Bakers and engines compute tangents on whole objects. Material by material, they would differ along
every border. In glTF each primitive stands alone, as it does for a viewer.
"""

import dataclasses
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from nexttan._base._checks import Doubles
from nexttan._base._errors import InputError
from nexttan._frames._surface import TangentSource, corner_tangents, cuts_first
from nexttan._geometry._gpu_mesh import triangle_mesh
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._mesh_arrays import QuadRule
from nexttan._geometry._normals import with_normals
from nexttan._geometry._pieces import join, split_faces
from nexttan._geometry._winding import face_ranges
from nexttan._maps._raster import checked_tile
from nexttan._maps._udim import tiles_of
from nexttan.io._scene import Part

Members = tuple[Mesh, ...]

#: Ratios of a matrix's greatest scale to its least.
_EVEN, _FLATTENED = 1.02, 1e4


class Framing:
    """The meshes of some parts as `target` draws them. Each object's work is done once."""

    def __init__(self, parts: Sequence[Part], target: str, quads: QuadRule) -> None:
        mapped = [part for part in parts if part.mesh.uvs is not None and part.mesh.face_count]
        self._objects = _grouped(mapped, lambda part: part.owner)
        self._nodes = _grouped(mapped, lambda part: owned(part).owner)
        self._target, self._quads = target, quads
        self._found: dict[tuple[int, TangentSource], dict[Mesh, Mesh]] = {}

    def triangles(self, mesh: Mesh, tangents: TangentSource) -> Mesh:
        """A part's mesh with normals and, if it has UVs, the tangents that are asked for."""
        if mesh not in self._objects or (tangents == "shipped" and mesh.tangents is not None):
            return self._cut(mesh)
        return self._framed(self._objects[mesh], tangents)[mesh]

    def recomputed(self, mesh: Mesh, tangents: TangentSource) -> Mesh:
        """`triangles`, for judging shipped tangents by. Blender and some engines join a glTF
        node's primitives first, so this does too if that comes nearer to what is shipped."""
        alone = self.triangles(mesh, tangents)
        if tangents == "shipped" or mesh.tangents is None or mesh not in self._objects:
            return alone
        if len(self._nodes[mesh]) == len(self._objects[mesh]):
            return alone
        joined, shipped = self._framed(self._nodes[mesh], tangents)[mesh], self._cut(mesh)
        return min(alone, joined, key=lambda other: _distance(other, shipped))

    def _cut(self, mesh: Mesh) -> Mesh:
        return triangle_mesh(with_normals(mesh), self._quads)

    def _framed(self, members: Members, source: TangentSource) -> dict[Mesh, Mesh]:
        # Not the tuple itself, whose hash would walk all the members for each of them.
        key = id(members), "mikktspace" if source == "shipped" else source
        if key not in self._found:
            prepare = self._cut if cuts_first(self._target, self._quads) else with_normals
            bare = [prepare(dataclasses.replace(mesh, tangents=None)) for mesh in members]
            ends = np.cumsum([mesh.corner_count for mesh in bare])
            shares = np.split(corner_tangents(join(bare), source), ends[:-1])
            self._found[key] = {
                member: self._cut(dataclasses.replace(mesh, tangents=share))
                for member, mesh, share in zip(members, bare, shares, strict=True)
            }
        return self._found[key]


def in_tile(parts: list[Part], tile: int | None) -> list[Part]:
    """Only the faces whose centres lie in a UDIM tile, if one is given."""
    if tile is None:
        return parts
    tile, kept = checked_tile(tile), {}
    for mesh in {part.mesh for part in parts if part.mesh.uvs is not None and part.mesh.face_count}:
        starts, sizes = face_ranges(mesh)
        sums = np.add.reduceat(mesh.per_corner("uvs"), starts)
        centres = (sums / sizes[:, None]).astype(np.float32)
        outside = tiles_of(centres[:, None], mesh.uv_origin) != tile
        if not outside.all():
            kept[mesh] = next(split_faces(with_normals(mesh), outside.astype(np.uint32)))[0]
    if not kept:
        raise InputError(f"has no UVs in tile {tile}")
    return [dataclasses.replace(part, mesh=kept[part.mesh]) for part in parts if part.mesh in kept]


def scales_unevenly(matrix: Doubles) -> bool:
    """Whether it changes angles, and yet is sound."""
    if not np.isfinite(matrix).all():
        return False
    most, _, least = np.linalg.svd(matrix[:3, :3], compute_uv=False)
    return bool(_EVEN * least < most < _FLATTENED * least)


def owned(part: Part) -> Part:
    """With a glTF node taken for an object, as it is when it is written out again."""
    return part if part.owner is not None else dataclasses.replace(part, owner=part.name)


def _grouped(parts: Iterable[Part], name: Callable[[Part], str | None]) -> dict[Mesh, Members]:
    """For each mesh, all that are placed with it under one name. Instances share the answer."""
    groups: dict[object, dict[Mesh, None]] = {}
    for part in parts:
        key = part.mesh if name(part) is None else (name(part), part.matrix.tobytes())
        groups.setdefault(key, {})[part.mesh] = None
    return {mesh: members for members in map(tuple, groups.values()) for mesh in members}


def _distance(a: Mesh, b: Mesh) -> float:
    assert a.tangents is not None and b.tangents is not None
    return float(np.nansum(np.abs(a.tangents - b.tangents).clip(max=2), dtype=np.float64))
