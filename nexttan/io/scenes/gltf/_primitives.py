"""A primitive's attributes and triangles."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from nexttan._base._checks import Floats, Indices, finite
from nexttan._base._errors import InputError
from nexttan.io.scenes.gltf._accessors import ALL, Selection, read_floats, read_indices
from nexttan.io.scenes.gltf._document import Document
from nexttan.io.scenes.gltf._json import Entry

POINTS, TRIANGLES, STRIP = 0, 4, 5  # and a fan is 6

_WIDTHS = {"POSITION": 3, "NORMAL": 3}


class Primitive:
    """One primitive, checked but not yet decoded. Attributes map names to accessors."""

    def __init__(self, document: Document, mesh: Entry, entry: Entry) -> None:
        self.document, self.mesh, self.entry = document, mesh, entry
        self.mode: int = entry.option("mode", range(7), TRIANGLES)
        if "attributes" not in entry:
            raise entry.wrong("attributes", "an object")
        self.attributes = self._accessors(entry.child("attributes"))
        self.targets = [self._accessors(target) for target in entry.items("targets")]
        self.indices = (
            entry.follow("indices", document.root, "accessors") if "indices" in entry else None
        )
        self.vertex_count = self._vertex_count()

    @property
    def why_no_triangles(self) -> str:
        """Empty if there are some."""
        if self.mode < TRIANGLES:
            return "points, not triangles" if self.mode == POINTS else "lines, not triangles"
        if "POSITION" not in self.attributes:
            return "no positions"
        return "" if self.triangle_count else "no triangles"

    @property
    def triangle_count(self) -> int:
        count = self.vertex_count if self.indices is None else self.indices.integer("count")
        if self.mode != TRIANGLES:
            return max(count - 2, 0) if self.mode > TRIANGLES else 0
        if count % 3:
            raise InputError(f"{self.entry.path} has {count} corners, which is not a multiple of 3")
        return count // 3

    def corners(self) -> Indices:
        """Flat triangles, in the order and winding that the specification gives."""
        if self.indices is None:
            order = np.arange(self.vertex_count, dtype=np.uint32)
        else:
            with self._blamed():
                order = read_indices(self.document, self.indices, self.vertex_count)
        if self.mode == TRIANGLES:
            return order
        triangles = np.stack([order[:-2], order[1:-1], order[2:]], axis=1)
        if self.mode == STRIP:
            triangles[1::2] = triangles[1::2, [0, 2, 1]]
        else:
            triangles[:, :2] = triangles[:, 1:]
            triangles[:, 2] = order[0]
        return triangles.reshape(-1)

    def values(
        self, name: str, accessors: dict[str, Entry] | None = None, *, which: Selection = ALL
    ) -> Floats:
        """Finite positions, normals or UVs: the primitive's own, or a morph target's."""
        accessor = (self.attributes if accessors is None else accessors)[name]
        with self._blamed():
            values = read_floats(self.document, accessor, _WIDTHS.get(name, 2), which)
            return finite(f"{name} ({accessor.path}){'' if which is ALL else ', as used'}", values)

    def _accessors(self, owner: Entry) -> dict[str, Entry]:
        return {name: owner.follow(name, self.document.root, "accessors") for name in owner.data}

    def _vertex_count(self) -> int:
        accessors = [a for owner in (self.attributes, *self.targets) for a in owner.values()]
        counts = [accessor.integer("count") for accessor in accessors]
        for accessor, count in zip(accessors, counts, strict=True):
            if count != counts[0]:
                raise InputError(
                    f"the attributes of {self.entry.path} differ in count: "
                    f"{accessors[0].path} has {counts[0]}, and {accessor.path} has {count}"
                )
        return counts[0] if counts else 0

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.entry.path}: {error}") from error


def used_vertices(corners: Indices, vertex_count: int) -> tuple[Selection, Indices]:
    """The rows that `corners` needs, and `corners` numbered within them.

    Many primitives may each use a little of one vertex buffer. Cutting each down to its share
    keeps the work on them in proportion to their triangles.
    """
    if len(corners) >= vertex_count:
        return ALL, corners
    used, renumbered = np.unique(corners, return_inverse=True)
    return used, renumbered.astype(np.uint32)
