"""Runs a command on one file or on many: one bar, one report, one exit status."""

import argparse
import threading
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

from nexttan._base._errors import InputError
from nexttan._base._progress import Progress
from nexttan._base._wording import batch_summary, counted
from nexttan.assets._batch import Outcome, run_batch
from nexttan.assets._tasks import Task, plan_files
from nexttan.cli._output import FINE, PROBLEMS, complain, progress_bar, say, say_json
from nexttan.cli._worker import run_isolated
from nexttan.io._files import PathLike, blaming
from nexttan.io.images._normal_maps import OtherImageError

Item = TypeVar("Item")
Report = TypeVar("Report")


def run_files(
    arguments: argparse.Namespace,
    function: Callable[..., Report],
    *,
    suffixes: Collection[str],
    describe: Callable[[Report], Iterable[str]] = lambda _: (),
    rename: Callable[[Path], Path] | None = None,
    has_problems: Callable[[Report], bool] = lambda _: False,
    record: Callable[[Outcome[Task, Report]], object] | None = None,
    if_found: Callable[..., Report] | None = None,
    also_reads: Sequence[PathLike | None] = (),
) -> int:
    """Run a command that was set up with `add_file_options`, and give its exit status.

    Parameters
    ----------
    function
        Called as ``function(source, destination, progress=...)``, without `destination` in a
        command that writes nothing. What it returns is the report that --json prints.
        For USD both must pickle.
    suffixes
        Which files a folder or a glob stands for, in lower case: ``(".gltf", ".glb")``.
    describe
        The lines of a report, for people.
    rename
        Gives an output's path in an output folder from its input's, if they differ.
    has_problems
        Whether a report makes the exit status 1.
    record
        What --json prints for a file, if not its source, destination, report and error.
    if_found
        Called in place of `function` for a file that a folder or a glob stands for. If it raises
        `OtherImageError`, the file is passed over.
    also_reads
        Other scene files that each job opens.
    """
    tasks, is_batch, into_folder, named = plan_files(
        arguments.inputs,
        arguments.output,
        in_place=arguments.in_place,
        suffixes=suffixes,
        rename=rename,
    )

    passed_over: set[Task] = set()

    def work(task: Task, progress: Progress) -> Report:
        if task.destination and into_folder:
            with blaming(task.destination.parent):
                task.destination.parent.mkdir(parents=True, exist_ok=True)
        chosen = function if if_found is None or task.source in named else if_found
        try:
            job = partial(chosen, *filter(None, task))
            return run_isolated(job, [task.source, *also_reads], progress)
        except OtherImageError:
            if if_found and task.source not in named:
                passed_over.add(task)
            raise

    if is_batch:
        outcomes = run_many(work, tasks, arguments.jobs)
    else:
        with progress_bar(tasks[0].source.name) as progress:
            outcomes = [Outcome(tasks[0], work(tasks[0], progress))]

    for outcome in outcomes:
        if outcome.item not in passed_over:
            print_outcome(outcome, None if arguments.json else describe)
        elif not arguments.json:
            say(f"{outcome.error}; passed over")
    outcomes = [outcome for outcome in outcomes if outcome.item not in passed_over]
    failed = sum(outcome.error is not None for outcome in outcomes)
    flawed = sum(o.result is not None and has_problems(o.result) for o in outcomes)
    if arguments.json:
        others = sorted(task.source for task in passed_over)
        counts = {"passed_over": len(others), "passed_over_files": others} if if_found else {}
        say_json({"files": list(map(record or _record, outcomes)), "failed": failed, **counts})
    elif is_batch:
        done = len(outcomes) - failed
        say(batch_summary(done, flawed=flawed, passed_over=len(passed_over), failed=failed))
    return PROBLEMS if failed or flawed else FINE


def run_many(
    work: Callable[[Item, Progress], Report], tasks: Sequence[Item], jobs: int
) -> list[Outcome[Item, Report]]:
    """Threads will do, since the core and NumPy let go of the GIL."""
    stopping = threading.Event()

    def stop_if_asked(_done: int, _total: int) -> None:
        if stopping.is_set():  # only the main thread sees Ctrl-C
            raise InputError("interrupted")

    with progress_bar(counted(len(tasks), "file")) as progress, ThreadPoolExecutor(jobs) as pool:
        try:
            return run_batch(
                lambda task: work(task, stop_if_asked),
                tasks,
                executor=pool if jobs > 1 else None,
                progress=progress,
            )
        finally:
            stopping.set()


def print_outcome(
    outcome: Outcome[Task, Report], describe: Callable[[Report], Iterable[str]] | None
) -> None:
    source, destination = outcome.item
    if outcome.error is not None:
        named = outcome.error.startswith(f"{source}:")
        complain(outcome.error if named else f"{source}: {outcome.error}")
    elif describe is not None:
        say(str(source) if destination in (None, source) else f"{source} -> {destination}")
        if outcome.result is not None:
            say(*(f"  {line}" for line in describe(outcome.result)))


def _record(outcome: Outcome[Task, Report]) -> dict[str, object]:
    return {**outcome.item._asdict(), "report": outcome.result, "error": outcome.error}
