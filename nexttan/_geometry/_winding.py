"""Turns a mesh's faces over."""

import dataclasses

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Mask
from nexttan._geometry._mesh_arrays import CORNER_FIELDS, AnyMesh, MeshArrays, face_sizes


def face_ranges(mesh: MeshArrays) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Each face's first corner, and its size."""
    sizes = face_sizes(mesh).astype(np.intp)
    return np.cumsum(sizes) - sizes, sizes


def reversed_order(mesh: MeshArrays) -> NDArray[np.intp]:
    """The corners with each face wound the other way.

    A face keeps its first corner, so that a quad's diagonals keep their numbers.
    """
    starts, sizes = face_ranges(mesh)
    order = np.repeat(2 * starts + sizes, sizes) - np.arange(mesh.corner_count)
    order[starts] = starts
    return order


def reverse_faces(mesh: AnyMesh, which: Mask | None = None) -> AnyMesh:
    """The mesh with all faces, or those in `which`, wound the other way."""
    order = reversed_order(mesh)
    if which is not None:
        order = np.where(np.repeat(which, face_ranges(mesh)[1]), order, np.arange(len(order)))
    held = {name: rows for name in CORNER_FIELDS if (rows := getattr(mesh, name)) is not None}
    return dataclasses.replace(mesh, **{k: v.take(order, axis=0) for k, v in held.items()})
