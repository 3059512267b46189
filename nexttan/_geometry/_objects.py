"""A mesh of an asset: read on first use, and given tangents as a whole.

Bakers and engines compute tangents on whole objects. Material by material, they would differ along
every border. In glTF each primitive is a whole, as it is for a viewer.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Floats, Mask
from nexttan._base._vectors import unit_rows
from nexttan._geometry._gpu_mesh import triangle_mesh
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._mesh_arrays import QuadRule, TangentMethod
from nexttan._geometry._normals import with_normals
from nexttan._geometry._pieces import join, members_of, take_corners
from nexttan._geometry._shipped import Signs, mended_tangents
from nexttan._geometry._tangents import tangents_and_repairs
from nexttan._geometry._winding import face_ranges

Faces = NDArray[np.intp]


class TangentRule(NamedTuple):
    """How tangents are computed. With `cuts_first`, quads are triangles by then."""

    method: TangentMethod = "mikktspace"
    quads: QuadRule = "mikktspace"
    cuts_first: bool = False
    signs: Signs | None = None
    """If given, the valid tangents that the mesh ships keep their direction, with these signs."""

    def tangents(self, mesh: Mesh) -> tuple[Floats, Mask]:
        """For each corner of the faces as they are, and which had to be repaired."""
        computed, repaired = tangents_and_repairs(mesh, self.method)
        return mended_tangents(mesh, computed, self.signs) if self.signs else computed, repaired


@dataclass(frozen=True, eq=False)
class Geometry:
    """Faces in their own space, which any number of nodes and materials may show.

    `read` takes the name of a UV set, or None for the one that tangents follow. A piece is some
    `faces` of a `whole`, and has that one's tangents.
    """

    name: str
    read: Callable[[str | None], Mesh]
    whole: "Geometry | None" = None
    faces: Faces | None = None
    _computed: dict[TangentRule, tuple[Floats, Mask]] = field(default_factory=dict, init=False)
    _on_uvs: dict[str, "Geometry"] = field(default_factory=dict, init=False)
    _cuts: dict[Hashable, dict[int, "Geometry"]] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, mesh: Mesh, name: str = "") -> "Geometry":
        return cls(name, lambda _: mesh)

    @cached_property
    def mesh(self) -> Mesh:
        """As the file has it, polygons and shipped tangents included."""
        return self.read(None)

    def piece(self, name: str, faces: Faces) -> "Geometry":
        """Some of its faces, in their order."""

        def read(uv_set: str | None) -> Mesh:
            mesh = self._with_normals if uv_set is None else with_normals(self.read(uv_set))
            return take_corners(mesh, self._corners(faces), self._ranges[1][faces])

        return Geometry(
            name, read, self.whole or self, faces if self.faces is None else self.faces[faces]
        )

    def pieces(
        self, key: Hashable, labels: Callable[[], NDArray[np.integer]]
    ) -> dict[int, "Geometry"]:
        """A piece for each of the `labels` of its faces. Instances get the same ones by `key`."""
        if key not in self._cuts:
            used, places = np.unique(labels(), return_inverse=True)
            self._cuts[key] = {
                label: self if len(used) == 1 else self.piece(self.name, faces)
                for label, faces in zip(used.tolist(), members_of(places), strict=True)
            }
        return self._cuts[key]

    def on_uvs(self, uv_set: str | None) -> "Geometry":
        """The same faces and tangents, with another UV set."""
        if uv_set is None:
            return self
        if uv_set not in self._on_uvs:
            whole = self.whole or self
            self._on_uvs[uv_set] = Geometry(
                self.name, lambda _: self.read(uv_set), whole, self.faces
            )
        return self._on_uvs[uv_set]

    def with_tangents(self, rule: TangentRule) -> "Geometry":
        """As it is once it ships the tangents of `rule`."""

        def read(uv_set: str | None) -> Mesh:
            return self._framed(self.mesh if uv_set is None else self.read(uv_set), rule)

        if rule.quads != "mikktspace":  # its faces are then triangles, and no longer the whole's
            return Geometry(self.name, read)
        return Geometry(self.name, read, self.whole or self, self.faces)

    def repairs(self, rule: TangentRule) -> int:
        """How many of the tangents of `rule` were unusable, and have been replaced."""
        return int(np.count_nonzero(self._own_tangents(rule)[1]))

    def corners_in_whole(self) -> NDArray[np.intp] | slice:
        """Which of the whole's corners it has."""
        return slice(None) if self.faces is None else (self.whole or self)._corners(self.faces)

    def _framed(self, mesh: Mesh, rule: TangentRule) -> Mesh:
        if mesh.uvs is None or (self.whole or self).mesh.uvs is None:
            return mesh
        mesh = replace(_prepared(mesh, rule), tangents=self._own_tangents(rule)[0])
        return mesh if rule.quads == "mikktspace" else triangle_mesh(mesh, rule.quads)

    def _own_tangents(self, rule: TangentRule) -> tuple[Floats, Mask]:
        whole = self.whole or self
        if rule not in whole._computed:
            whole._computed[rule] = rule.tangents(_prepared(whole.mesh, rule))
        tangents, repaired = whole._computed[rule]
        if self.faces is None:
            return tangents, repaired
        corners = whole._corners(self.faces, in_triangles=rule.cuts_first)
        return tangents.take(corners, axis=0), repaired[corners]

    def _corners(self, faces: Faces, *, in_triangles: bool = False) -> NDArray[np.intp]:
        """In a time that does not grow with the other faces."""
        starts, sizes = (values[faces] for values in self._ranges)
        if in_triangles:
            starts, sizes = 3 * (starts - 2 * faces), 3 * (sizes - 2)
        gaps: NDArray[np.intp] = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
        return gaps + np.arange(len(gaps))

    @cached_property
    def _ranges(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        return face_ranges(self.mesh)

    @cached_property
    def _with_normals(self) -> Mesh:
        """Each piece alone would get normals that break at its border."""
        return with_normals(self.mesh)


def joined_geometries(members: Sequence[Geometry]) -> list[Geometry]:
    """The members as pieces of one whole, as in an importer that joins a node's primitives."""
    if len(members) == 1:
        return list(members)
    bare = cache(lambda: join([replace(with_normals(m.mesh), tangents=None) for m in members]))
    whole = Geometry(members[0].name, lambda _: bare())
    ends = np.cumsum([member.mesh.face_count for member in members])
    shares = np.split(np.arange(ends[-1]), ends[:-1])
    return [
        Geometry(member.name, member.read, whole, faces)
        for member, faces in zip(members, shares, strict=True)
    ]


def _prepared(mesh: Mesh, rule: TangentRule) -> Mesh:
    """With normals as glTF stores them, since OBJ's are often cut to four digits."""
    normals = None if mesh.normals is None else unit_rows(mesh.normals)
    shipped = mesh.tangents if rule.signs else None
    mesh = with_normals(replace(mesh, normals=normals, tangents=shipped))
    return triangle_mesh(mesh, rule.quads) if rule.cuts_first else mesh
