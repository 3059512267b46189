"""How many threads and which instruction set the core uses. Neither changes a result."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, cast

from nexttan import _core
from nexttan._base._checks import choice, whole_number
from nexttan._base._errors import InputError
from nexttan._base._publishing import top_level

INSTRUCTION_SETS = ("baseline", "avx2", "avx512")
MAX_THREADS = 256


@top_level
class Info(NamedTuple):
    """What `info` reports.

    Attributes
    ----------
    threads
        How many threads the core may use.
    simd
        The instruction set in use.
    simd_available
        The instruction sets that can be used on this processor.
    """

    threads: int
    simd: str
    simd_available: tuple[str, ...]


def info() -> Info:
    """The thread count and instruction set in use, and the sets that this processor could run."""
    threads, current, widest = _core.settings()
    return Info(threads, INSTRUCTION_SETS[current], INSTRUCTION_SETS[: widest + 1])


def set_threads(count: int | None) -> None:
    """Set how many threads each call may use. Results do not depend on it.

    Parameters
    ----------
    count : int or None
        None restores the default, which is ``NEXTTAN_THREADS``, or else every core that the process
        may run on.

    Raises
    ------
    InputError
        If `count`, or ``NEXTTAN_THREADS`` in its place, is not a whole number from 1 up.

    Examples
    --------
    >>> nt.set_threads(1)
    >>> nt.info().threads
    1
    >>> nt.set_threads(None)
    """
    count = _default_threads() if count is None else whole_number("count", count, minimum=1)
    _core.set_threads(min(count, MAX_THREADS))


class SharedThreads:
    """Within ``with SharedThreads():``, calls into the core start their threads only once."""

    # Python methods would let Ctrl-C in between the `with` and the core, and leave the crew open.
    __enter__ = staticmethod(_core.open_crew)
    __exit__ = staticmethod(cast("Callable[..., None]", _core.close_crew))


def set_simd(name: str) -> None:
    """Use the named instruction set, or the widest below it that the processor has."""
    _core.set_isa(choice("NEXTTAN_SIMD", name, INSTRUCTION_SETS))


def _default_threads() -> int:
    if text := os.environ.get("NEXTTAN_THREADS", "").strip():
        if not text.isdecimal() or int(text) < 1:
            raise InputError(f"NEXTTAN_THREADS is {text!r}, but must be a whole number from 1 up")
        return int(text)
    return _core_count()


def _core_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _apply_environment() -> None:
    """A mistyped variable cannot change a result, so it must not stop a host from loading us."""
    set_threads(_core_count())
    set_simd(INSTRUCTION_SETS[-1])
    simd = os.environ.get("NEXTTAN_SIMD", "").strip().lower() or INSTRUCTION_SETS[-1]
    for apply in (partial(set_threads, None), partial(set_simd, simd)):
        try:
            apply()
        except InputError as error:
            warnings.warn(str(error), RuntimeWarning, stacklevel=1)


_apply_environment()
