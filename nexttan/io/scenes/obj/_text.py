"""Wavefront text to arrays, or to an error that names the line. csrc/core/text/ reads it."""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nexttan import _core
from nexttan._base._checks import Doubles, Floats, Indices
from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_CORNERS, MAX_POLYGON_CORNERS
from nexttan.io._limits import ReadLimits
from nexttan.io.scenes._colors import linear_colors

#: The index of a corner that names no UV, or no normal.
ABSENT = 2**32 - 1

CHUNK_BYTES = 1 << 16
_LABEL_BYTES = 256  # about what one takes as Python objects
CONTINUATION = re.compile(rb"\\[ \t]*(?:\r+\n?|\n|\Z)")

# Names hold '#' too: 3ds Max writes "Material #25", and others name a material "#ff8000".
_COMMENT = re.compile(rb"^#(?!\S)|\s#(?!\d)|\x00")

_POLYPAINT = re.compile(rb"#MRGB[ \t]+([0-9a-fA-F]+)")
_BRIGHTEST_FRACTION = 2

# The columns of nt_obj_chunk, and a message for each nt_obj_fault.
_CHUNK_COLUMNS, _COUNTS, _FAULT, _FAULT_OFFSET, _COLORS = 17, slice(2, 8), 8, 9, 16
_COUNTING = "indices count from 1, or back from -1"
_FAULTS = (
    "{word} is not a finite number{comma}",
    "{word} is too large for float32",
    "too few numbers; is the file cut short?",
    "{word} is not a corner such as 1, 1/2, 1//3 or 1/2/3",
    "the corner {word} has other fields than the face's first; is the file cut short?",
    f"a face must have from 3 to {MAX_POLYGON_CORNERS:,} corners",
    "the corner {word} names a position that is not among the file's {0:,}; " + _COUNTING,
    "the corner {word} names a UV that is not among the file's {1:,}; " + _COUNTING,
    "the corner {word} names a normal that is not among the file's {2:,}; " + _COUNTING,
    "{word} has a character that is not ASCII beside its keyword, such as a no-break space",
)


class Label(NamedTuple):
    """An o, g, s, usemtl or mtllib statement, and the first face that follows it."""

    keyword: bytes
    value: bytes
    face: int
    offset: int


class ObjText(NamedTuple):
    """What a file states. An attribute's indices are None if the file has no such values."""

    text: bytes
    positions: Floats
    uvs: Floats
    normals: Floats
    indices: Indices
    uv_indices: Indices | None
    normal_indices: Indices | None
    face_sizes: Indices
    labels: list[Label]
    colors: Floats | None
    """Of each position, in linear light."""


def parse(data: bytes, limits: ReadLimits, origin: Doubles | None = None) -> ObjText:
    """Count, check the counts against the limits, allocate, and read positions about `origin`."""
    text = without_bom(data)
    characters = np.frombuffer(text, np.uint8)
    chunks = np.empty((len(text) // CHUNK_BYTES + 1, _CHUNK_COLUMNS), np.int64)
    _core.obj_count(characters, len(text), chunks, len(chunks))
    counts = chunks[:, _COUNTS].sum(axis=0).tolist()
    _check_counts(counts, limits)

    positions, uvs, normals, faces, corners, labels = counts
    arrays = (
        np.empty((positions, 3), np.float32),
        np.empty((uvs, 2), np.float32),
        np.empty((normals, 3), np.float32),
        np.empty(corners, np.uint32),
        np.empty(corners, np.uint32) if uvs else None,
        np.empty(corners, np.uint32) if normals else None,
        np.empty(faces, np.uint32),
    )
    spans = np.empty((labels, 3), np.int64)
    colors = np.zeros((positions, 4), np.float32)  # which takes no memory until it is written
    _core.obj_parse(
        characters, chunks, len(chunks), *arrays, spans, MAX_POLYGON_CORNERS, origin, colors
    )
    for chunk in chunks[chunks[:, _FAULT] != 0]:
        raise _fault(text, int(chunk[_FAULT]), int(chunk[_FAULT_OFFSET]), counts)
    if not faces:
        raise InputError(
            "has no faces (f lines); " + ("is it cut short?" if positions else "is it OBJ text?")
        )
    found = [Label(*statement(text[begin:end]), face, begin) for begin, end, face in spans.tolist()]
    painted = _vertex_colors(colors) if chunks[:, _COLORS].any() else _polypaint(text, positions)
    return ObjText(text, *arrays, found, painted)


def without_bom(data: bytes) -> bytes:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError("is UTF-16 text; save it as UTF-8")
    return data.removeprefix(codecs.BOM_UTF8)


def statement(line: bytes) -> tuple[bytes, bytes]:
    """A line's first word, and the rest without its comment."""
    keyword, value, *_ = *CONTINUATION.sub(b" ", line).split(None, 1), b"", b""
    return keyword.partition(b"#")[0], _COMMENT.split(value, maxsplit=1)[0].strip()


def name_text(name: bytes) -> str:
    """OBJ has no stated encoding. Escaping what is not UTF-8 keeps different names different."""
    return name.decode("utf-8", "backslashreplace")


def error_at(text: bytes, offset: int, message: str) -> InputError:
    ends = (text.count(end, 0, offset) for end in (b"\n", b"\r"))
    return InputError(f"line {(next(ends) or next(ends)) + 1}: {message}")


def _vertex_colors(stated: Floats) -> Floats:
    """They are sRGB, from 0 to 1 or to 255. A position that has none is white."""
    rgb = stated[:, :3] / (255 if stated.max() > _BRIGHTEST_FRACTION else 1)
    return linear_colors(np.where(stated[:, 3:] > 0, rgb, np.float32(1)))


def _polypaint(text: bytes, count: int) -> Floats | None:
    """ZBrush's comments, which hold a mask and a colour for each position, in hexadecimal."""
    digits = b"".join(_polypaint_lines(text))
    if not digits or len(digits) != 8 * count:
        return None
    codes = np.frombuffer(bytes.fromhex(digits.decode()), np.uint8)
    return linear_colors(codes.reshape(-1, 4)[:, 1:])


def _polypaint_lines(text: bytes) -> Iterator[bytes]:
    """Looking for one byte is many times faster than looking for a word."""
    at = text.find(b"#")
    while at >= 0:
        if found := _POLYPAINT.match(text, at):
            yield found[1]
        at = text.find(b"#", at + 1)


def _check_counts(counts: list[int], limits: ReadLimits) -> None:
    positions, uvs, normals, faces, corners, labels = counts
    if max(counts) > MAX_CORNERS:
        raise InputError(f"has {max(counts):,} values or corners, but the limit is {MAX_CORNERS:,}")
    fields = 1 + bool(uvs) + bool(normals)
    size = 4 * (3 * positions + 2 * uvs + 3 * normals + faces + fields * corners)
    limits.check_size(size + _LABEL_BYTES * labels)


def _fault(text: bytes, fault: int, offset: int, counts: list[int]) -> InputError:
    word = name_text(re.split(rb"[ \t\r\n]", text[offset : offset + 40])[0])
    comma = "; OBJ needs a decimal point, and spaces between numbers" if "," in word else ""
    return error_at(text, offset, _FAULTS[fault - 1].format(*counts, word=repr(word), comma=comma))
