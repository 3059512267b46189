"""Gives a job on USD files a process of its own, since a damaged one can make USD abort."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import IO, Any, TypeVar

from nexttan._base._errors import FileError
from nexttan._base._progress import Progress
from nexttan.io._files import PathLike, suffix_of
from nexttan.io.scenes import usd

Report = TypeVar("Report")

_GRACE_SECONDS = 5

# Not multiprocessing: its fork is unsafe beside a batch's threads, and its spawn reruns __main__.
_WORKER = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as worker; worker.serve()"


def run_isolated(
    job: Callable[..., Report], inputs: Iterable[PathLike | None], progress: Progress
) -> Report:
    """``job(progress=progress)``. The job, its report and its errors must pickle."""
    risky = [str(path) for path in inputs if path and suffix_of(path) in usd.SUFFIXES]
    if not risky:
        return job(progress=progress)
    command, pipe = [sys.executable, "-c", _WORKER, *sys.path], subprocess.PIPE
    # USD's crash report is pages long.
    worker = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
    assert worker.stdin and worker.stdout
    try:
        with worker.stdout, suppress(EOFError):
            with worker.stdin:
                pickle.dump(job, worker.stdin)
            report: Report = _follow(worker.stdout, progress)
            return report
    finally:
        with suppress(subprocess.TimeoutExpired):
            worker.wait(_GRACE_SECONDS)  # with the pipe closed, its next message makes it tidy up
        worker.kill()
        worker.wait()
    raise FileError(
        f"{' or '.join(risky)}: USD crashed on it (status {worker.returncode}); "
        "it or one of its layers is probably damaged"
    )


def _follow(messages: IO[bytes], progress: Progress) -> Any:
    while True:
        match pickle.load(messages):
            case "progress", done, total:
                progress(done, total)
            case "error", error:
                raise error
            case "report", report:
                return report


def serve() -> None:
    """The worker's side: the job comes on stdin, and messages go to stdout."""
    with os.fdopen(os.dup(1), "wb") as messages:
        os.dup2(2, 1)  # so that nothing that a library prints gets among them

        def send(*message: object) -> None:
            messages.write(pickle.dumps(message))
            messages.flush()

        try:
            job = pickle.load(sys.stdin.buffer)
            send("report", job(progress=lambda *counts: send("progress", *counts)))
        except Exception as error:
            send("error", error)
