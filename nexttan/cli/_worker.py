"""Runs jobs in a worker process, for formats whose library can crash or hang on a damaged file."""

import atexit
import math
import os
import pickle
import queue
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from nexttan._base._errors import FileError, InputError
from nexttan._base._progress import Progress
from nexttan.cli._worker_process import BEAT_SECONDS, serve
from nexttan.io._files import PathLike, suffix_of
from nexttan.io._formats import SCENE_FORMATS

Report = TypeVar("Report")

#: How long one call into a library may last, and how much longer for each byte of input.
_STALL_SECONDS, _STALL_SECONDS_PER_BYTE = 120, 1e-6
_STALL_VARIABLE = "NEXTTAN_STALL_SECONDS"
_GRACE_SECONDS = 3

# Not multiprocessing: its fork is unsafe beside a batch's threads, and its spawn reruns __main__.
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; import {serve.__module__} as w; w.serve()"

_idle: "queue.SimpleQueue[_Worker]" = queue.SimpleQueue()


class _WorkerLostError(Exception):
    """It crashed or hangs."""


def run_isolated(
    job: Callable[..., Report], inputs: Iterable[PathLike | None], progress: Progress
) -> Report:
    """``job(progress=progress)``. The job, its report and its errors must pickle.

    A worker that succeeds waits for the next job. One that met a bad file is not trusted again.
    """
    risky = [Path(path) for path in inputs if path and _can_crash(path)]
    if not risky:
        return job(progress=progress)
    limit, worker = _stall_limit(risky), _free_worker()
    try:
        report: Report = worker.run(job, progress, limit)
    except BaseException as error:
        worker.stop()
        if isinstance(error, _WorkerLostError):
            raise FileError(f"{' or '.join(map(str, risky))}: {error}") from None
        raise
    _idle.put(worker)
    return report


@atexit.register
def stop_idle_workers() -> None:
    with suppress(queue.Empty):
        while True:
            _idle.get_nowait().stop()


class _Worker:
    """Its temporary files go into a folder of ours, so that killing it leaves none."""

    def __init__(self) -> None:
        self._surroundings = _surroundings()
        self._scratch = tempfile.TemporaryDirectory(prefix="nexttan-")
        self._messages: queue.SimpleQueue[tuple[Any, ...]] = queue.SimpleQueue()
        self._is_hung = False
        self._process = subprocess.Popen(
            [sys.executable, "-c", _PROGRAM, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # USD's crash report is pages long
            env=os.environ | {"TMPDIR": self._scratch.name},
        )
        threading.Thread(target=self._listen, daemon=True).start()

    def is_usable(self) -> bool:
        return self._process.poll() is None and self._surroundings == _surroundings()

    def run(self, job: Callable[..., object], progress: Progress, limit: float) -> Any:
        """`progress` is also called while nothing advances, so that it can stop the job."""
        assert self._process.stdin
        with suppress(OSError):  # the end of its messages will say that it died
            pickle.dump(pickle.dumps(job), self._process.stdin)
            self._process.stdin.flush()
        counts, silence = [0, 1], 0.0
        while silence < limit:  # counted, not read off a clock that runs on while we are suspended
            try:
                kind, *content = self._messages.get(timeout=BEAT_SECONDS)
                silence = 0
            except queue.Empty:
                kind, silence = "silence", silence + BEAT_SECONDS
            match kind:
                case "report":
                    return content[0]
                case "error":
                    raise content[0]
                case "end":
                    raise _WorkerLostError(
                        f"USD crashed on it (status {self._process.wait()}); "
                        "it or one of its layers is probably damaged"
                    )
                case "progress":
                    counts = content
            progress(*counts)
        self._is_hung = True
        raise _WorkerLostError(
            f"USD made no progress on it for {limit:.0f} s; it or one of its layers is probably "
            f"damaged, and if not, {_STALL_VARIABLE} allows more time"
        )

    def stop(self) -> None:
        """The end of its input makes it tidy up and leave."""
        assert self._process.stdin
        try:
            with suppress(OSError, subprocess.TimeoutExpired):
                self._process.stdin.close()
                self._process.wait(0 if self._is_hung else _GRACE_SECONDS)
        finally:
            self._process.kill()
            self._process.wait()
            self._scratch.cleanup()

    def _listen(self) -> None:
        assert self._process.stdout
        try:
            with self._process.stdout as stream:
                while True:
                    self._messages.put(pickle.load(stream))
        except (EOFError, pickle.UnpicklingError):
            self._messages.put(("end",))
        except Exception as error:  # from a report or an error that does not unpickle
            self._messages.put(("error", error))


def _can_crash(path: PathLike) -> bool:
    format = SCENE_FORMATS.get(suffix_of(path))
    return format is not None and format.can_crash


def _free_worker() -> _Worker:
    with suppress(queue.Empty):
        while not (worker := _idle.get_nowait()).is_usable():
            worker.stop()
        return worker
    return _Worker()


def _surroundings() -> object:
    """What a worker inherits, and a host may change between two commands."""
    return Path.cwd(), dict(os.environ), list(sys.path)


def _stall_limit(inputs: list[Path]) -> float:
    if text := os.environ.get(_STALL_VARIABLE):
        if not text.isdecimal():
            raise InputError(f"{_STALL_VARIABLE} is {text!r}, but must be whole seconds, or 0")
        return int(text) or math.inf
    size = sum(path.stat().st_size for path in inputs if path.is_file())
    return _STALL_SECONDS + size * _STALL_SECONDS_PER_BYTE
