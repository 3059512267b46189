"""Finds the commands, runs one, and turns what goes wrong into one line and an exit status."""

import argparse
import importlib
import os
import pkgutil
import re
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn

import nexttan
from nexttan._base._errors import InputError
from nexttan.assets._batch import error_text
from nexttan.cli import commands
from nexttan.cli._output import BAD_INPUT, BROKEN_PIPE, INTERRUPTED, complain


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # argparse's own pattern takes -2e-05, as `check` prints it, for an unknown option.
        self._negative_number_matcher = re.compile(r"-\.?\d")

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see {self.prog} --help")


class _Terminated(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.number = number


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command that `argv` (by default the process's own) gives, and return its status."""
    try:
        with _stopping_on_signals():
            status = _run(argv)
        sys.stdout.flush()
        return status
    except (InputError, ImportError, MemoryError) as error:
        complain(error_text(error))
        return BAD_INPUT
    except _Terminated as stop:
        complain("terminated")
        return 128 + stop.number
    except KeyboardInterrupt:
        complain("interrupted")
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more as it exits, which would fail again, and aloud.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
    except OSError as error:
        complain(str(error))
        return BAD_INPUT


@contextmanager
def _stopping_on_signals() -> Iterator[None]:
    """Tidy up as after Ctrl-C when a build farm or a closed terminal ends the command."""

    def stop(number: int, _frame: object) -> None:
        raise _Terminated(number)

    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    is_main = threading.current_thread() is threading.main_thread()
    free = [number for number in numbers if is_main and signal.getsignal(number) == signal.SIG_DFL]
    try:
        for number in free:
            signal.signal(number, stop)
        yield
    finally:
        for number in free:
            signal.signal(number, signal.SIG_DFL)


def _run(argv: Sequence[str] | None) -> int:
    try:
        arguments = _parser().parse_args(argv)
    except SystemExit as stop:  # --help and --version
        return int(stop.code or 0)
    status: int = arguments.run(arguments)
    return status


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="nexttan", description="The tangent-space toolkit.")
    parser.add_argument("--version", action="version", version=f"nexttan {nexttan.__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in pkgutil.iter_modules(commands.__path__):
        if not module.name.startswith("_"):
            importlib.import_module(f"{commands.__name__}.{module.name}").register(subparsers)
    return parser
