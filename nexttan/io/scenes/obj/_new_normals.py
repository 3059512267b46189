"""New normals in OBJ text. A vn line changes where it is, unless its corners then differ."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Floats, Mask
from nexttan._base._errors import InputError
from nexttan.io.scenes.obj._lines import Change, line_break
from nexttan.io.scenes.obj._text import ABSENT, CONTINUATION, ObjText

_Found = re.Match[bytes]
_STATEMENT = re.compile(
    rb"(?:\A|(?<=[\r\n]))[ \t]*(vn|f)(?=[ \t\\])(?:[ \t]*(?:[^\s#\\\0]+|%b))*"
    % CONTINUATION.pattern
)


def normal_changes(obj: ObjText, normals: Floats, is_new: Mask) -> Iterator[Change]:
    """`normals` has one for each corner of the file, and `is_new` marks those that change."""
    statements = list(_STATEMENT.finditer(obj.text))
    lines, faces = ([s for s in statements if s[1] == key] for key in (b"vn", b"f"))
    if (len(lines), len(faces)) != (len(obj.normals), len(obj.face_sizes)):
        raise InputError("has vn or f statements that are continued in a way that cannot be edited")
    rows, (starts, sizes) = _named_rows(obj), _face_ranges(obj)
    is_named = rows != ABSENT
    # All corners of a face name a normal, or none does.
    is_new = is_new | (~is_named & np.logical_or.reduceat(is_new, starts).repeat(sizes))

    values = obj.normals.copy()
    values[rows[is_new & is_named]] = normals[is_new & is_named]
    kept = rows[~is_new & is_named]
    values[kept] = obj.normals[kept]
    for row in np.flatnonzero(np.any(values != obj.normals, axis=1)).tolist():
        yield lines[row].start(1), lines[row].end(), _line(values[row])

    is_served = np.zeros(len(rows), bool)
    is_served[is_named] = np.all(values[rows[is_named]] == normals[is_named], axis=1)
    if len(extra := np.flatnonzero(is_new & ~is_served)):
        yield from _added(obj, lines, faces, normals, extra)


def _added(
    obj: ObjText, lines: list[_Found], faces: list[_Found], normals: Floats, extra: NDArray[np.intp]
) -> Iterator[Change]:
    """A new line goes before the first face that needs it, and later ones get higher numbers."""
    old, (starts, sizes) = _named_rows(obj), _face_ranges(obj)
    rows, owners = old.copy(), np.repeat(np.arange(len(sizes)), sizes)
    _, firsts, places = np.unique(normals[extra], axis=0, return_index=True, return_inverse=True)
    order, ending = np.argsort(firsts), line_break(obj.text)
    offsets = [faces[face].start() for face in owners[extra[firsts[order]]].tolist()]
    for offset, corner in zip(offsets, extra[firsts[order]], strict=True):
        yield offset, offset, _line(normals[corner]) + ending
    numbers = _ranks(np.array([line.start() for line in lines] + offsets))
    rows[extra] = len(lines) + _ranks(firsts)[places.reshape(-1)]
    for face, start, size in zip(faces, starts.tolist(), sizes.tolist(), strict=True):
        if rows[start] != ABSENT:
            new = numbers[rows[start : start + size]].tolist()
            # One that counts back from the last normal would be thrown off by a new line.
            is_shifted = face.start() >= offsets[0] and b"-" in face[0]
            if is_shifted or new != old[start : start + size].tolist():
                yield from _renumbered(face, new)


def _named_rows(obj: ObjText) -> NDArray[np.int64]:
    if obj.normal_indices is None:
        return np.full(len(obj.indices), ABSENT, np.int64)
    return obj.normal_indices.astype(np.int64)


def _face_ranges(obj: ObjText) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    sizes = obj.face_sizes.astype(np.intp)
    return np.cumsum(sizes) - sizes, sizes


def _ranks(values: NDArray[np.integer]) -> NDArray[np.intp]:
    return np.argsort(np.argsort(values, kind="stable"))


def _line(normal: Floats) -> bytes:
    return b"vn %.9g %.9g %.9g" % tuple(normal.tolist())


def _renumbered(face: _Found, normals: list[int]) -> Iterator[Change]:
    words = re.finditer(rb"[^\s\\]+", face.string[face.end(1) : face.end()])
    for word, normal in zip(words, normals, strict=False):
        position, uv, *_ = *word[0].split(b"/"), b""
        begin, end = (face.end(1) + offset for offset in word.span())
        yield begin, end, b"%b/%b/%d" % (position, uv, normal + 1)
