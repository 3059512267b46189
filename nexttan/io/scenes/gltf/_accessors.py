"""Accessors as arrays: interleaved, sparse, normalised or not stored at all."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Floats, Indices, packed
from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_UNSTORED_COUNT
from nexttan.io.scenes.gltf._document import Document
from nexttan.io.scenes.gltf._json import Entry

#: Elements as they are stored: (count, bytes an element).
Rows = NDArray[np.uint8]

#: Which elements to read.
Selection = Indices | slice
ALL = slice(None)

COMPONENTS: dict[int, np.dtype[Any]] = {
    code: np.dtype(name)
    for code, name in {
        5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"
    }.items()
}  # fmt: skip
FLOAT = 5126
INDEX_COMPONENTS = (5121, 5123, 5125)

#: (columns, rows) of each type.
SHAPES = {
    "SCALAR": (1, 1), "VEC2": (1, 2), "VEC3": (1, 3), "VEC4": (1, 4),
    "MAT2": (2, 2), "MAT3": (3, 3), "MAT4": (4, 4),
}  # fmt: skip


def check_accessors(document: Document) -> None:
    """Require every accessor to lie inside what the file stores. Nothing is decoded."""
    limit = max(MAX_UNSTORED_COUNT, sum(map(len, document.buffers)))
    for accessor in document.root.items("accessors"):
        count = accessor.integer("count")
        if "bufferView" not in accessor and count > limit:
            raise InputError(
                f"{accessor.path} declares {count:,} elements and stores none, "
                f"but the limit for that in a file of this size is {limit:,}"
            )
        base_rows(document, accessor)
        if "sparse" in accessor:
            _sparse_rows(document, accessor)


def element_size(accessor: Entry) -> int:
    """Bytes an element. The columns of a matrix are padded to four bytes."""
    columns, rows = SHAPES[accessor.option("type", SHAPES)]
    size = rows * _component(accessor, COMPONENTS).itemsize
    return size if columns == 1 else columns * (size + -size % 4)


def base_rows(document: Document, accessor: Entry) -> Rows:
    """The elements before sparse ones replace them, not copied."""
    count, size = accessor.integer("count"), element_size(accessor)
    if "bufferView" not in accessor:
        return np.broadcast_to(np.zeros(size, np.uint8), (count, size))
    return _stored_rows(document, accessor, count, size, strided=True)


def sparse_indices(document: Document, accessor: Entry) -> Indices:
    """Which elements a sparse accessor replaces."""
    owner = accessor.child("sparse").child("indices")
    rows = packed(_sparse_rows(document, accessor)[0])
    indices = rows.view(_component(owner, INDEX_COMPONENTS)).reshape(-1).astype(np.uint32)
    _require_below(indices, accessor.integer("count"), owner.path, f"elements of {accessor.path}")
    return indices


def read_rows(document: Document, accessor: Entry, which: Selection = ALL) -> Rows:
    """The elements, packed. They may share the document's memory."""
    rows = base_rows(document, accessor)
    if "sparse" in accessor:
        rows = rows.copy()
        rows[sparse_indices(document, accessor)] = _sparse_rows(document, accessor)[1]
    return packed(rows[which])


def read_components(document: Document, accessor: Entry, which: Selection = ALL) -> NDArray[Any]:
    """The numbers in their stored type, with one element on each row."""
    return read_rows(document, accessor, which).view(_component(accessor, COMPONENTS))


def read_floats(document: Document, accessor: Entry, width: int, which: Selection = ALL) -> Floats:
    """A new (count, width) array, with normalised integers scaled to [-1, 1] or [0, 1]."""
    accessor.option("type", [f"VEC{width}"])
    stored = read_components(document, accessor, which)
    values: Floats = stored.astype(np.float32)
    if accessor.flag("normalized") and stored.dtype.kind != "f":
        values /= np.float32(np.iinfo(stored.dtype).max)
        np.maximum(values, -1, out=values)
    return values


def read_indices(document: Document, accessor: Entry, vertex_count: int) -> Indices:
    accessor.option("type", ["SCALAR"])
    component = _component(accessor, INDEX_COMPONENTS)
    indices = read_rows(document, accessor).view(component).reshape(-1).astype(np.uint32)
    _require_below(indices, vertex_count, accessor.path, "vertices")
    return indices


def as_rows(values: NDArray[Any]) -> Rows:
    """The stored form of a non-empty array with one element on each row."""
    stored = np.ascontiguousarray(values, values.dtype.newbyteorder("<"))
    return stored.reshape(len(values), -1).view(np.uint8)


def _component(owner: Entry, allowed: Collection[int]) -> np.dtype[Any]:
    return COMPONENTS[owner.option("componentType", allowed)]


def _sparse_rows(document: Document, accessor: Entry) -> tuple[Rows, Rows]:
    sparse = accessor.child("sparse")
    count, indices = sparse.integer("count"), sparse.child("indices")
    if count > accessor.integer("count"):
        raise sparse.wrong("count", "at most the accessor's count")
    index_size = _component(indices, INDEX_COMPONENTS).itemsize
    return (
        _stored_rows(document, indices, count, index_size, strided=False),
        _stored_rows(
            document, sparse.child("values"), count, element_size(accessor), strided=False
        ),
    )


def _stored_rows(document: Document, owner: Entry, count: int, size: int, *, strided: bool) -> Rows:
    view = owner.follow("bufferView", document.root, "bufferViews")
    data, start = document.view_bytes(view), owner.integer("byteOffset", 0)
    stride = (view.integer("byteStride", 0) if strided else 0) or size
    if stride < size:
        raise view.wrong("byteStride", f"at least {size}, the element size of {owner.path}")
    end = start + (stride * (count - 1) + size if count else 0)
    if end > len(data):
        raise InputError(f"{owner.path} ends at byte {end:,}, but {view.path} has {len(data):,}")
    return np.ndarray((count, size), np.uint8, data, start, (stride, 1))


def _require_below(indices: Indices, count: int, place: str, what: str) -> None:
    if indices.size and int(indices.max()) >= count:
        first = int(np.argmax(indices >= count))
        raise InputError(
            f"element {first} of {place} is {indices[first]}, but there are {count} {what}"
        )
