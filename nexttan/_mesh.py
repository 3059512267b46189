"""The one validated mesh value."""

from __future__ import annotations

import dataclasses
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from nexttan import _mesh_checks
from nexttan._checks import Floats, Indices, choice
from nexttan._errors import InputError

UVOrigin = Literal["bottom-left", "top-left"]
TangentMethod = Literal["mikktspace", "average"]
QuadRule = Literal["mikktspace", "fixed", "shortest"]
AttributeIndices = ArrayLike | Literal["corner"] | None


@dataclasses.dataclass(frozen=True, init=False, repr=False, eq=False)
class Mesh:
    """Faces of three or more corners, with their attributes.

    Parameters
    ----------
    positions : (vertices, 3) array_like
    indices : array_like of int, optional
        (faces, n); or flat with `face_sizes`; or flat triangles. Without it each row of
        `positions` is one corner, in order.
    uvs, normals : (n, 2) and (n, 3) array_like, optional
        One row a vertex, unless `uv_indices` or `normal_indices` says otherwise.
    tangents : (corners, 4) array_like, optional
        Tangent and sign, always per corner. They are kept as they are, valid or not.
    face_sizes : (faces,) array_like of int, optional
    uv_indices, normal_indices : array_like of int or "corner", optional
        The attribute's own index for each corner, or ``"corner"`` for one row a corner.
    uv_origin : {"bottom-left", "top-left"}
        Where v is 0: at the bottom in OBJ, Blender, Maya and USD, at the top in glTF and Direct3D.

    Notes
    -----
    However they were given, the attributes are float32 and all indices are flat uint32.
    `face_sizes` is None when every face is a triangle, and `uv_indices` and `normal_indices` are
    None when the attribute is per vertex. Arrays that already have that form are shared with the
    caller, not copied. `dataclasses.replace` makes a changed copy.

    Examples
    --------
    >>> quad = nt.Mesh([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], [[0, 1, 2, 3]])
    >>> quad
    <Mesh: 4 vertices, 1 faces, 4 corners>
    >>> quad.indices, quad.face_sizes
    (array([0, 1, 2, 3], dtype=uint32), array([4], dtype=uint32))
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
    ) -> None:
        choice("uv_origin", uv_origin, get_args(UVOrigin))
        positions = _mesh_checks.attribute_values("positions", positions, 3)
        indices, face_sizes = _mesh_checks.faces(indices, face_sizes, len(positions))
        counts = len(positions), len(indices)
        uvs, uv_indices = _mesh_checks.attribute("uv", uvs, 2, uv_indices, *counts)
        normals, normal_indices = _mesh_checks.attribute(
            "normal", normals, 3, normal_indices, *counts
        )
        vars(self).update(
            positions=positions,
            indices=indices,
            uvs=uvs,
            normals=normals,
            tangents=_mesh_checks.corner_tangents(tangents, len(indices)),
            face_sizes=face_sizes,
            uv_indices=uv_indices,
            normal_indices=normal_indices,
            uv_origin=uv_origin,
        )

    def __repr__(self) -> str:
        counts = (
            f"{self.vertex_count} vertices, {self.face_count} faces, {self.corner_count} corners"
        )
        held = [name for name in ("uvs", "normals", "tangents") if getattr(self, name) is not None]
        return f"<Mesh: {', '.join([counts, *held])}>"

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

    def per_corner(self, attribute: Literal["positions", "uvs", "normals"]) -> Floats:
        """One row of the attribute for each corner, however it is indexed."""
        own = {"positions": None, "uvs": self.uv_indices, "normals": self.normal_indices}
        choice("attribute", attribute, own)
        values: Floats | None = getattr(self, attribute)
        if values is None:
            raise InputError(f"the mesh has no {attribute}")
        indices = own[attribute]
        return values.take(self.indices if indices is None else indices, axis=0)

    def with_tangents(self, *, method: TangentMethod = "mikktspace") -> Mesh:
        """This mesh ready for a GPU: triangles, with one normal, UV and tangent a vertex.

        Tangents are computed on the original faces, and quads are then cut as MikkTSpace cut them.
        Vertices keep their numbers, and are split only where their corners differ.
        `vertex_tangents` gives the buffer to upload.

        Examples
        --------
        >>> square = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
        >>> gpu = nt.Mesh(square, [[0, 1, 2, 3]], uvs=square[:, :2]).with_tangents()
        >>> gpu
        <Mesh: 4 vertices, 2 faces, 6 corners, uvs, normals, tangents>
        >>> gpu.vertex_tangents()[0]
        array([1., 0., 0., 1.], dtype=float32)
        """
        from nexttan._gpu_mesh import with_tangents  # that module builds on this one

        return with_tangents(self, method)

    def vertex_tangents(self) -> Floats:
        """`tangents` as (vertices, 4), for a mesh whose corners agree at every vertex."""
        from nexttan._gpu_mesh import vertex_tangents

        return vertex_tangents(self)


def as_mesh(positions: ArrayLike | Mesh, **arguments: Any) -> Mesh:
    """The mesh that a function's loose arguments describe, or the one given in their place.

    A `Mesh` is checked again, since its arrays are shared and may have been written to.
    """
    if not isinstance(positions, Mesh):
        return Mesh(positions, **arguments)
    if arguments.get("uv_origin") in ("bottom-left", positions.uv_origin):
        del arguments["uv_origin"]  # the default, or no news
    for name, value in arguments.items():
        if value is not None:
            raise InputError(
                f"{name} cannot be given with a Mesh, which has its own; "
                f"use dataclasses.replace(mesh, {name}=...)"
            )
    return Mesh(**vars(positions))


def checked_mesh(mesh: Mesh, name: str = "mesh") -> Mesh:
    """`as_mesh` for a function that takes no loose arrays."""
    if not isinstance(mesh, Mesh):
        raise InputError(
            f"{name} is a {type(mesh).__name__}, but must be an nt.Mesh; nt.read_mesh reads one"
        )
    return as_mesh(mesh)


def core_mesh(mesh: Mesh) -> tuple[object, ...]:
    """A freshly checked mesh as the tuple that the binding unpacks into an ``nt_mesh``."""

    def attribute(values: Floats | None, indices: Indices | None) -> tuple[object, ...]:
        count = 0 if values is None else len(values)
        return values, mesh.indices if indices is None else indices, count

    starts = None
    if mesh.face_sizes is not None:
        starts = np.zeros(mesh.face_count + 1, np.uint32)
        np.cumsum(mesh.face_sizes, dtype=np.uint32, out=starts[1:])
    return (
        attribute(mesh.positions, None),
        attribute(mesh.normals, mesh.normal_indices),
        attribute(mesh.uvs, mesh.uv_indices),
        starts,
        mesh.face_count,
        mesh.corner_count,
        mesh.uv_origin == "top-left",
    )


def face_sizes(mesh: Mesh) -> Indices:
    """`Mesh.face_sizes`, also for triangles."""
    return np.full(mesh.face_count, 3, np.uint32) if mesh.face_sizes is None else mesh.face_sizes


def with_uvs(mesh: Mesh) -> Mesh:
    """The mesh itself, or if it has no UVs a copy in which all are (0, 0)."""
    if mesh.uvs is not None:
        return mesh
    return dataclasses.replace(mesh, uvs=np.zeros((mesh.vertex_count, 2), np.float32))
