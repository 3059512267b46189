"""From any mesh to the form that a GPU draws: triangles, and one index for all attributes."""

import dataclasses

import numpy as np

from nexttan._base._checks import Floats
from nexttan._base._errors import InputError
from nexttan._geometry._mesh_arrays import (
    CORNER_FIELDS,
    AnyMesh,
    MeshArrays,
    QuadRule,
    TangentMethod,
)
from nexttan._geometry._normals import with_normals, with_unit_normals
from nexttan._geometry._split import split_attributes, split_vertices
from nexttan._geometry._tangents import tangents
from nexttan._geometry._triangulate import triangulate


def triangle_mesh(mesh: AnyMesh, quads: QuadRule = "mikktspace") -> AnyMesh:
    """The mesh cut into triangles, with every corner's attributes carried over."""
    if mesh.face_sizes is None:
        return mesh
    corners = triangulate(mesh, quads=quads).corners.reshape(-1)
    carried = {
        name: values.take(corners, axis=0)
        for name in CORNER_FIELDS
        if (values := getattr(mesh, name)) is not None
    }
    return dataclasses.replace(mesh, face_sizes=None, **carried)


def indexed(mesh: AnyMesh) -> AnyMesh:
    """Triangles whose attributes are per vertex, and whose tangents agree at each vertex."""
    return split_attributes(triangle_mesh(mesh))


def with_tangents(mesh: AnyMesh, method: TangentMethod) -> AnyMesh:
    """See `Mesh.with_tangents`."""
    mesh = with_normals(mesh)
    found = tangents(mesh, method=method)
    return indexed(dataclasses.replace(with_unit_normals(mesh), tangents=found))


def vertex_tangents(mesh: MeshArrays) -> Floats:
    """See `Mesh.vertex_tangents`."""
    if mesh.tangents is None:
        raise InputError("the mesh has no tangents; mesh.with_tangents() gives one that has")
    split = split_vertices(mesh, mesh.tangents)
    if len(split.source) > mesh.vertex_count:
        raise InputError(
            f"the corners of vertex {split.source[mesh.vertex_count]} have different tangents; "
            "split it with nt.split_vertices, or use mesh.with_tangents()"
        )
    unused = np.bincount(mesh.indices, minlength=mesh.vertex_count) == 0
    split.values[unused] = (1, 0, 0, 1)
    return split.values
