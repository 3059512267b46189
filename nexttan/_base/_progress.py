"""The callback that long calls take as ``progress=``."""

from collections.abc import Callable, Iterator

#: Called with (done, total), in units of the call's own choosing. If it raises, the call stops.
Progress = Callable[[int, int], object]


def steps(total: int, size: int, progress: Progress | None) -> Iterator[slice]:
    """Cut ``range(total)`` into slices and report after each; Ctrl-C is seen between them."""
    for start in range(0, total, size):
        stop = min(start + size, total)
        yield slice(start, stop)
        if progress is not None:
            progress(stop, total)


def part_of(progress: Progress | None, before: int, parts: int) -> Progress | None:
    """The callback for one of several equal parts of a job, of which `before` are done."""
    if progress is None:
        return None
    return lambda done, total: progress(before * total + done, parts * total)
