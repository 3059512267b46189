"""Joins many small meshes, so that one call to the core serves them all."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeGuard

import numpy as np
from numpy.typing import NDArray

from nexttan import _core
from nexttan._base._checks import Indices
from nexttan._base._errors import InputError
from nexttan._geometry._mesh_arrays import MeshArrays, as_mesh, face_starts

# A batch of up to this many corners stays in the cache. A mesh with more is never copied.
_BATCH_CORNERS = 1 << 19

_FIELDS = "positions", "indices", "uvs", "uv_indices", "normals", "normal_indices", "face_sizes"

_Numbers = NDArray[np.int64]


class Batch(NamedTuple):
    """Some of the meshes as one, with only what tangents depend on."""

    mesh: MeshArrays
    members: list[int]
    """Their places in the list."""
    ends: list[int]
    """Where the corners of each end."""
    parts: Indices | None
    """A number for each vertex that tells the members apart, so that none weld to another."""


def is_mesh_list(value: object) -> TypeGuard[Sequence[MeshArrays]]:
    """Whether it is meant as meshes, and not as rows of positions."""
    return isinstance(value, (list, tuple)) and (not value or isinstance(value[0], MeshArrays))


def batches(meshes: Sequence[MeshArrays]) -> Iterator[Batch]:
    """Every mesh, freshly checked, in one batch with others of its layout."""
    meshes = list(meshes)
    if not all(issubclass(kind, MeshArrays) for kind in set(map(type, meshes))):
        number = [isinstance(mesh, MeshArrays) for mesh in meshes].index(False)
        kind = type(meshes[number]).__name__
        raise InputError(f"meshes[{number}] is a {kind}, but must be an nt.Mesh")
    waiting = np.arange(len(meshes), dtype=np.int64)
    while len(waiting):
        places, fields, lengths = _join(meshes, waiting)
        members = waiting[places].tolist()
        try:
            if len(members) == 1:
                mesh = as_mesh(meshes[members[0]])
                batch = Batch(mesh, members, [mesh.corner_count], None)
            else:
                batch = _checked_batch(members, fields, lengths)
        except InputError:
            _blame(meshes, members)
            raise
        yield batch
        waiting = np.delete(waiting, places)


def _join(
    meshes: list[MeshArrays], waiting: _Numbers
) -> tuple[_Numbers, dict[str, Any], dict[str, _Numbers]]:
    """Put the first one that waits end to end with as many of its layout as there is room for.

    Gives their places in `waiting`, the joined fields, and each one's rows in each array.
    """
    first = meshes[waiting[0]]
    fields = {name: getattr(first, name) for name in (*_FIELDS, "uv_origin")}
    arrays = [name for name in _FIELDS if fields[name] is not None]
    for name in arrays:  # room for the others to be larger, which costs nothing until it is used
        rows = min(_BATCH_CORNERS, 2 * max(len(fields[name]), 64) * len(waiting))
        fields[name] = np.empty((rows, *fields[name].shape[1:]), fields[name].dtype)
    sizes = np.empty((len(waiting), len(fields)), np.int64)
    passed = _core.join_fields(meshes, waiting, len(waiting), fields, sizes)
    if passed == 0 or sizes[0, 0] < 0:
        return np.zeros(1, np.int64), {}, {}

    places = np.flatnonzero(sizes[:passed, 0] >= 0)
    columns = dict(zip(fields, sizes[places].T, strict=True))
    lengths = {name: columns[name] // fields[name].strides[0] for name in arrays}
    return places, fields | {name: fields[name][: lengths[name].sum()] for name in arrays}, lengths


def _checked_batch(
    members: list[int], fields: dict[str, Any], lengths: dict[str, _Numbers]
) -> Batch:
    for own, name in ("indices", "positions"), ("uv_indices", "uvs"), ("normal_indices", "normals"):
        if fields[own] is not None:
            _renumber(fields[own], lengths["indices"], lengths[name])
    mesh, ends = MeshArrays(**fields), np.cumsum(lengths["indices"])
    sizes = fields["face_sizes"]
    if sizes is not None and (face_starts(sizes)[np.cumsum(lengths["face_sizes"])] != ends).any():
        raise InputError("face_sizes does not add up to the corners")
    parts = np.repeat(np.arange(len(members), dtype=np.uint32), lengths["positions"])
    return Batch(mesh, members, ends.tolist(), parts)


def _renumber(indices: Indices, corners: _Numbers, rows: _Numbers) -> None:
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
