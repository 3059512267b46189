"""Brings the many ways to lay out a mesh to one form, and names what is wrong with the rest."""

import functools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nexttan import _core
from nexttan._base._checks import Floats, Indices, element, finite, packed, real_array, reals
from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_CORNERS, MAX_POLYGON_CORNERS


class MeshCounts:
    """The counts that attributes must match."""

    def __init__(self, vertices: int, corners: int) -> None:
        self.vertices, self.corners = vertices, corners

    @functools.cached_property
    def corners_in_order(self) -> Indices:
        """One array for all that are per corner, which the core then reads only once."""
        return np.arange(self.corners, dtype=np.uint32)


def attribute_values(name: str, value: ArrayLike, width: int) -> Floats:
    """Finite, packed (n, width) float32."""
    values: Floats = finite(name, _table(name, value, width))
    return values


def attribute(
    kind: str, value: ArrayLike | None, width: int, indices: ArrayLike | None, counts: MeshCounts
) -> tuple[Floats | None, Indices | None]:
    """UVs or normals, and their own indices if they have any."""
    values = None if value is None else attribute_values(f"{kind}s", value, width)
    return values, _own_indices(kind, values, indices, counts)


def colors(
    value: ArrayLike | None, indices: ArrayLike | None, counts: MeshCounts
) -> tuple[Floats | None, Indices | None]:
    """RGBA, and its own indices. It need not be finite, since no geometry depends on it."""
    values = None if value is None else _rgba(real_array("colors", value))
    return values, _own_indices("color", values, indices, counts)


def _rgba(given: NDArray[Any]) -> Floats:
    if given.dtype.kind in "iu" and (largest := given.max(initial=0)) > 1:
        raise InputError(
            f"colors holds whole numbers up to {largest}, but must be linear, with 1 for white; "
            "divide by the largest code, and decode sRGB"
        )
    if given.ndim != 2 or given.shape[1] != 3:
        return _table("colors", given, 4)
    rgba = np.ones((len(given), 4), np.float32)
    rgba[:, :3] = reals("colors", given)
    return rgba


def _own_indices(
    kind: str, values: Floats | None, indices: ArrayLike | None, counts: MeshCounts
) -> Indices | None:
    vertex_count, corner_count = counts.vertices, counts.corners
    name, index_name = f"{kind}s", f"{kind}_indices"
    if values is None:
        if indices is not None:
            raise InputError(f"{index_name} is given, but {name} is not")
        return None
    if indices is None:
        if len(values) != vertex_count:
            fix = '="corner"' if len(values) == corner_count else ""
            raise InputError(
                f"{name} has {len(values)} rows, but positions has {vertex_count}; "
                f"if they are not per vertex, pass {index_name}{fix}"
            )
        return None
    if isinstance(indices, str):
        if indices != "corner":
            raise InputError(f'{index_name} is {indices!r}, but must be an array or "corner"')
        _require_per_corner(name, len(values), corner_count)
        return counts.corners_in_order
    own = integers(index_name, indices)
    _require_per_corner(index_name, own.size, corner_count)
    return indices_into(index_name, own, name, len(values))


def corner_tangents(value: ArrayLike, indices: Indices, vertex_count: int) -> Floats:
    """Stored tangents, which may be anything but the wrong shape, with one row a corner."""
    tangents = _table("tangents", value, 4)
    if len(tangents) == len(indices):
        return tangents
    if len(tangents) == vertex_count:
        return tangents.take(indices, axis=0)
    raise InputError(
        f"tangents has {len(tangents)} rows, but needs one for each of the {len(indices)} corners "
        f"or of the {vertex_count} vertices"
    )


def faces(
    indices: ArrayLike | None, face_sizes: ArrayLike | None, vertex_count: int
) -> tuple[Indices, Indices | None]:
    """Flat indices, and face sizes unless all are 3."""
    if indices is None:
        sizes = _face_sizes(face_sizes, "positions", vertex_count)
        return np.arange(vertex_count, dtype=np.uint32), sizes

    given = integers("indices", indices)
    if given.ndim not in (1, 2):
        raise InputError(f"indices has shape {given.shape}, but must be (faces, n) or flat")
    if given.ndim == 2 and given.size:
        rows, size = given.shape
        if face_sizes is not None and not np.array_equal(face_sizes, np.full(rows, size)):
            raise InputError(
                f"indices has shape {given.shape}, which face_sizes contradicts; flatten indices"
            )
        if not 3 <= size <= MAX_POLYGON_CORNERS:
            raise InputError(f"indices has shape {given.shape}, but {_FACE_RULE}")
        _require_within_limit("the mesh, cut into triangles,", 3 * rows * (size - 2))
        sizes = None if size == 3 else np.full(rows, size, np.uint32)
    else:
        sizes = _face_sizes(face_sizes, "indices", given.size)
    return indices_into("indices", given, "positions", vertex_count), sizes


