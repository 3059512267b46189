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


def batch_summary(
    done: int, *, mended: int = 0, flawed: int = 0, used: int = 0, passed_over: int, failed: int
) -> str:
    """The counts outside the brackets add up to the total. Those inside are among the done."""
    among = {"mended": mended, "with problems": flawed}
    inside = ", ".join(f"{count:,} {name}" for name, count in among.items() if count)
    beside = {"covered by an asset": used, "passed over": passed_over}
    parts = [f"{done:,} done ({inside})" if inside else f"{done:,} done"]
    parts += [f"{count:,} {name}" for name, count in beside.items() if count]
    if failed or not flawed:  # beside problems, "0 failed" would read as a pass
        parts.append(f"{failed:,} failed")
    return f"{counted(done + used + passed_over + failed, 'file')}: {', '.join(parts)}"
