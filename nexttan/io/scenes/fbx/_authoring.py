"""New objects, connections and properties in an open document."""

import itertools
from typing import Any

from nexttan.io.scenes.fbx._document import FbxDocument
from nexttan.io.scenes.fbx._records import Long, Record, record

#: The two type names and the flags that a property is declared with.
NUMBER, COLOR = (b"Number", b"", b"A"), (b"Color", b"", b"A")
VECTOR, DOUBLE = (b"Vector", b"", b"A"), (b"double", b"Number", b"")
STRING, ENUM, BOOL = (b"KString", b"", b""), (b"enum", b"", b""), (b"bool", b"", b"")

_FIRST_ID = 2**32


class Author:
    def __init__(self, document: FbxDocument) -> None:
        self._document = document
        self._ids = (Long(k) for k in itertools.count(_FIRST_ID) if k not in document.objects)

    def add(self, kind: bytes, name: str, subkind: bytes, children: list[Record]) -> Record:
        stored_name = self._document.dialect.stored_name(name.encode(), kind)
        new = record(kind, next(self._ids), stored_name, subkind, *children)
        self._document.section(b"Objects").children.append(new)
        if definitions := self._document.root.find(b"Definitions"):
            own = (each for each in definitions.all(b"ObjectType") if each.values == [kind])
            if (definition := next(own, None)) is None:
                definitions.children.append(definition := record(b"ObjectType", kind))
            for counted in definitions, definition:
                count = (counted.find(b"Count") or Record(b"")).value(0, int, 0)
                counted.put(b"Count", min(count + 1, 2**31 - 1))
        return new

    def connect(
        self, source: Record, owner: Record, name: bytes = b"", *, instead_of: Record | None = None
    ) -> None:
        """To the owner's property of that name, or else to the owner itself."""
        ids = Long(source.values[0]), Long(owner.values[0])
        values = [b"OP", *ids, name] if name else [b"OO", *ids]
        if instead_of:
            instead_of.become(values)
        else:
            self._document.section(b"Connections").children.append(record(b"C", *values))


def find_property(owner: Record, name: bytes) -> Record | None:
    return next((each for each in owner.under(b"Properties70") if each.values[:1] == [name]), None)


def set_property(owner: Record, name: bytes, types: tuple[bytes, ...], *values: Any) -> None:
    """One that is there keeps its own types."""
    if old := find_property(owner, name):
        own = (old.value(place, bytes, kind) for place, kind in enumerate(types, 1))
        old.become([name, *own, *values])
        return
    if (properties := owner.find(b"Properties70")) is None:
        owner.children.append(properties := record(b"Properties70"))
    properties.children.append(record(b"P", name, *types, *values))
