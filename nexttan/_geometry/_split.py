"""From data per corner to data per vertex."""

import dataclasses
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nexttan import _core
from nexttan._base._checks import Floats, Indices, packed, real_array, whole_number
from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_CORNERS
from nexttan._base._publishing import top_level
from nexttan._geometry._mesh_arrays import OWN_INDICES, AnyMesh, MeshArrays
from nexttan._geometry._mesh_checks import indices_into, integers

_NO_CORNER = 2**32 - 1


@top_level
class SplitVertices(NamedTuple):
    """An indexed mesh in which all corners of a vertex have the same value."""

    indices: Indices
    """The new index of each corner, in the shape that the old ones had."""
    values: NDArray[Any]
    """One row for each new vertex; zeros for a vertex that no corner uses."""
    source: Indices
    """The old vertex that each new one copies: ``positions[source]`` are the new positions."""


def split_vertices(
    indices: ArrayLike | MeshArrays, values: ArrayLike, *, vertex_count: int | None = None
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

    Examples
    --------
    >>> split = nt.split_vertices([0, 1, 2, 2, 1, 3], [5, 5, 5, 5, 7, 7])
    >>> split.indices.tolist(), split.values.tolist(), split.source.tolist()
    ([0, 1, 2, 2, 4, 3], [5, 5, 5, 7, 7], [0, 1, 2, 3, 1])
    """
    if isinstance(indices, MeshArrays):
        vertex_count = indices.vertex_count if vertex_count is None else vertex_count
        indices = indices.indices
    given = integers("indices", indices)
    if vertex_count is None:
        vertex_count = min(int(given.max(initial=0)) + 1, MAX_CORNERS) if given.size else 0
    vertex_count = whole_number("vertex_count", vertex_count, minimum=0, maximum=MAX_CORNERS)
    old = indices_into("indices", given, "the vertex array", vertex_count)
    rows = _corner_rows(values, given.shape)

    with np.errstate(invalid="ignore"):
        keys = packed(rows + rows.dtype.type(0) if rows.dtype.kind == "f" else rows)  # -0 is 0
    new = np.empty_like(old)
    holders = np.empty(vertex_count + len(old), np.uint32)
    row_size = keys.nbytes // max(len(old), 1)
    count = _core.split_vertices(
        old, keys.reshape(-1).view(np.uint8), len(old), vertex_count, row_size, new, holders
    )
    holders = holders[:count]

    if len(old):
        gathered = rows.take(holders, axis=0, mode="clip")
        gathered[holders == _NO_CORNER] = 0
    else:
        gathered = np.zeros((count, *rows.shape[1:]), rows.dtype)
    source = np.concatenate([np.arange(vertex_count, dtype=np.uint32), old[holders[vertex_count:]]])
    return SplitVertices(new.reshape(given.shape), gathered, source)


def split_attributes(mesh: AnyMesh) -> AnyMesh:
    """The same faces with one index array: attributes per vertex, and tangents that agree."""
    loose: dict[str, Floats] = {
        name: getattr(mesh, name).take(rows, axis=0)
        for name, own in OWN_INDICES.items()
        if (rows := getattr(mesh, own)) is not None
    }
    keys = [*loose.values(), *([] if mesh.tangents is None else [mesh.tangents])]
    if not keys:
        return mesh
    split = split_vertices(mesh, np.hstack(keys))

    columns = np.split(split.values, np.cumsum([key.shape[1] for key in keys]), axis=1)
    changes: dict[str, Any] = dict(zip(loose, columns, strict=False))
    if "normals" in changes:
        unused = np.bincount(split.indices, minlength=len(split.source)) == 0
        changes["normals"][unused, 2] = 1
    for name in {"positions", *OWN_INDICES} - loose.keys():
        if (values := getattr(mesh, name)) is not None:
            changes[name] = values.take(split.source, axis=0)
    changes |= dict.fromkeys(OWN_INDICES.values())
    return dataclasses.replace(mesh, indices=split.indices, **changes)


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
