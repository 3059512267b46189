"""Joins many small meshes, so that one call to the core serves them all."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Any, NamedTuple, TypeGuard

import numpy as np
from numpy.typing import NDArray

from nexttan import _core
from nexttan._base._checks import Floats, Indices
from nexttan._base._errors import InputError
from nexttan._geometry._mesh_arrays import MeshArrays, as_mesh

# A batch of about this many corners stays in the cache. A mesh with more is never copied.
_BATCH_CORNERS = 1 << 19


class Batch(NamedTuple):
    """Some of the meshes as one, with only what tangents depend on."""

    mesh: MeshArrays
    members: list[int]
    """Their places in the list."""
    ends: list[int]
    """Where the corners of each end."""
    parts: Indices | None
    """A number for each vertex that tells the members apart, so that none weld to another."""

    def shares(self, rows: Floats) -> list[Floats]:
        """Each member's view of an array with one row a corner."""
        return [rows[start:end] for start, end in itertools.pairwise([0, *self.ends])]


def is_mesh_list(value: object) -> TypeGuard[Sequence[MeshArrays]]:
    """Whether it is meant as meshes, and not as rows of positions."""
    return isinstance(value, (list, tuple)) and (not value or isinstance(value[0], MeshArrays))


def batches(meshes: Sequence[MeshArrays]) -> Iterator[Batch]:
    """Every mesh, freshly checked, in one batch with others of its layout."""
    for members in _by_layout(meshes):
        sizes = np.array([len(meshes[number].indices) for number in members])
        ends = np.cumsum(sizes)
        first_of_batch = (np.diff(ends // _BATCH_CORNERS) > 0) | (sizes[:-1] >= _BATCH_CORNERS)
        cuts = [0, *(np.flatnonzero(first_of_batch) + 1).tolist(), len(members)]
        for start, end in itertools.pairwise(cuts):
            chosen = members[start:end]
            try:
                mesh, parts = _joined([meshes[number] for number in chosen])
            except InputError:
                _blame(meshes, chosen)
                raise
            yield Batch(mesh, chosen, np.cumsum(sizes[start:end]).tolist(), parts)


def _by_layout(meshes: Sequence[MeshArrays]) -> list[list[int]]:
    groups = defaultdict(list)
    for number, mesh in enumerate(meshes):
        if not isinstance(mesh, MeshArrays):
            raise InputError(f"meshes[{number}] is a {type(mesh).__name__}, but must be an nt.Mesh")
        layout = (
            mesh.uvs is None,
            mesh.normals is None,
            mesh.uv_indices is None,
            mesh.normal_indices is None,
            mesh.face_sizes is None,
            mesh.uv_origin,
        )
        groups[layout].append(number)
    return list(groups.values())


def _joined(meshes: Sequence[MeshArrays]) -> tuple[MeshArrays, Indices | None]:
    if len(meshes) == 1:
        return as_mesh(meshes[0]), None
    names = "positions", "indices", "uvs", "uv_indices", "normals", "normal_indices", "face_sizes"
    fields: dict[str, Any] = {}
    lengths = {}
    for name in names:
        if getattr(meshes[0], name) is not None:
            fields[name], lengths[name] = _stacked(list(map(attrgetter(name), meshes)))
    for own, name in ("indices", "positions"), ("uv_indices", "uvs"), ("normal_indices", "normals"):
        if own in fields:
            _renumber(fields[own], lengths["indices"], lengths[name])
    parts = np.repeat(np.arange(len(meshes), dtype=np.uint32), lengths["positions"])
    return MeshArrays(**fields, uv_origin=meshes[0].uv_origin), parts


def _stacked(arrays: list[NDArray[Any]]) -> tuple[NDArray[Any], NDArray[np.int64]]:
    """Packed arrays of one type end to end, and their lengths."""
    first, lengths = arrays[0], np.empty(len(arrays), np.int64)
    joined = np.frombuffer(_core.join_arrays(arrays, lengths, len(arrays)), first.dtype)
    return joined.reshape(-1, *first.shape[1:]), lengths


def _renumber(indices: Indices, corners: NDArray[np.int64], rows: NDArray[np.int64]) -> None:
    """Make each mesh's indices count from the first row of all."""
    starts, used = np.cumsum(corners) - corners, corners > 0
    if (np.maximum.reduceat(indices, starts[used]) >= rows[used]).any():
        raise InputError("an index is out of range")
    indices += np.repeat((np.cumsum(rows) - rows).astype(np.uint32), corners)


def _blame(meshes: Sequence[MeshArrays], members: list[int]) -> None:
    """Raise the error of the first one whose arrays were spoiled after it was made."""
    for number in members:
        try:
            as_mesh(meshes[number])
        except InputError as error:
            raise InputError(f"meshes[{number}]: {error}") from None
