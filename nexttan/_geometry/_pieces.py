"""Cuts a mesh into pieces by face, and joins pieces into one mesh."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Floats, Indices
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._mesh_arrays import face_sizes, with_uvs
from nexttan._geometry._normals import with_normals
from nexttan._geometry._tangents import tangents as compute_tangents


def split_faces(mesh: Mesh, pieces: Indices) -> Iterator[tuple[Mesh, NDArray[np.intp]]]:
    """For each number in `pieces`, which has one a face, its mesh and its corners in `mesh`.

    A piece keeps the rows that it uses, in their order. An only piece is `mesh` itself.
    """
    if not pieces.any():
        yield mesh, np.arange(mesh.corner_count)
        return
    sizes = face_sizes(mesh)
    faces = members_of(pieces)
    corners = members_of(np.repeat(pieces, sizes))
    for own_faces, own_corners in zip(faces, corners, strict=True):
        yield take_corners(mesh, own_corners, sizes[own_faces]), own_corners


def join(meshes: Sequence[Mesh]) -> Mesh:
    """The faces of all, in order. They must have one UV origin.

    Where only some have them, the rest get UVs of (0, 0), white, and computed normals and tangents.
    """
    if len(meshes) == 1:
        return meshes[0]
    held = {name for mesh in meshes for name, value in vars(mesh).items() if value is not None}
    meshes = [_completed(mesh, held) for mesh in meshes]
    positions, indices = _stacked([(mesh.positions, mesh.indices) for mesh in meshes])
    uvs, uv_indices = _joined(meshes, "uv")
    normals, normal_indices = _joined(meshes, "normal")
    colors, color_indices = _joined(meshes, "color")
    tangents = [mesh.tangents for mesh in meshes if mesh.tangents is not None]
    return Mesh(
        positions,
        indices,
        uvs=uvs,
        normals=normals,
        tangents=np.concatenate(tangents) if tangents else None,
        face_sizes=np.concatenate([face_sizes(mesh) for mesh in meshes]),
        uv_indices=uv_indices,
        normal_indices=normal_indices,
        uv_origin=meshes[0].uv_origin,
        colors=colors,
        color_indices=color_indices,
    )


def members_of(pieces: NDArray[np.integer]) -> list[NDArray[np.intp]]:
    """For each piece, the places in `pieces` that name it."""
    return np.split(np.argsort(pieces, kind="stable"), np.cumsum(np.bincount(pieces))[:-1])


def take_corners(mesh: Mesh, corners: NDArray[np.intp], sizes: NDArray[np.integer]) -> Mesh:
    """The faces of these sizes that have these corners, with only the rows that they use."""
    vertices, indices = _renumbered(mesh.indices[corners], mesh.vertex_count)

    def attribute(
        values: Floats | None, own: Indices | None
    ) -> tuple[Floats | None, Indices | None]:
        if values is None:
            return None, None
        rows, own = (vertices, None) if own is None else _renumbered(own[corners], len(values))
        return values.take(rows, axis=0), own

    uvs, uv_indices = attribute(mesh.uvs, mesh.uv_indices)
    normals, normal_indices = attribute(mesh.normals, mesh.normal_indices)
    colors, color_indices = attribute(mesh.colors, mesh.color_indices)
    return Mesh(
        mesh.positions.take(vertices, axis=0),
        indices,
        uvs=uvs,
        normals=normals,
        tangents=None if mesh.tangents is None else mesh.tangents.take(corners, axis=0),
        face_sizes=sizes,
        uv_indices=uv_indices,
        normal_indices=normal_indices,
        uv_origin=mesh.uv_origin,
        colors=colors,
        color_indices=color_indices,
    )


def _renumbered(indices: Indices, row_count: int) -> tuple[Indices, Indices]:
    """The rows in use, and `indices` into them. The time does not depend on `row_count`."""
    places = np.arange(len(indices), dtype=np.uint32)
    slots = np.empty(row_count, np.uint32)
    slots[indices] = places  # one corner wins each row
    rows = np.sort(indices[slots[indices] == places])
    slots[rows] = places[: len(rows)]
    return rows, slots[indices]


def _completed(mesh: Mesh, wanted: set[str]) -> Mesh:
    if "normals" in wanted:
        mesh = with_normals(mesh)
    if "uvs" in wanted:
        mesh = with_uvs(mesh)
    if mesh.colors is None and "colors" in wanted:
        mesh = dataclasses.replace(mesh, colors=np.ones((mesh.vertex_count, 4), np.float32))
    if mesh.tangents is None and "tangents" in wanted:
        mesh = dataclasses.replace(mesh, tangents=compute_tangents(with_uvs(mesh)))
    return mesh


def _joined(
    meshes: Sequence[Mesh], kind: Literal["uv", "normal", "color"]
) -> tuple[Floats | None, Indices | None]:
    """An attribute of all the meshes, per vertex if it is so in each."""
    values = [getattr(mesh, f"{kind}s") for mesh in meshes]
    own = [getattr(mesh, f"{kind}_indices") for mesh in meshes]
    if values[0] is None:
        return None, None
    if all(indices is None for indices in own):
        return np.concatenate(values), None
    own = [mesh.indices if o is None else o for mesh, o in zip(meshes, own, strict=True)]
    return _stacked(list(zip(values, own, strict=True)))


def _stacked(tables: Sequence[tuple[Floats, Indices]]) -> tuple[Floats, Indices]:
    shifted, start = [], 0
    for values, indices in tables:
        shifted.append(indices + np.uint32(start))
        start += len(values)
    return np.concatenate([values for values, _ in tables]), np.concatenate(shifted)
