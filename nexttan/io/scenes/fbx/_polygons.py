"""The polygons of a mesh, and how the values of a layer element are spread over their corners."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Doubles, Floats, Indices, Mask
from nexttan._base._errors import InputError
from nexttan.io.scenes.fbx._records import Integers, Record, StoredArray, name_text

_BY_VERTEX = (b"ByVertice", b"ByVertex", b"ByControlPoint")


class LayerValues(NamedTuple):
    values: Floats
    indices: Indices | None
    """One a corner, or None for a row a vertex."""


class Polygons:
    """A file may have polygons of one or two corners, which are no faces. They are left out."""

    def __init__(self, indices: Integers, vertex_count: int) -> None:
        is_last = indices < 0
        is_last[-1:] = True
        self.vertex_count = vertex_count
        self.stored_sizes = np.diff(np.flatnonzero(is_last), prepend=-1)
        self.stored_indices: Indices = (indices ^ (indices >> 31)).view(np.uint32)
        _require_within("PolygonVertexIndex", self.stored_indices, vertex_count)
        is_face = self.stored_sizes >= 3
        self.are_all_faces = bool(is_face.all())
        #: What picks the faces from the stored polygons, and their corners from the stored ones.
        self.faces: Mask | slice = slice(None) if self.are_all_faces else is_face
        self.corners: Mask | slice = (
            slice(None) if self.are_all_faces else np.repeat(is_face, self.stored_sizes)
        )
        self.sizes, self.indices = self.stored_sizes[self.faces], self.stored_indices[self.corners]

    def attribute(
        self, element: Record, name: bytes, width: int, blank: float
    ) -> LayerValues | None:
        """The array of that name. A corner whose index is negative gets `blank`."""
        stored, mapping = element.array(name), element.text(b"MappingInformationType")
        if stored is None or not stored.count or mapping == b"NoMappingInformation":
            return None
        values, own = rows_of(stored, name, width), _own_indices(element, name)
        if own is None:
            if mapping in _BY_VERTEX and len(values) == self.vertex_count:
                return LayerValues(values, None)
            own = np.arange(len(values), dtype=np.int32)
        indices = self.per_corner(own, mapping, name)
        _require_within(f"the index of {name.decode()}", indices, len(values))
        if indices.min(initial=0) < 0:
            indices = np.where(indices < 0, np.int32(len(values)), indices)
            values = np.concatenate([values, np.full((1, width), blank, np.float32)])
        return LayerValues(values, indices.view(np.uint32))

    def per_corner(self, items: Integers, mapping: bytes, name: bytes) -> Integers:
        if mapping == b"ByPolygonVertex":
            return _first(items, len(self.stored_indices), name, "corners")[self.corners]
        if mapping in _BY_VERTEX:
            return _first(items, self.vertex_count, name, "vertices")[self.indices]
        return np.repeat(self.per_face(items, mapping, name), self.sizes)

    def per_face(self, items: Integers, mapping: bytes, name: bytes) -> Integers:
        if mapping == b"ByPolygon":
            return _first(items, len(self.stored_sizes), name, "polygons")[self.faces]
        if mapping == b"AllSame":
            return np.repeat(_first(items, 1, name, "mesh"), len(self.sizes))
        raise InputError(f"{name.decode()} has the mapping {name_text(mapping)!r:.40}, not known")

    def spread(self, attribute: LayerValues) -> Floats:
        """A row for each corner."""
        values, own = attribute
        return values.take(self.indices if own is None else own, axis=0)

    def stored(self, rows: Floats, filler: tuple[float, ...]) -> Floats:
        """From a row for each corner of the faces, one for each corner in the file."""
        if self.are_all_faces:
            return rows
        padded = np.tile(np.array(filler, np.float32), (len(self.stored_indices), 1))
        padded[self.corners] = rows
        return padded

    @cached_property
    def following(self) -> NDArray[np.intp]:
        """For each stored corner, the next one of its polygon."""
        following, ends = np.arange(1, len(self.stored_indices) + 1), np.cumsum(self.stored_sizes)
        following[ends - 1] = ends - self.stored_sizes
        return following


def rows_of(stored: StoredArray, name: bytes, width: int, origin: Doubles | None = None) -> Floats:
    if stored.count % width:
        raise InputError(f"{name.decode()} has {stored.count:,} numbers, not rows of {width}")
    return stored.floats(origin).reshape(-1, width)


def _own_indices(element: Record, name: bytes) -> Integers | None:
    """Exporters spell the name with and without the plural, and some leave the array out."""
    if element.text(b"ReferenceInformationType") == b"Direct":
        return None
    stored = element.array(name + b"Index") or element.array(name.removesuffix(b"s") + b"Index")
    return stored.integers() if stored else None


def _first(items: Integers, count: int, name: bytes, noun: str) -> Integers:
    if len(items) < count:
        raise InputError(f"{name.decode()} has {len(items):,} entries for {count:,} {noun}")
    return items[:count]


def _require_within(what: str, indices: NDArray[Any], count: int) -> None:
    if len(indices) and (most := int(indices.max())) >= count:
        raise InputError(f"{what} reaches {most:,}, but there are only {count:,} to choose from")