def integers(name: str, value: ArrayLike) -> NDArray[Any]:
    """An array of whole numbers, in any dtype that holds them, and not past the limit in size."""
    try:
        array = real_array(name, value)
    except InputError as error:
        if name.endswith("indices") and error.__cause__:
            raise InputError(
                f"{name} has rows of different lengths; flatten it and pass face_sizes"
            ) from error
        raise
    _require_within_limit(name, array.size)
    if array.dtype.kind == "b":
        raise InputError(f"{name} is of dtype bool, but must hold whole numbers")
    if array.dtype.kind == "f" and (broken := finite(name, array) != np.floor(array)).any():
        first = int(np.argmax(broken))
        raise InputError(
            f"{element(name, first, array.shape)} is {array.flat[first]}, "
            "but must be a whole number"
        )
    return array


def indices_into(name: str, given: NDArray[Any], target: str, rows: int) -> Indices:
    """`given` as flat uint32, all below `rows`."""
    first: int | None = None
    if given.dtype in (np.int32, np.uint32):
        flat: Indices = packed(given).reshape(-1).view(np.uint32)  # negatives become too large
        first = _core.find_at_least(flat, flat.size, rows)
    elif given.size and not 0 <= int(given.min()) <= int(given.max()) < rows:
        first = int(np.argmax((given < 0) | (given >= np.int64(rows))))
    else:
        flat = given.astype(np.uint32, order="C").reshape(-1)
    if first is None:
        return flat

    value = int(given.flat[first])
    hint = ""
    if value < 0:
        hint = "; indices cannot be negative"
    elif value == rows and given.min() >= 1:
        hint = "; OBJ indices count from 1"
    raise InputError(
        f"{element(name, first, given.shape)} is {value}, but {target} has {rows} rows{hint}"
    )


_FACE_RULE = f"a face must have from 3 to {MAX_POLYGON_CORNERS:,} corners"


def _face_sizes(value: ArrayLike | None, source: str, corner_count: int) -> Indices | None:
    if value is None:
        if corner_count % 3:
            raise InputError(
                f"{source} gives {corner_count} corners, which is not a whole number of triangles; "
                f"pass {'indices or ' * (source == 'positions')}face_sizes"
            )
        return None

    sizes = integers("face_sizes", value)
    if sizes.ndim != 1:
        raise InputError(f"face_sizes has shape {sizes.shape}, but must be flat")
    smallest, largest = (int(sizes.min()), int(sizes.max())) if sizes.size else (3, 3)
    if smallest < 3 or largest > MAX_POLYGON_CORNERS:
        first = int(np.argmax((sizes < 3) | (sizes > np.int64(MAX_POLYGON_CORNERS))))
        raise InputError(f"face_sizes[{first}] is {sizes[first]}, but {_FACE_RULE}")
    total = largest * len(sizes) if smallest == largest else int(sizes.sum(dtype=np.int64))
    if total != corner_count:
        raise InputError(
            f"face_sizes adds up to {total}, but {source} gives {corner_count} corners"
        )
    _require_within_limit("the mesh, cut into triangles,", 3 * (total - 2 * len(sizes)))
    return None if largest == 3 else packed(sizes.astype(np.uint32, copy=False))


def _table(name: str, value: ArrayLike, width: int) -> Floats:
    array = real_array(name, value)
    if array.shape == (0,):
        array = array.reshape(0, width)
    if array.ndim != 2 or array.shape[1] != width:
        could_be = array.ndim != 2 and array.size % width == 0
        hint = f"; try .reshape(-1, {width})" if could_be else ""
        raise InputError(f"{name} has shape {array.shape}, but must be (n, {width}){hint}")
    _require_within_limit(name, len(array))
    return packed(reals(name, array))


def _require_per_corner(name: str, count: int, corner_count: int) -> None:
    if count != corner_count:
        raise InputError(
            f"{name} has {count} entries, but needs one for each of the {corner_count} corners"
        )


def _require_within_limit(name: str, count: int) -> None:
    if count > MAX_CORNERS:
        raise InputError(f"{name} has {count:,} entries, but the limit is {MAX_CORNERS:,} corners")
