"""The tree of named records that an FBX file is, whether it is stored as binary or as text.

A record that was read knows where it lies in the file. So an edited tree is written by copying
those bytes, and only the new records are encoded.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Doubles, Floats
from nexttan._base._errors import InputError
from nexttan.io._limits import Budget

#: How deep records may be nested. Real files reach six.
MAX_RECORD_DEPTH = 64
#: About what a record and one of its values take as Python objects.
RECORD_BYTES, VALUE_BYTES = 320, 48

Integers = NDArray[np.int32]


class Long(int):
    """An integer that a binary file stores in 64 bits, as it does an object's id."""


class Blob(bytes):
    """The content of an embedded file, which text holds as base64."""


class StoredArray(ABC):
    """An array in the file, which is decoded only when it is asked for."""

    count: int

    @abstractmethod
    def floats(self, origin: Doubles | None = None) -> Floats:
        """With an `origin`, they are points, and it is subtracted before they are rounded."""

    @abstractmethod
    def integers(self) -> Integers: ...


@dataclass(slots=True, eq=False)
class Record:
    """`values` are numbers, bytes and `StoredArray`s. A new record may hold a NumPy array."""

    name: bytes
    values: list[Any] = field(default_factory=list)
    children: list["Record"] = field(default_factory=list)
    is_new: bool = True
    #: Offsets in the file: of its start, of the end of its values or its "{", and of its end.
    #: A new record has those of the one that it replaces, if any.
    start: int = 0
    body: int = 0
    end: int = 0
    #: Whether the file marks the end of its children, as it may when there are none.
    is_closed: bool = False

    def all(self, name: bytes) -> Iterator["Record"]:
        return (child for child in self.children if child.name == name)

    def find(self, name: bytes) -> "Record | None":
        return next(self.all(name), None)

    def under(self, name: bytes) -> list["Record"]:
        """The children of the child of that name."""
        child = self.find(name)
        return child.children if child else []

    def value(self, place: int, kind: Any, default: Any = None) -> Any:
        """The value at that place, if it is of that type."""
        found = self.values[place] if place < len(self.values) else None
        return found if isinstance(found, kind) else default

    def text(self, name: bytes) -> bytes:
        """The string in the child of that name, or an empty one."""
        child = self.find(name)
        return child.value(0, bytes, b"") if child else b""

    def array(self, name: bytes) -> StoredArray | None:
        child = self.find(name)
        if child is None or not child.values:
            return None
        if not isinstance(child.values[0], StoredArray):
            raise InputError(f"its {name.decode()} is not an array")
        return child.values[0]

    def become(self, values: list[Any], children: list["Record"] | None = None) -> None:
        """Be written anew, in the same place. `children` must be new too."""
        self.values, self.children, self.is_new = values, children or [], True

    def put(self, name: bytes, *values: Any) -> None:
        """Give the child of that name these values, and add it if there is none."""
        if child := self.find(name):
            child.become(list(values))
        else:
            self.children.append(record(name, *values))


def record(name: bytes, *contents: Any) -> Record:
    """A new one, from its values and then its children."""
    values = [each for each in contents if not isinstance(each, Record)]
    return Record(name, values, list(contents[len(values) :]))


class Dialect(ABC):
    """The bytes of a file, and the way between them and its tree."""

    #: Such as 7400.
    version: int

    def __init__(self, data: bytes, budget: Budget) -> None:
        self.data, self.budget = data, budget
        self._uncounted = 0

    @abstractmethod
    def parse(self) -> Record:
        """A root with no name, whose children are the file's sections."""

    @abstractmethod
    def pieces(self, root: Record) -> list[bytes | memoryview]:
        """The file again, with the tree's new records."""

    @abstractmethod
    def object_name(self, stored: bytes) -> bytes:
        """Without the class that is stored with it."""

    @abstractmethod
    def stored_name(self, name: bytes, kind: bytes) -> bytes: ...

    @abstractmethod
    def content(self, holder: Record) -> bytes:
        """The file that a Content record embeds."""

    def count(self, size: int) -> None:
        """Count the tree against the budget as it grows, a batch at a time."""
        self._uncounted += size
        if self._uncounted > 1 << 16:
            self.budget.spend(self._uncounted, "its records")
            self._uncounted = 0


def name_text(name: bytes) -> str:
    """Older exporters write the system's code page. Escapes keep different names different."""
    return name.decode("utf-8", "backslashreplace")


def too_deep() -> InputError:
    return InputError(f"has records that are nested over {MAX_RECORD_DEPTH} deep")
