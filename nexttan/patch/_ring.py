"""Which parts of the grid a move uncovers, and where a ring stores them."""

from collections.abc import Iterator
from typing import NamedTuple

Pair = tuple[int, int]
Region = tuple[slice, slice]

#: Texels in one call of the caller's function. Its temporaries then stay in the cache.
_PIECE_TEXELS = 1 << 16


class Rectangle(NamedTuple):
    """A rectangle of the grid that does not cross the ring's wrap."""

    columns: range
    rows: range

    def region(self, size: Pair) -> Region:
        """Its rows and columns in a canvas of that (width, height)."""
        x, y = self.columns.start % size[0], self.rows.start % size[1]
        return slice(y, y + len(self.rows)), slice(x, x + len(self.columns))


def uncovered(size: Pair, origin: Pair, before: Pair | None = None) -> list[Rectangle]:
    """What a window at `origin` holds and one at `before` did not, each texel once."""
    columns, rows = (range(start, start + n) for start, n in zip(origin, size, strict=True))
    if before is None:
        return list(_pieces(columns, rows, size))
    kept_columns, new_columns = _kept_and_new(columns, before[0])
    _, new_rows = _kept_and_new(rows, before[1])
    return [*_pieces(new_columns, rows, size), *_pieces(kept_columns, new_rows, size)]


def _kept_and_new(span: range, before: int) -> tuple[range, range]:
    moved = span.start - before
    if moved > 0:
        return span[:-moved], span[-moved:]
    return span[-moved:], span[:-moved]


def _pieces(columns: range, rows: range, size: Pair) -> Iterator[Rectangle]:
    for across in _cut_at_wrap(columns, size[0]):
        step = _PIECE_TEXELS // len(across)
        for up in _cut_at_wrap(rows, size[1]):
            for start in range(0, len(up), step):
                yield Rectangle(across, up[start : start + step])


def _cut_at_wrap(span: range, length: int) -> list[range]:
    cut = -span.start % length
    return [part for part in (span[:cut], span[cut:]) if part]
