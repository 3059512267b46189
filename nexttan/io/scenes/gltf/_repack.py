"""Cutting bytes that nothing uses out of a bufferView or a buffer.

Cuts are whole four-byte words, so that all that stays keeps its alignment.
"""

from collections.abc import Iterable

import numpy as np

from nexttan._base._checks import Mask
from nexttan.io.scenes.gltf._accessors import element_size
from nexttan.io.scenes.gltf._container import Bytes
from nexttan.io.scenes.gltf._json import Entry

#: The first byte, and the one after the last.
Span = tuple[int, int]


def view_span(view: Entry) -> Span:
    start = view.integer("byteOffset", 0)
    return start, start + view.integer("byteLength")


def trim_buffer(data: Bytes, dropped: list[Span], views: list[Entry]) -> Bytes:
    """`data` without the dropped spans, except where one of `views` still covers them."""
    keep = ~_words_in(dropped, len(data)) | _words_in(map(view_span, views), len(data))
    return _cut(data, keep, views)


def trim_view(data: Bytes, view: Entry, users: list[tuple[Entry, Span]]) -> Bytes:
    """`data` with only the users' spans, and of interleaved data only their columns."""
    keep = _words_in((span for _, span in users), len(data))
    stride = view.integer("byteStride", 0)
    if 0 < stride <= len(data) and stride % 4 == 0 and all("type" in user for user, _ in users):
        columns = np.zeros(stride // 4, bool)
        for user, (start, _) in users:
            words = np.arange(start // 4, -(-(start + element_size(user)) // 4))
            columns[words % len(columns)] = True
        keep &= np.tile(columns, -(-len(keep) // len(columns)))[: len(keep)]
        view.data["byteStride"] = 4 * int(columns.sum())
    return _cut(data, keep, [user for user, _ in users])


def _words_in(spans: Iterable[Span], size: int) -> Mask:
    covered = np.zeros(-(-size // 4), bool)
    done = 0
    for start, stop in sorted(spans):
        covered[max(start // 4, done) : -(-stop // 4)] = True
        done = max(done, -(-stop // 4))
    return covered


def _cut(data: Bytes, keep: Mask, owners: list[Entry]) -> Bytes:
    """The kept words. Each owner's byteOffset follows its data."""
    removed = previous = 0
    for owner in sorted(owners, key=lambda owner: owner.integer("byteOffset", 0)):
        start = owner.integer("byteOffset", 0)
        removed += start // 4 - previous - int(np.count_nonzero(keep[previous : start // 4]))
        previous = start // 4
        if removed:
            owner.data["byteOffset"] = start - 4 * removed
    whole = len(data) // 4
    tail = bytes(data[4 * whole :]) if keep[whole:].any() else b""
    return np.frombuffer(data, np.uint32, whole)[keep[:whole]].tobytes() + tail
