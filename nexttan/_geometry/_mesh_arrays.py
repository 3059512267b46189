"""The validated arrays of a mesh. `Mesh` adds the methods that need algorithms built on these."""

from __future__ import annotations

import copy
import dataclasses
from typing import Any, Literal, TypeVar, get_args, overload

import numpy as np
from numpy.typing import ArrayLike

from nexttan import _core
from nexttan._base._checks import Floats, Indices, choice
from nexttan._base._errors import InputError
from nexttan._base._runtime import SharedThreads
from nexttan._geometry import _mesh_checks

UVOrigin = Literal["bottom-left", "top-left"]
TangentMethod = Literal["mikktspace", "average", "area"]
MikkMethod = Literal["mikktspace", "area"]
QuadRule = Literal["mikktspace", "fixed", "shortest"]
AttributeIndices = ArrayLike | Literal["corner"] | None

#: The attributes that are per vertex unless they have indices of their own, and those indices.
OWN_INDICES = {"uvs": "uv_indices", "normals": "normal_indices", "colors": "color_indices"}
#: The fields that have one row for each corner.
CORNER_FIELDS = ("indices", *OWN_INDICES.values(), "tangents")


@dataclasses.dataclass(frozen=True, init=False, repr=False, eq=False)
class MeshArrays:
    """The checked arrays of a `Mesh`, which documents them.

    A module with a public function imports this as `Mesh`, so that `help` shows the public name.
    """

    positions: Floats
    indices: Indices
    uvs: Floats | None
    normals: Floats | None
    tangents: Floats | None
    face_sizes: Indices | None
    uv_indices: Indices | None
    normal_indices: Indices | None
    uv_origin: UVOrigin
    colors: Floats | None = None
    color_indices: Indices | None = None

    def __init__(
        self,
        positions: ArrayLike,
        indices: ArrayLike | None = None,
        *,
        uvs: ArrayLike | None = None,
        normals: ArrayLike | None = None,
        tangents: ArrayLike | None = None,
        face_sizes: ArrayLike | None = None,
        uv_indices: AttributeIndices = None,
        normal_indices: AttributeIndices = None,
        uv_origin: UVOrigin = "bottom-left",
        colors: ArrayLike | None = None,
        color_indices: AttributeIndices = None,
    ) -> None:
        choice("uv_origin", uv_origin, get_args(UVOrigin))
        with SharedThreads():
            positions = _mesh_checks.attribute_values("positions", positions, 3)
            indices, face_sizes = _mesh_checks.faces(indices, face_sizes, len(positions))
            counts = _mesh_checks.MeshCounts(len(positions), len(indices))
            uvs, uv_indices = _mesh_checks.attribute("uv", uvs, 2, uv_indices, counts)
            normals, normal_indices = _mesh_checks.attribute(
                "normal", normals, 3, normal_indices, counts
            )
            colors, color_indices = _mesh_checks.colors(colors, color_indices, counts)
        if tangents is not None:
            tangents = _mesh_checks.corner_tangents(tangents, indices, len(positions))
        vars(self).update(
            positions=positions,
            indices=indices,
            uvs=uvs,
            normals=normals,
            tangents=tangents,
            face_sizes=face_sizes,
            uv_indices=uv_indices,
            normal_indices=normal_indices,
            uv_origin=uv_origin,
            colors=colors,
            color_indices=color_indices,
        )

    def __repr__(self) -> str:
        counts = (
            f"{self.vertex_count} vertices, {self.face_count} faces, {self.corner_count} corners"
        )
        names = "uvs", "normals", "tangents", "colors"
        held = [name for name in names if getattr(self, name) is not None]
        return f"<Mesh: {', '.join([counts, *held])}>"

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        """Or Hypothesis and IPython would print every array."""
        printer.text(repr(self))

    @property
    def vertex_count(self) -> int:
        """The number of rows in `positions`."""
        return len(self.positions)

    @property
    def corner_count(self) -> int:
        """The number of corners in all faces."""
        return len(self.indices)

    @property
    def face_count(self) -> int:
        """The number of faces, of any size."""
        return self.corner_count // 3 if self.face_sizes is None else len(self.face_sizes)

    def per_corner(self, attribute: Literal["positions", "uvs", "normals", "colors"]) -> Floats:
        """One row of the attribute for each corner, however it is indexed.

        Parameters
        ----------
        attribute : {"positions", "uvs", "normals", "colors"}
            The array to read.

        Raises
        ------
        InputError
            If the mesh lacks it.
        """
        own = {"positions": None} | {name: getattr(self, own) for name, own in OWN_INDICES.items()}
        choice("attribute", attribute, own)
        values: Floats | None = getattr(self, attribute)
        if values is None:
            raise InputError(f"the mesh has no {attribute}")
        indices = own[attribute]
        return values.take(self.indices if indices is None else indices, axis=0)


AnyMesh = TypeVar("AnyMesh", bound=MeshArrays)


@overload
def as_mesh(positions: AnyMesh, **arguments: Any) -> AnyMesh: ...
@overload
def as_mesh(positions: ArrayLike | MeshArrays, **arguments: Any) -> MeshArrays: ...
def as_mesh(positions: ArrayLike | MeshArrays, **arguments: Any) -> MeshArrays:
    """The mesh that a function's loose arguments describe, or the one given in their place.

    A `Mesh` is checked again, since its arrays are shared and may have been written to.
    """
    if not isinstance(positions, MeshArrays):
        return MeshArrays(positions, **arguments)
    if arguments.get("uv_origin") in ("bottom-left", positions.uv_origin):
        del arguments["uv_origin"]  # the default, or no news
    for name, value in arguments.items():
        if value is not None:
            raise InputError(
                f"{name} cannot be given with a Mesh, which has its own; "
                f"use dataclasses.replace(mesh, {name}=...)"
            )
    return dataclasses.replace(positions)


def with_fields(mesh: AnyMesh, **fields: Any) -> AnyMesh:
    """`dataclasses.replace` without the checks, for arrays that have a checked mesh's form."""
    changed = copy.copy(mesh)
    vars(changed).update(fields)
    return changed


def core_mesh(mesh: MeshArrays) -> tuple[object, ...]:
    """A freshly checked mesh as the tuple that the binding unpacks into an ``nt_mesh``."""

    def attribute(values: Floats | None, indices: Indices | None) -> tuple[object, ...]:
        count = 0 if values is None else len(values)
        return values, mesh.indices if indices is None else indices, count

    return (
        attribute(mesh.positions, None),
        attribute(mesh.normals, mesh.normal_indices),
        attribute(mesh.uvs, mesh.uv_indices),
        None if mesh.face_sizes is None else face_starts(mesh.face_sizes),
        mesh.face_count,
        mesh.corner_count,
        mesh.uv_origin == "top-left",
    )


def face_starts(sizes: Indices) -> Indices:
    """The first corner of each face, and then the number of corners."""
    starts = np.empty(len(sizes) + 1, np.uint32)
    _core.running_sums(sizes, len(sizes), starts)  # np.cumsum takes several times as long
    return starts


def face_sizes(mesh: MeshArrays) -> Indices:
    """`Mesh.face_sizes`, also for triangles."""
    return np.full(mesh.face_count, 3, np.uint32) if mesh.face_sizes is None else mesh.face_sizes


def with_uvs(mesh: AnyMesh) -> AnyMesh:
    """The mesh itself, or if it has no UVs a copy in which all are (0, 0)."""
    if mesh.uvs is not None:
        return mesh
    return dataclasses.replace(mesh, uvs=np.zeros((mesh.vertex_count, 2), np.float32))
