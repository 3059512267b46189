"""Primitives that share their vertices, and storing new attributes on a split of those."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nexttan._base._checks import Floats, Indices
from nexttan._base._notes import Note
from nexttan.io._limits import DECODED_BYTES
from nexttan.io.scenes.gltf._accessors import INDEX_COMPONENTS, element_size
from nexttan.io.scenes.gltf._editor import Editor, Json
from nexttan.io.scenes.gltf._json import Entry
from nexttan.io.scenes.gltf._primitives import TRIANGLES, Primitive
from nexttan.io.scenes.gltf._split_extensions import about_others, carry_outline, drop_restatements

#: What the budget counts for a vertex's deltas in a morph target.
_TARGET_VERTEX_BYTES = 24

#: Values for each vertex, by a morph target's number or None, and the attribute's name.
Attributes = Mapping[Any, Floats]


def vertex_key(primitive: Primitive) -> Hashable:
    """Equal for primitives that share all their vertex data."""
    tables = (primitive.attributes, *primitive.targets)
    return tuple(frozenset((name, a.path) for name, a in table.items()) for table in tables)


def spans_of(triangle_lists: list[Indices]) -> list[slice]:
    """Where each is, once they are joined."""
    ends = np.cumsum([len(corners) for corners in triangle_lists]).tolist()
    return list(map(slice, [0, *ends], ends))


@dataclass
class VertexGroup:
    """Primitives that share all their vertex data, and still will. Twins share their indices."""

    first: Primitive
    members: dict[Hashable, list[Primitive]] = field(default_factory=dict)

    def add(self, primitive: Primitive, kind: Hashable = None) -> None:
        """Only those of one `kind` can be twins."""
        triangles = primitive.indices.path if primitive.indices else "", primitive.mode
        self.members.setdefault((*triangles, kind), []).append(primitive)

    @property
    def triangle_count(self) -> int:
        return sum(twins[0].triangle_count for twins in self.members.values())

    @property
    def vertex_bytes(self) -> int:
        tables = (self.first.attributes, *self.first.targets)
        stored = sum(element_size(accessor) for table in tables for accessor in table.values())
        return stored + DECODED_BYTES + _TARGET_VERTEX_BYTES * len(self.first.targets)

    def triangle_lists(self) -> list[Indices]:
        return [twins[0].corners() for twins in self.members.values()]

    def store(
        self,
        editor: Editor,
        before: list[Indices],
        corners: Indices,
        source: Indices,
        attributes: Attributes,
    ) -> list[Note]:
        """`corners` replace the triangle lists `before`, and vertices are copies of `source`."""
        first, notes = self.first, []
        added = len(source) - first.vertex_count
        first.document.spend(added * self.vertex_bytes, f"the split of {first.entry.path}")
        afters = [corners[span] for span in spans_of(before)]
        if added:
            for twins, after in zip(self.members.values(), afters, strict=True):
                for twin in twins:
                    notes += drop_restatements(editor, twin.mesh) + about_others(twin)
                    carry_outline(editor, twin, after, source)
            self._carry_others(editor, source, attributes)
        for (target, name), values in attributes.items():
            sparse = target is not None and _is_sparse(first.targets[target])
            editor.assign(editor.floats(values, sparse=sparse), self._places(target, name))
        for twins, old, after in zip(self.members.values(), before, afters, strict=True):
            if added and (twins[0].indices is None or not np.array_equal(old, after)):
                _set_indices(editor, twins, after, len(source))
        return notes

    def _carry_others(self, editor: Editor, source: Indices, replaced: Attributes) -> None:
        """Extend all that is not `replaced` to the new vertices. Shared accessors stay shared."""
        uses: dict[str, tuple[Entry, list[tuple[Json, str]]]] = {}
        for target, table in [(None, self.first.attributes), *enumerate(self.first.targets)]:
            for name, accessor in table.items():
                if (target, name) not in replaced:
                    places = uses.setdefault(accessor.path, (accessor, []))[1]
                    places += self._places(target, name)
        for accessor, places in uses.values():
            editor.assign(editor.gathered(accessor, source), places)

    def _places(self, target: int | None, name: str) -> list[tuple[Json, str]]:
        owners = (twin.entry.data for twins in self.members.values() for twin in twins)
        return [(o["attributes"] if target is None else o["targets"][target], name) for o in owners]


def _set_indices(editor: Editor, twins: list[Primitive], corners: Indices, count: int) -> None:
    old = twins[0].indices
    width = INDEX_COMPONENTS[1] if old is None else old.integer("componentType")
    accessor = editor.indices(corners, count, at_least=width)
    if old is not None and ("min" in old or "max" in old):
        accessor |= {"min": [int(corners.min())], "max": [int(corners.max())]}
    editor.assign(accessor, [(twin.entry.data, "indices") for twin in twins])
    for twin in twins:
        if twin.mode != TRIANGLES:  # a strip or a fan cannot give one corner another vertex
            twin.entry.data["mode"] = TRIANGLES


def _is_sparse(target: dict[str, Entry]) -> bool:
    return all("bufferView" not in accessor for accessor in target.values())
