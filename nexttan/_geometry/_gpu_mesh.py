"""From any mesh to the form that a GPU draws: triangles, and one index for all attributes."""

from typing import NamedTuple, get_args

import numpy as np

from nexttan._base._checks import Floats, Indices, choice
from nexttan._base._errors import InputError
from nexttan._base._rows import new_output
from nexttan._base._runtime import SharedThreads
from nexttan._geometry._mesh_arrays import (
    CORNER_FIELDS,
    AnyMesh,
    MeshArrays,
    QuadRule,
    TangentMethod,
    as_mesh,
    with_fields,
)
from nexttan._geometry._mesh_checks import corner_tangents, indices_into
from nexttan._geometry._normals import with_mended_normals
from nexttan._geometry._split import (
    Key,
    Split,
    apply_split,
    find_split,
    mesh_split,
    split_attributes,
    take_rows,
)
from nexttan._geometry._tangents import complete_mesh, mesh_tangents
from nexttan._geometry._triangulate import triangle_corners


class Provenance(NamedTuple):
    """Where the triangles and vertices of a GPU mesh came from."""

    corners: Indices | None
    """The old corner of each new one, unless the faces were triangles already."""
    split: Split


def triangle_mesh(mesh: AnyMesh, quads: QuadRule = "mikktspace") -> AnyMesh:
    """The mesh cut into triangles, with every corner's attributes carried over."""
    if mesh.face_sizes is None:
        return mesh
    mesh = as_mesh(mesh)
    return on_corners(mesh, triangle_corners(mesh, quads))


def indexed(mesh: AnyMesh) -> AnyMesh:
    """Triangles whose attributes are per vertex, and whose tangents agree at each vertex."""
    return split_attributes(triangle_mesh(mesh))


def with_tangents(
    mesh: AnyMesh, method: TangentMethod, quads: QuadRule
) -> tuple[AnyMesh, Provenance]:
    """See `Mesh.with_tangents`."""
    choice("method", method, get_args(TangentMethod))
    choice("quads", quads, get_args(QuadRule))
    with SharedThreads():
        mesh = complete_mesh(as_mesh(mesh))
        mesh = with_fields(with_mended_normals(mesh), tangents=mesh_tangents(mesh, method))
        corners = None if mesh.face_sizes is None else triangle_corners(mesh, quads)
        if corners is not None:
            mesh = on_corners(mesh, corners)
        split = mesh_split(mesh)
        mesh = apply_split(mesh, split)
    if len(unused := split.unused()):  # their tangents will be along x
        assert mesh.normals is not None
        normals = mesh.normals.copy()
        normals[unused] = 0, 0, 1
        mesh = with_fields(mesh, normals=normals)
    return mesh, Provenance(corners, split)


def vertex_tangents(mesh: MeshArrays) -> Floats:
    """See `Mesh.vertex_tangents`."""
    if mesh.tangents is None:
        raise InputError("the mesh has no tangents; mesh.with_tangents() gives one that has")
    tangents = new_output((mesh.vertex_count, 4), np.float32)
    with SharedThreads():
        indices = indices_into("indices", mesh.indices, "positions", mesh.vertex_count)
        rows = corner_tangents(mesh.tangents, indices, mesh.vertex_count)
        split = find_split(indices, mesh.vertex_count, [Key(rows, held=tangents)])
    if len(split.added):
        raise InputError(
            f"the corners of vertex {split.added[0]} have different tangents; "
            "split it with nt.split_vertices, or use mesh.with_tangents()"
        )
    tangents[split.unused()] = (1, 0, 0, 1)
    return tangents


def on_corners(mesh: AnyMesh, corners: Indices) -> AnyMesh:
    """The triangles that those corners make, with their attributes."""
    carried = {
        name: take_rows(values, corners)
        for name in CORNER_FIELDS
        if (values := getattr(mesh, name)) is not None
    }
    return with_fields(mesh, face_sizes=None, **carried)
