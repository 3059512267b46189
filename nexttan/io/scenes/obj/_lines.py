"""Changing some statements of Wavefront text, and no other byte."""

import re
from collections.abc import Iterable

#: A span of the text, and what takes its place.
Change = tuple[int, int, bytes]


def line_break(text: bytes) -> bytes:
    """The one that the text uses."""
    found = re.search(rb"\r*\n|\r", text)
    return found[0] if found else b"\n"


def changed(text: bytes, changes: Iterable[Change]) -> bytes:
    """Insertions at one place keep their order."""
    pieces, done = [], 0
    for begin, end, new in sorted(changes, key=lambda change: change[:2]):
        pieces += [text[done:begin], new]
        done = end
    return b"".join([*pieces, text[done:]])
