"""Adds and replaces accessors without renumbering anything.

An extension that we do not know may refer to any accessor, bufferView or buffer by index. So a
replaced accessor hands its slot to its successor, and a bufferView that falls empty hands its slot
to new data.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Floats, Indices, Mask
from nexttan.io.scenes.gltf._accessors import (
    COMPONENTS,
    FLOAT,
    INDEX_COMPONENTS,
    Rows,
    as_rows,
    base_rows,
    element_size,
    read_rows,
    sparse_indices,
)
from nexttan.io.scenes.gltf._container import Bytes
from nexttan.io.scenes.gltf._document import Document
from nexttan.io.scenes.gltf._json import Entry
from nexttan.io.scenes.gltf._references import accessor_references
from nexttan.io.scenes.gltf._repack import Span, trim_buffer, trim_view, view_span

Json = dict[str, Any]

_VERTEX_TARGET, _INDEX_TARGET = 34962, 34963
_LABELS = ("name", "extras", "extensions")


@dataclass(eq=False)
class NewView:
    """Stands in the JSON where a bufferView's index will be, until `Editor.finish`."""

    data: Bytes
    fields: Json


class Editor:
    """Accessors are made, then assigned, and can be read again after `finish`."""

    def __init__(self, document: Document) -> None:
        self._document, self._root = document, document.root
        self._uses = Counter(accessor_references(document.root.data))
        self._touched_views: set[int] = set()
        self._replaced_views: dict[int, Bytes] = {}

    def add_view(self, data: Bytes, **fields: int) -> NewView:
        return NewView(data, fields)

    def replace_view(self, index: int, data: Bytes) -> None:
        """Give a bufferView other content, in the same buffer."""
        self._replaced_views[index] = data

    def release_view(self, index: int) -> None:
        """Say that a bufferView has lost a user, so that what no other uses can go."""
        self._touched_views.add(index)

    def floats(self, values: Floats, *, sparse: bool = False) -> Json:
        """A vertex attribute. A sparse one stores only the rows that are not zero."""
        accessor = {"componentType": FLOAT, "count": len(values), "type": f"VEC{values.shape[1]}"}
        if sparse:
            return accessor | self._sparse(as_rows(values), np.any(values != 0, axis=1))
        return accessor | self._vertex_data(as_rows(values))

    def indices(self, indices: Indices, vertex_count: int, *, at_least: int = 5123) -> Json:
        component, values = _narrowed(indices, vertex_count, at_least)
        view = self.add_view(values.tobytes(), target=_INDEX_TARGET)
        return {
            "bufferView": view,
            "componentType": component,
            "count": len(values),
            "type": "SCALAR",
        }

    def refilled(self, accessor: Entry, rows: Rows) -> Json:
        """A vertex attribute like `accessor`, with other elements."""
        return _unstored(accessor, len(rows)) | self._vertex_data(rows)

    def gathered(self, accessor: Entry, source: Indices) -> Json:
        """The elements `source` of a vertex attribute, bit for bit and as sparse as they were."""
        result = _unstored(accessor, len(source))
        if "bufferView" in accessor:
            result |= self._vertex_data(base_rows(self._document, accessor)[source])
        if "sparse" in accessor:
            replaced = np.zeros(accessor.integer("count"), bool)
            replaced[sparse_indices(self._document, accessor)] = True
            result |= self._sparse(read_rows(self._document, accessor, source), replaced[source])
            if "sparse" in result:
                result["sparse"] |= _labels(accessor.child("sparse").data)
        return result

    def assign(self, accessor: Json, places: list[tuple[Json, str]]) -> None:
        """Make each (object, key) refer to `accessor`, in a slot that this frees if it can."""
        former = [int(owner[key]) for owner, key in places if key in owner]
        if former:
            accessor = _labels(self._root.item("accessors", former[0]).data) | accessor
        freed = self.release(former)
        if freed:
            self._root.data["accessors"][freed[0]] = accessor
        slot = freed[0] if freed else self._root.append("accessors", accessor)
        for owner, key in places:
            owner[key] = slot

    def shared(self, index: int) -> int:
        """An accessor's index, for one more use of it."""
        self._uses[index] += 1
        return index

    def release(self, indices: list[int]) -> list[int]:
        """Take a use from each accessor. Those that have none left are emptied and returned."""
        self._uses.subtract(indices)
        slots = range(len(self._root.array("accessors")))
        freed = sorted({index for index in indices if not self._uses[index] and index in slots})
        for index in freed:
            accessor = self._root.item("accessors", index)
            for user, _ in _stored_parts(self._root, accessor):
                self.release_view(user.integer("bufferView"))
            self._root.data["accessors"][index] = {k: accessor.data[k] for k in _SHAPE_KEYS}
        return freed

    def finish(self) -> None:
        """Drop the bytes that lost their accessor, and store the new ones."""
        views = self._root.items("bufferViews")
        dropped: dict[int, list[Span]] = defaultdict(list)
        for index in self._touched_views | self._replaced_views.keys():
            dropped[views[index].integer("buffer")].append(view_span(views[index]))
        contents = self._replaced_views | self._fill_views()

        staying = defaultdict(list)
        for index, view in enumerate(views):
            if index not in contents:
                staying[view.integer("buffer")].append(view)
        for index, spans in dropped.items():
            data = self._document.buffers[index]
            self._document.buffers[index] = trim_buffer(data, spans, staying[index])
        self._append(contents)

    def _vertex_data(self, rows: Rows) -> Json:
        padding = -rows.shape[1] % 4
        if not padding:
            return {"bufferView": self.add_view(rows.tobytes(), target=_VERTEX_TARGET)}
        rows = np.pad(rows, ((0, 0), (0, padding)))
        view = self.add_view(rows.tobytes(), byteStride=rows.shape[1], target=_VERTEX_TARGET)
        return {"bufferView": view}

    def _sparse(self, rows: Rows, stored: Mask) -> Json:
        if not stored.any():
            return {}
        component, indices = _narrowed(np.flatnonzero(stored), len(rows), INDEX_COMPONENTS[0])
        sparse = {
            "count": len(indices),
            "indices": {"bufferView": self.add_view(indices.tobytes()), "componentType": component},
            "values": {"bufferView": self.add_view(rows[stored].tobytes())},
        }
        return {"sparse": sparse}

    def _fill_views(self) -> dict[int, Bytes]:
        """The content of each bufferView that changes, with new views given their indices."""
        users: dict[int, list[tuple[Entry, Span]]] = defaultdict(list)
        waiting = []
        for owner, span in self._view_users():
            if span is None:
                waiting.append(owner)
            else:
                users[owner.integer("bufferView")].append((owner, span))

        contents: dict[int, Bytes] = {}
        for index in sorted(self._touched_views & users.keys()):
            view = self._root.item("bufferViews", index)
            contents[index] = trim_view(self._document.view_bytes(view), view, users[index])
        empty = sorted(self._touched_views - users.keys(), reverse=True)
        for owner in waiting:
            new = owner.data["bufferView"]
            index = empty.pop() if empty else self._root.append("bufferViews", {"buffer": 0})
            self._reset_view(index, new.fields)
            owner.data["bufferView"], contents[index] = index, new.data
        for index in empty:  # glTF allows no empty view
            self._reset_view(index, {})
            contents[index] = bytes(4)
        return contents

    def _view_users(self) -> Iterator[tuple[Entry, Span | None]]:
        for accessor in self._root.items("accessors"):
            yield from _stored_parts(self._root, accessor)
        for image in self._root.items("images"):
            if isinstance(image.data.get("bufferView"), NewView):
                yield image, None
            elif "bufferView" in image:
                view = image.follow("bufferView", self._root, "bufferViews")
                yield image, (0, view.integer("byteLength"))

    def _reset_view(self, index: int, fields: Json) -> None:
        view = self._root.item("bufferViews", index).data
        view.pop("byteStride", None)
        view.pop("target", None)
        view.update(fields)

    def _append(self, contents: dict[int, Bytes]) -> None:
        buffers = self._document.buffers
        if contents and not buffers:
            self._root.append("buffers", {})
            buffers.append(b"")
        grown: dict[int, bytearray] = {}
        for index, data in sorted(contents.items()):
            view = self._root.item("bufferViews", index)
            buffer = view.integer("buffer")
            if buffer not in grown:
                grown[buffer] = buffers[buffer] = bytearray(buffers[buffer])
            grown[buffer] += bytes(-len(grown[buffer]) % 4)
            view.data.update(byteOffset=len(grown[buffer]), byteLength=len(data))
            grown[buffer] += data
        for buffer, data in grown.items():
            self._root.item("buffers", buffer).data["byteLength"] = len(data)
        self._document.changed_buffers.update(grown)


