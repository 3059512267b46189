"""Binary FBX. Each record starts with the offset of its end, so an edit moves all later ones."""

import re
import struct
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Doubles, Floats
from nexttan._base._errors import InputError
from nexttan.io._limits import Budget
from nexttan.io.scenes.fbx._records import (
    MAX_RECORD_DEPTH,
    RECORD_BYTES,
    VALUE_BYTES,
    Blob,
    Dialect,
    Integers,
    Long,
    Record,
    StoredArray,
    too_deep,
)

MAGIC = b"Kaydara FBX Binary  \0\x1a"
_FIRST_RECORD = len(MAGIC) + 5  # after a byte for the byte order, and the version
_WIDE_SINCE = 7500

# Type codes, with those of `struct` and NumPy.
_SCALARS = {"Y": "h", "C": "B", "B": "B", "Z": "b", "I": "i", "L": "q", "F": "f", "D": "d"}
_ARRAYS = {"b": "u1", "c": "u1", "i": "i4", "l": "i8", "f": "f4", "d": "f8"}
_SEPARATOR = b"\0\1"
#: An id, zeros that align what follows, and the version with a fixed ending.
_FOOTER = re.compile(rb"(.{16})(\0{4,20})(.{140})", re.DOTALL)


@dataclass(slots=True)
class _PackedArray(StoredArray):
    count: int
    kind: str
    is_deflated: bool
    data: memoryview
    budget: Budget

    def floats(self, origin: Doubles | None = None) -> Floats:
        values = self._values()
        with np.errstate(over="ignore", invalid="ignore"):
            moved = values if origin is None else (values.reshape(-1, 3) - origin).ravel()
            return moved.astype(np.float32)

    def integers(self) -> Integers:
        values = self._values()
        if values.dtype.kind == "f" or (values.itemsize > 4 and (values != np.int32(values)).any()):
            raise InputError("an array of indices holds other numbers")
        return values.astype(np.int32, copy=False)

    def _values(self) -> NDArray[Any]:
        size = self.count * np.dtype(self.kind).itemsize
        self.budget.spend(size, "its arrays")
        data: bytes | memoryview = self.data
        if self.is_deflated and size:
            inflater = zlib.decompressobj()
            try:
                data = inflater.decompress(data, size + 1)
            except zlib.error as error:
                raise InputError(f"an array is damaged ({error})") from None
            if len(data) == size and not inflater.eof:
                raise InputError("an array is damaged (it has no checksum)")
        if size and len(data) != size:
            raise InputError(f"an array does not hold the {self.count:,} numbers that it states")
        return np.frombuffer(data, self.kind, self.count)


