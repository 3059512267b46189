"""Options that several commands share, so that they are spelled and explained alike."""

import argparse
import math
import re
from typing import Any, TypeAlias

from nexttan._base._limits import MAX_BYTES

Subparsers: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_file_options(
    parser: argparse.ArgumentParser, *, writes: bool = True, in_place: bool = True
) -> None:
    """What `run_files` reads: inputs, --jobs, --json and, if it `writes`, -o or --in-place."""
    parser.add_argument("inputs", nargs="+", metavar="IN", help="files, folders or globs")
    parser.set_defaults(output=None, in_place=False)
    if writes:
        where = parser.add_mutually_exclusive_group(required=True)
        where.add_argument(
            "-o", "--output", metavar="OUT", help="the file to write, or a folder for several"
        )
        if in_place:
            where.add_argument("--in-place", action="store_true", help="replace each input")
    parser.add_argument(
        "-j", "--jobs", type=positive, default=1, metavar="N", help="work on N files at a time"
    )
    add_json_option(parser)


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the report as JSON")


def add_max_bytes_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--max-bytes",
        type=_byte_count,
        default=MAX_BYTES,
        metavar="SIZE",
        help=f"the most that a file may decode to, such as 500M (default: {MAX_BYTES >> 30}G)",
    )


def add_allow_outside_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--allow-outside",
        action="store_true",
        help="read and embed files that an asset names outside its own folder",
    )


def positive(text: str) -> int:
    """An argument type: a whole number from 1 up."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def _byte_count(text: str) -> int:
    match = re.fullmatch(r"(\d+)(?:([KMGT])I?)?B?", text.upper())
    if not match:
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 4096, 500M or 8G")
    return int(match[1]) << 10 * " KMGT".index(match[2] or " ")


def picked(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    """The options of those names, as keyword arguments."""
    return {name: getattr(arguments, name) for name in names}


def real(text: str) -> float:
    """An argument type: a finite number."""
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    hint = "; write 1.5 for a fraction, and 4x2 for a pair" if "," in text else ""
    raise argparse.ArgumentTypeError(f"{text!r} is not a finite number{hint}")


def one_or_two(text: str) -> float | tuple[float, float]:
    """An argument type: ``4``, or ``4x2`` for across and up. Both are above 0."""
    values = [real(part) for part in text.lower().split("x")]
    if len(values) > 2 or min(values) <= 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not like 4 or 4x2, with both above 0")
    return values[0] if len(values) == 1 else (values[0], values[1])