#: An accessor with only these is all zeros, and stores nothing.
_SHAPE_KEYS = ("componentType", "count", "type")


def _labels(data: Json) -> Json:
    return {key: data[key] for key in _LABELS if key in data}


def _unstored(accessor: Entry, count: int) -> Json:
    storage = ("bufferView", "byteOffset", "sparse")
    return {k: value for k, value in accessor.data.items() if k not in storage} | {"count": count}


def _narrowed(indices: NDArray[Any], count: int, at_least: int) -> tuple[int, NDArray[Any]]:
    """Indices below `count` in the narrowest type whose top value, primitive restart, is spare."""
    wide_enough = (c for c in INDEX_COMPONENTS if count <= np.iinfo(COMPONENTS[c]).max)
    component = max(at_least, next(wide_enough))
    return component, indices.astype(COMPONENTS[component])


def _stored_parts(root: Entry, accessor: Entry) -> Iterator[tuple[Entry, Span | None]]:
    """Each object of an accessor that names a bufferView, with its span there unless it is new."""
    sparse, size = accessor.child("sparse"), element_size(accessor)
    for owner in (accessor, sparse.child("indices"), sparse.child("values")):
        if isinstance(owner.data.get("bufferView"), NewView):
            yield owner, None
        elif "bufferView" in owner:
            start = owner.integer("byteOffset", 0)
            if owner is accessor:
                stride = owner.follow("bufferView", root, "bufferViews").integer("byteStride", 0)
                length = (stride or size) * (accessor.integer("count") - 1) + size
            else:
                is_indices = owner.path.endswith("indices")
                width = COMPONENTS[owner.integer("componentType")].itemsize if is_indices else size
                length = width * sparse.integer("count")
            yield owner, (start, start + max(length, 0))