class BinaryDialect(Dialect):
    def __init__(self, data: bytes, budget: Budget) -> None:
        super().__init__(data, budget)
        if len(data) < _FIRST_RECORD:
            raise InputError("ends inside its header; is it cut short?")
        self._view = memoryview(data)
        self._order = order = ">" if data[len(MAGIC)] else "<"
        self._length, self._array = struct.Struct(f"{order}I"), struct.Struct(f"{order}III")
        (self.version,) = self._length.unpack_from(data, len(MAGIC) + 1)
        self._header = struct.Struct(order + ("QQQB" if self.version >= _WIDE_SINCE else "IIIB"))
        self._scalars = {code: struct.Struct(order + kind) for code, kind in _SCALARS.items()}

    def parse(self) -> Record:
        root = Record(b"", is_new=False)
        try:
            root.end = self._read_children(root, _FIRST_RECORD, len(self.data), 1)
        except (struct.error, IndexError):
            root.is_closed = False
        if not root.is_closed:
            raise InputError("ends before its last record does; is it cut short?")
        return root

    def pieces(self, root: Record) -> list[bytes | memoryview]:
        out: list[bytes | memoryview] = [self._view[:_FIRST_RECORD]]
        end = self._write_children(root, _FIRST_RECORD, out)
        return [*out, _realigned(self.data[root.end :], end - root.end)]

    def object_name(self, stored: bytes) -> bytes:
        return stored.partition(_SEPARATOR)[0]

    def stored_name(self, name: bytes, kind: bytes) -> bytes:
        return name + _SEPARATOR + kind

    def content(self, holder: Record) -> bytes:
        return b"".join(part for part in holder.values if isinstance(part, bytes | memoryview))

    def _read_children(self, parent: Record, at: int, limit: int, depth: int) -> int:
        """Gives the offset after them."""
        while at < limit:
            end, count, size, name_size = self._header.unpack_from(self.data, at)
            name = at + self._header.size
            if end == 0 and name_size == 0:
                parent.is_closed = True
                return name
            if end > len(self.data):
                raise InputError(f"the record at byte {at:,} ends past the file; is it cut short?")
            first = name + name_size
            body = first + size
            end = end or body  # Maya leaves it out of some records that have no children
            if body > end or end > limit or count > size:
                raise _damaged(at)
            if depth > MAX_RECORD_DEPTH:
                raise too_deep()
            self.count(RECORD_BYTES + VALUE_BYTES * count)
            values = self._read_values(first, body, count)
            child = Record(self.data[name:first], values, [], False, at, body, end)
            if body < end and self._read_children(child, body, end, depth + 1) != end:
                raise _damaged(at)
            parent.children.append(child)
            at = end
        return at

    def _read_values(self, at: int, end: int, count: int) -> list[Any]:
        values: list[Any] = []
        for _ in range(count):
            code, start = chr(self.data[at]), at + 1
            if scalar := self._scalars.get(code):
                (value,), at = scalar.unpack_from(self.data, start), start + scalar.size
                values.append(Long(value) if code == "L" else value)
            elif code in "SR":
                at = start + 4 + self._length.unpack_from(self.data, start)[0]
                values.append((self.data if code == "S" else self._view)[start + 4 : at])
            elif code in _ARRAYS:
                length, method, size = self._array.unpack_from(self.data, start)
                at = start + 12 + size
                kind, data = self._order + _ARRAYS[code], self._view[start + 12 : at]
                values.append(_PackedArray(length, kind, bool(method), data, self.budget))
            else:
                raise _damaged(at)
            if at > end:
                raise _damaged(start - 1)
        return values

    def _write_children(self, parent: Record, at: int, out: list[bytes | memoryview]) -> int:
        for child in parent.children:
            at = self._write(child, at, out)
        if parent.is_closed or any(child.is_new for child in parent.children):
            out.append(bytes(self._header.size))
            at += self._header.size
        return at

    def _write(self, record: Record, at: int, out: list[bytes | memoryview]) -> int:
        if record.is_new:
            head: bytes | memoryview = record.name + b"".join(map(self._encoded, record.values))
        else:
            head = self._view[record.start + self._header.size : record.body]
        place, name_size = len(out), len(record.name)
        out += [b"", head]
        end = self._write_children(record, at + self._header.size + len(head), out)
        if self.version < _WIDE_SINCE and end >= 2**32:
            raise InputError(f"would pass 4 GiB, which FBX {self.version} cannot hold")
        is_unstated = not record.is_new and not self._header.unpack_from(self.data, record.start)[0]
        sizes = len(record.values), len(head) - name_size, name_size
        out[place] = self._header.pack(0 if is_unstated and not record.children else end, *sizes)
        return end

    def _encoded(self, value: Any) -> bytes:
        if isinstance(value, np.ndarray):
            code = "d" if value.dtype.kind == "f" else "i"
            data = zlib.compress(value.astype(self._order + _ARRAYS[code]).tobytes(), 1)
            return code.encode() + self._array.pack(value.size, 1, len(data)) + data
        if isinstance(value, bytes | memoryview):
            kind = b"R" if isinstance(value, Blob | memoryview) else b"S"
            return kind + self._length.pack(len(value)) + value
        code = "L" if isinstance(value, Long) else "I" if isinstance(value, int) else "D"
        return code.encode() + self._scalars[code].pack(value)


def _realigned(footer: bytes, shift: int) -> bytes:
    """Exporters align it in different ways, so its ending keeps its offset modulo 16."""
    if shift % 16 == 0 or not (parts := _FOOTER.fullmatch(footer)):
        return footer
    return parts[1] + bytes((len(parts[2]) - shift - 5) % 16 + 5) + parts[3]


def _damaged(offset: int) -> InputError:
    return InputError(f"is damaged at byte {offset:,}")
