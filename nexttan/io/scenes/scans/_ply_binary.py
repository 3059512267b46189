"""The rows of a binary PLY. trimesh reads them only if all faces have one size."""

import struct
from array import array
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nexttan._base._errors import InputError
from nexttan.io.scenes.scans._loading import PADDING

_TYPES = {"char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I"}
_TYPES |= {"int8": "b", "uint8": "B", "int16": "h", "uint16": "H", "int32": "i", "uint32": "I"}
_TYPES |= {"int64": "q", "uint64": "Q", "float": "f", "double": "d"}
_TYPES |= {"float16": "e", "float32": "f", "float64": "d"}
_BYTE_ORDERS = {"binary_little_endian": "<", "binary_big_endian": ">"}


class Lists(NamedTuple):
    """A list property: all its numbers, and the length of each row's list."""

    values: NDArray[Any]
    sizes: NDArray[Any]


Columns = dict[str, NDArray[Any] | Lists]


class _Property(NamedTuple):
    """The codes are `struct`'s, which NumPy shares. Only a list has a `size_code`."""

    name: str
    code: str
    size_code: str


def binary_elements(header: bytes, body: bytes) -> dict[str, Columns]:
    """The properties of each element. `header` has one plain statement a line."""
    elements, at = {}, 0
    for name, count, properties in _declared(header):
        try:
            elements[name], at = _rows(body, at, count, properties)
        except (struct.error, OverflowError):
            raise InputError(f"ends inside its {name} rows; is it cut short?") from None
    if extra := len(body[at:].rstrip(PADDING)):
        raise InputError(f"has {extra:,} bytes more than its header states; is it damaged?")
    return elements


def _declared(header: bytes) -> list[tuple[str, int, list[_Property]]]:
    order, elements = "", list[tuple[str, int, list[_Property]]]()
    for line in header.decode("latin-1").split("\n")[1:-2]:
        match line.split(" "):
            case ["format", form, _] if form in _BYTE_ORDERS:
                order = _BYTE_ORDERS[form]
            case ["element", name, count] if order:
                elements.append((name, int(count), []))
            case ["property", kind, name] if elements and kind in _TYPES:
                elements[-1][2].append(_Property(name, order + _TYPES[kind], ""))
            case ["property", _, size, kind, name] if (
                elements and "int" in np.dtype(_TYPES.get(size, "f")).name and kind in _TYPES
            ):
                size_code = order + _TYPES[size].upper()  # a negative size then runs past the end
                elements[-1][2].append(_Property(name, order + _TYPES[kind], size_code))
            case _:
                raise InputError(f"the header's line {line[:60]!r} is unknown or out of place")
    return elements


def _rows(body: bytes, at: int, count: int, properties: list[_Property]) -> tuple[Columns, int]:
    """The columns, and where the rows end."""
    if not (count and properties):
        return {}, at
    if at + count * sum(struct.calcsize(p.size_code or p.code) for p in properties) > len(body):
        raise OverflowError
    width = _row_starts(body, at, 1, properties)[1] - at
    if (end := at + count * width) <= len(body):
        columns = _even_columns(np.ndarray((count, width), np.uint8, body, at), properties)
        if columns is not None:
            return columns, end
    starts = _row_starts(body, at, count, properties)
    return _uneven_columns(body, np.array(starts)[:-1], properties), starts[-1]


def _row_starts(body: bytes, at: int, count: int, properties: list[_Property]) -> "array[int]":
    """And the end of the last. Only the row before tells where one starts."""
    steps = [
        (struct.calcsize(p.code), struct.Struct(p.size_code) if p.size_code else None)
        for p in properties
    ]
    starts = array("q", [at])
    for _ in range(count):
        for step, size in steps:
            at += size.size + step * size.unpack_from(body, at)[0] if size else step
        starts.append(at)
    if at > len(body):
        raise OverflowError
    return starts


def _even_columns(rows: NDArray[np.uint8], properties: list[_Property]) -> Columns | None:
    """Views of the bytes, or None if a list is not as long in every row."""

    def take(code: str, count: int) -> NDArray[Any]:
        nonlocal rows
        taken, rows = np.hsplit(rows, [count * struct.calcsize(code)])
        return taken.view(code) if count else np.empty((len(rows), 0), code)

    columns: Columns = {}
    for name, code, size_code in properties:
        if not size_code:
            columns[name] = take(code, 1)[:, 0]
            continue
        sizes = take(size_code, 1)[:, 0]
        if (sizes != sizes[0]).any():
            return None
        columns[name] = Lists(take(code, int(sizes[0])).ravel(), sizes.astype(np.uint32))
    return columns


def _uneven_columns(body: bytes, at: NDArray[np.int64], properties: list[_Property]) -> Columns:
    def numbers(code: str, offsets: NDArray[np.int64]) -> NDArray[Any]:
        length = max(len(body) - struct.calcsize(code) + 1, 0)
        return np.ndarray(length, code, body, strides=1)[offsets]

    columns: Columns = {}
    for name, code, size_code in properties:
        step = struct.calcsize(code)
        if not size_code:
            columns[name] = numbers(code, at)
            at += step
            continue
        sizes = numbers(size_code, at).astype(np.int64)
        at += struct.calcsize(size_code)
        offsets = np.repeat(at - step * (np.cumsum(sizes) - sizes), sizes)
        offsets += np.arange(0, step * len(offsets), step)
        columns[name] = Lists(numbers(code, offsets), sizes.astype(np.uint32))
        at += step * sizes
    return columns
