"""``nexttan check``."""

import argparse

from nexttan.cli._options import Subparsers, add_file_options
from nexttan.cli.commands._delivery import add_check_options, delivery_of, print_verdict


def register(subparsers: Subparsers) -> None:
    summary = "find faults of tangent space in meshes, assets and normal maps"
    parser = subparsers.add_parser("check", help=summary, description=summary)
    add_file_options(parser, writes=False)
    add_check_options(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    return print_verdict(arguments, delivery_of(arguments).check())
