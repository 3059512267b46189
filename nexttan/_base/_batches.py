"""Shares out serial work that lets go of the GIL, as Embree's does, among the threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from nexttan._base._progress import steps
from nexttan._base._runtime import info


def in_batches(run: Callable[[slice], None], count: int, size: int) -> None:
    """Call `run` on slices of ``range(count)``, each of `size` at most, in any order."""
    if count <= size:
        run(slice(0, count))
        return
    with ThreadPoolExecutor(info().threads) as pool:
        list(pool.map(run, steps(count, size, None)))
