"""Runs one function over many items, so that a failure of one never stops the rest."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, Future, as_completed
from contextlib import closing
from dataclasses import dataclass
from typing import Generic, TypeVar

from nexttan._base._errors import InputError
from nexttan._base._progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Outcome(Generic[Item, Result]):
    """What became of one item: its `result`, or in `error` why there is none.

    The error is text, since not every exception survives the trip back from another process.
    """

    item: Item
    result: Result | None = None
    error: str | None = None


def run_batch(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> list[Outcome[Item, Result]]:
    """Call ``function(item)`` for each item, and give the outcomes in the order of `items`.

    Parameters
    ----------
    function : callable
        Takes one item. It must pickle if the executor uses processes.
    items : iterable
        What `function` is called on, one at a time.
    executor : concurrent.futures.Executor, optional
        Threads, processes, or a Dask client's ``get_executor()``. It is left open. Without one,
        the items run in turn on this thread.
    progress : callable, optional
        Called on this thread with (items finished, all items). If it raises, or on Ctrl-C, the
        items that have not started are cancelled.

    Raises
    ------
    InputError
        If `function` cannot be called, or `items` is no list. An item's own error is its outcome.

    Examples
    --------
    >>> outcomes = nt.assets.run_batch(float, ["1.5", "tall"])
    >>> outcomes[0].result, outcomes[1].error
    (1.5, "ValueError: could not convert string to float: 'tall'")
    """
    if not callable(function):
        raise InputError(f"function is {function!r}, but must be callable")
    if isinstance(items, (str, bytes)) or not isinstance(items, Iterable):
        raise InputError(f"items is {items!r}, but must be a list of items")
    work = list(items)
    outcomes = {}
    with closing(_finished(function, work, executor)) as finished:
        for place, (result, error) in finished:
            outcomes[place] = Outcome(work[place], result, error)
            if progress is not None:
                progress(len(outcomes), len(work))
    return [outcomes[place] for place in range(len(work))]


def error_text(error: Exception) -> str:
    """The message of an error that speaks for itself; any other also gets its type."""
    if isinstance(error, (InputError, ImportError)):
        return str(error)
    if isinstance(error, MemoryError):
        return "out of memory"
    return f"{type(error).__name__}: {error}"


def _finished(
    function: Callable[[Item], Result], items: list[Item], executor: Executor | None
) -> Generator[tuple[int, tuple[Result | None, str | None]], None, None]:
    """Each item's place and what `_attempt` gave for it, as they finish."""
    if executor is None:
        yield from enumerate(_attempt(function, item) for item in items)
        return
    places: dict[Future[tuple[Result | None, str | None]], int] = {}
    try:
        for place, item in enumerate(items):
            places[executor.submit(_attempt, function, item)] = place
        for future in as_completed(places):
            try:
                attempt = future.result()
            except Exception as error:  # the executor's own: a lost worker, a failed pickle
                attempt = None, error_text(error)
            yield places[future], attempt
    finally:
        for future in places:
            future.cancel()


def _attempt(function: Callable[[Item], Result], item: Item) -> tuple[Result | None, str | None]:
    try:
        return function(item), None
    except Exception as error:
        return None, error_text(error)
