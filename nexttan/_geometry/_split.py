"""From data per corner to data per vertex."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nexttan import _core
from nexttan._base._checks import Indices, packed, real_array, whole_number
from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_CORNERS
from nexttan._base._publishing import top_level
from nexttan._base._rows import new_output
from nexttan._geometry._mesh_arrays import OWN_INDICES, AnyMesh, as_mesh, with_fields
from nexttan._geometry._mesh_arrays import MeshArrays as Mesh
from nexttan._geometry._mesh_checks import indices_into, integers

NO_CORNER = 2**32 - 1


class Key(NamedTuple):
    """Something that the corners of a vertex must agree in."""

    rows: NDArray[Any]
    """Packed."""
    indices: Indices | None = None
    """Each corner's row, unless that is its own number."""
    held: NDArray[Any] | None = None
    """Packed rows of the same kind, which get that of each old vertex's first corner."""

    def for_core(self) -> tuple[object, ...]:
        rows, held = self.rows, None if self.held is None else _bytes(self.held)
        return _bytes(rows), self.indices, _row_size(rows), rows.dtype == np.float32, held


class Split(NamedTuple):
    """Which vertices a mesh needs so that the corners of each agree."""

    indices: Indices
    """The new vertex of each corner. If none was split, this is the old array itself."""
    holders: Indices
    """The first corner of each vertex, or `NO_CORNER`."""
    added: Indices
    """The old vertex that each added one copies."""

    def unused(self) -> NDArray[np.intp]:
        """The vertices that have no corner."""
        any_unused = self.holders.max(initial=0) == NO_CORNER  # far quicker than the search
        return np.flatnonzero(self.holders == NO_CORNER) if any_unused else np.empty(0, np.intp)

    def source(self) -> Indices:
        kept = np.arange(len(self.holders) - len(self.added), dtype=np.uint32)
        return np.concatenate([kept, self.added])


@top_level
class SplitVertices(NamedTuple):
    """An indexed mesh in which all corners of a vertex have the same value.

    Attributes
    ----------
    indices
        The new index of each corner, in the shape that the old ones had.
    values
        One row for each new vertex; zeros for a vertex that no corner uses.
    source
        The old vertex that each new one copies: ``positions[source]`` are the new positions.
    """

    indices: Indices
    values: NDArray[Any]
    source: Indices


def split_vertices(
    indices: ArrayLike | Mesh, values: ArrayLike, *, vertex_count: int | None = None
) -> SplitVertices:
    """Split vertices where their corners' values differ, and nowhere else.

    Existing vertices keep their numbers, with the value of their first corner, and the fewest new
    ones possible follow them.

    Parameters
    ----------
    indices : array_like of int, or Mesh
        The vertex of each corner, in any shape.
    values : (corners, ...) array_like
        Of any real dtype, which is kept. To split by several attributes, put them side by side.
    vertex_count : int, optional
        By default, one more than the largest index. Give it if the last vertices may be unused.

    Raises
    ------
    InputError
        If an index is out of range, or `values` does not have one row a corner.

    Examples
    --------
    >>> split = nt.split_vertices([0, 1, 2, 2, 1, 3], [5, 5, 5, 5, 7, 7])
    >>> split.indices.tolist(), split.values.tolist(), split.source.tolist()
    ([0, 1, 2, 2, 4, 3], [5, 5, 5, 7, 7], [0, 1, 2, 3, 1])
    """
    if isinstance(indices, Mesh):
        vertex_count = indices.vertex_count if vertex_count is None else vertex_count
        indices = indices.indices
    given = integers("indices", indices)
    if vertex_count is None:
        vertex_count = min(int(given.max(initial=0)) + 1, MAX_CORNERS) if given.size else 0
    vertex_count = whole_number("vertex_count", vertex_count, minimum=0, maximum=MAX_CORNERS)
    old = indices_into("indices", given, "the vertex array", vertex_count)
    rows = packed(_corner_rows(values, given.shape))

    keys = rows
    if rows.dtype.kind == "f" and rows.dtype != np.float32:
        with np.errstate(invalid="ignore"):
            keys = rows + rows.dtype.type(0)  # -0 is 0, which the core knows only of float32
    split = find_split(old, vertex_count, [Key(keys)])
    new = split.indices.copy() if split.indices is old else split.indices
    return SplitVertices(new.reshape(given.shape), take_rows(rows, split.holders), split.source())


def find_split(indices: Indices, vertex_count: int, keys: Sequence[Key]) -> Split:
    """The split by up to four keys. All indices must have been checked."""
    described = tuple(key.for_core() for key in keys)
    new, holders = np.empty_like(indices), np.empty(vertex_count + len(indices), np.uint32)
    count = _core.split_vertices(indices, len(indices), vertex_count, described, new, holders)
    added = indices[holders[vertex_count:count]]
    return Split(new if len(added) else indices, holders[:count], added)


def take_rows(rows: NDArray[Any], indices: Indices) -> NDArray[Any]:
    """``rows[indices]`` on all threads, for packed rows and checked indices. `NO_CORNER` is 0."""
    taken = new_output((len(indices), *rows.shape[1:]), rows.dtype)
    _core.take_rows(_bytes(rows), _row_size(rows), indices, len(indices), _bytes(taken))
    return taken


def split_attributes(mesh: AnyMesh) -> AnyMesh:
    """The same faces with one index array: attributes per vertex, and tangents that agree."""
    mesh = as_mesh(mesh)
    return apply_split(mesh, mesh_split(mesh))


def mesh_split(mesh: Mesh) -> Split:
    """The split that a freshly checked mesh needs for one index array."""
    keys = [] if mesh.tangents is None else [Key(mesh.tangents)]
    for name, own in OWN_INDICES.items():
        if (indices := getattr(mesh, own)) is not None:
            keys.append(Key(getattr(mesh, name), indices))
    return find_split(mesh.indices, mesh.vertex_count, keys)


def apply_split(mesh: AnyMesh, split: Split) -> AnyMesh:
    """The mesh on the split's vertices. Arrays that need no change are shared."""

    def per_vertex(values: NDArray[Any] | None, own: Indices | None) -> NDArray[Any] | None:
        if values is None or (own is None and not len(split.added)):
            return values
        if own is None:
            return np.concatenate([values, values[split.added]])
        rows = take_rows(own, split.holders)
        rows[split.unused()] = NO_CORNER
        return take_rows(values, rows)

    changes: dict[str, Any] = {"positions": per_vertex(mesh.positions, None)}
    for name, own in OWN_INDICES.items():
        changes |= {name: per_vertex(getattr(mesh, name), getattr(mesh, own)), own: None}
    if mesh.normal_indices is not None:
        changes["normals"][split.unused(), 2] = 1
    return with_fields(mesh, indices=split.indices, **changes)


def _bytes(rows: NDArray[Any]) -> NDArray[np.uint8]:
    return rows.reshape(-1).view(np.uint8)


def _row_size(rows: NDArray[Any]) -> int:
    return rows.itemsize * math.prod(rows.shape[1:])


def _corner_rows(values: ArrayLike, index_shape: tuple[int, ...]) -> NDArray[Any]:
    rows = real_array("values", values)
    count = int(np.prod(index_shape))
    if rows.shape[:1] == (count,):
        return rows
    if rows.shape[: len(index_shape)] == index_shape:
        return rows.reshape(count, *rows.shape[len(index_shape) :])
    raise InputError(
        f"values has shape {rows.shape}, but needs one row for each of the {count} corners"
    )
