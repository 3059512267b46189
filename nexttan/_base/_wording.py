"""Counts and lists as messages give them."""

from collections.abc import Iterable


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """``1 file``, ``2,000 files``."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def some_of(names: Iterable[str], most: int = 10) -> str:
    """The first of the distinct names, which may be very many.

    >>> some_of(["lid", "lid", "box", "hinge"], 2)
    'lid, box and 1 more'
    """
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - most:,} more" if len(distinct) > most else ""
    return ", ".join(distinct[:most]) + more
