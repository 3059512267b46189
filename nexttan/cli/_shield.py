"""Gives a job on USD files a process of its own, since a damaged one can make USD abort."""

import multiprocessing
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from nexttan._errors import FileError
from nexttan._progress import Progress
from nexttan.io import usd
from nexttan.io._files import PathLike, suffix_of

Report = TypeVar("Report")

_GRACE_SECONDS = 5


def run_shielded(
    job: Callable[..., Report], inputs: Iterable[PathLike | None], progress: Progress
) -> Report:
    """``job(progress=progress)``. The job, its report and its errors must pickle."""
    risky = [str(path) for path in inputs if path and suffix_of(path) in usd.SUFFIXES]
    if not risky:
        return job(progress=progress)
    context = multiprocessing.get_context("spawn")  # a batch's threads make fork unsafe
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_work, args=(job, sender))
    with sender:
        process.start()
    try:
        with receiver, suppress(EOFError):
            report: Report = _follow(receiver, progress)
            return report
    finally:
        process.join(_GRACE_SECONDS)  # with the pipe closed, its next message makes it tidy up
        process.kill()
        process.join()
    raise FileError(
        f"{' or '.join(risky)}: USD crashed on it (status {process.exitcode}); "
        "it or one of its layers is probably damaged"
    )


def _follow(receiver: Connection, progress: Progress) -> Any:
    while True:
        match receiver.recv():
            case "progress", done, total:
                progress(done, total)
            case "error", error:
                raise error
            case "report", report:
                return report


def _work(job: Callable[..., object], sender: Connection) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # USD's crash report is pages long
    try:
        sender.send(("report", job(progress=lambda *counts: sender.send(("progress", *counts)))))
    except Exception as error:
        sender.send(("error", error))
