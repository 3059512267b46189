"""``nexttan info``."""

import argparse
import platform

import numpy as np

import nexttan
from nexttan._base._runtime import info
from nexttan.cli._options import Subparsers, add_json_option
from nexttan.cli._output import FINE, say, say_json


def register(subparsers: Subparsers) -> None:
    summary = "print versions, the thread count and the instruction set"
    parser = subparsers.add_parser("info", help=summary, description=summary)
    add_json_option(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    runtime = info()
    versions = {
        "nexttan": nexttan.__version__,
        "python": platform.python_version(),
        "numpy": np.__version__,
    }
    if arguments.json:
        say_json({**versions, **runtime._asdict()})
    else:
        simd = f"{runtime.simd} (available: {', '.join(runtime.simd_available)})"
        rows = {**versions, "threads": runtime.threads, "simd": simd}
        say(*(f"{name:<8} {value}" for name, value in rows.items()))
    return FINE
