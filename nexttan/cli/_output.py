"""All that reaches the terminal goes through here, since names from files can hold anything."""

import dataclasses
import json
import math
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TextIO

import numpy as np
from tqdm import tqdm

from nexttan._base._progress import Progress

FINE = 0
PROBLEMS = 1  # the command found some, or part of a batch failed
BAD_INPUT = 2
INTERRUPTED = 130  # these two are what a shell reports for SIGINT and SIGPIPE
BROKEN_PIPE = 141

BAR_DELAY = 0.3  # seconds


def say(*lines: str) -> None:
    """Print each as one line. Control characters, newlines too, are shown as escapes."""
    for line in lines:
        _write(line, sys.stdout)


def complain(message: str) -> None:
    """Print an error or a warning as one line on stderr."""
    _write(f"nexttan: {message}", sys.stderr)


def say_json(report: object) -> None:
    """Print dataclasses, named tuples, paths and arrays as ASCII JSON; NaN becomes null."""
    print(json.dumps(_plain(report), indent=2, allow_nan=False))


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A ``progress=`` callback. It draws only if stderr is a terminal and the work takes time."""
    with tqdm(
        desc=_printable(label),
        disable=None,
        leave=False,
        delay=BAR_DELAY,
        miniters=0,
        bar_format="{l_bar}{bar}| {elapsed}<{remaining}",
    ) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield advance


def _write(line: str, stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    print(_printable(line).encode(encoding, "backslashreplace").decode(encoding), file=stream)


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    elif isinstance(value, (np.ndarray, np.generic)):
        value = value.tolist()

    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_plain(item) for item in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value
