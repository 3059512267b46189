"""``nexttan fix``."""

import argparse

from nexttan._base._errors import InputError
from nexttan.cli._options import Subparsers, add_file_options
from nexttan.cli.commands._delivery import (
    add_check_options,
    add_code_option,
    delivery_of,
    print_verdict,
)


def register(subparsers: Subparsers) -> None:
    summary = "apply every fix of `check` that is safe, and say what is left"
    parser = subparsers.add_parser("fix", help=summary, description=summary)
    add_file_options(parser, writes=False)
    where = parser.add_mutually_exclusive_group().add_argument
    where("-o", "--output", metavar="OUT", help="a copy that stands alone, or a folder for several")
    where("--in-place", action="store_true", help="replace the files that change")
    add_code_option(parser, "--only", "mend only this finding, even if it is info; may be repeated")
    parser.add_argument("--dry-run", action="store_true", help="only say what would change")
    add_check_options(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    if not (arguments.output or arguments.in_place or arguments.dry_run):
        raise InputError("say where the result goes: -o OUT, --in-place or --dry-run")
    verdict = delivery_of(arguments).fix(arguments.output, set(arguments.only), arguments.dry_run)
    return print_verdict(arguments, verdict)
