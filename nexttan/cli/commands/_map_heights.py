"""``nexttan map from-height`` and ``nexttan map to-height``."""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import get_args

from nexttan._base._errors import InputError
from nexttan._frames._engines import TARGETS
from nexttan._frames._surface import TangentSource
from nexttan.assets._maps._files import MapReport
from nexttan.assets._maps._from_height import map_from_height
from nexttan.assets._maps._to_height import HEIGHT_TYPES, HeightReport, map_to_height
from nexttan.cli._files import run_files
from nexttan.cli._options import add_max_bytes_option, one_or_two, picked, real
from nexttan.cli.commands._frame_options import TANGENTS_HELP
from nexttan.cli.commands._map_options import (
    GREENS,
    add_input_options,
    add_storage_options,
    add_wrap_option,
    input_options,
)
from nexttan.io._files import suffix_of
from nexttan.io.images._formats import WRITTEN_SUFFIXES


def add_from_height(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--depth",
        type=real,
        required=True,
        metavar="D",
        help="how far white stands above black, in texels or in the unit of --extent",
    )
    _add_plane_options(parser)
    parser.add_argument(
        "--smooth", action="store_true", help="remove the terraces that 8 bits leave on slopes"
    )
    parser.add_argument("--green", choices=GREENS, default="up", help="to write (default: up)")
    add_max_bytes_option(parser)
    add_storage_options(parser)


def from_height_job(arguments: argparse.Namespace) -> Callable[..., MapReport]:
    """It still needs the options for writing."""
    own = picked(arguments, "depth", "extent", "wrap", "smooth", "green", "max_bytes")
    return partial(map_from_height, **own)


def add_to_height(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    _add_plane_options(parser)
    add("--mesh", metavar="FILE", help="the mesh that the map was baked for")
    add(
        "--target",
        choices=TARGETS,
        default="mikktspace",
        metavar="NAME",
        help="with --mesh, the engine or basis that it was baked for (default: mikktspace)",
    )
    add(
        "--tangents",
        choices=get_args(TangentSource),
        default="shipped",
        help=f"with --mesh, those that it was baked with: {TANGENTS_HELP}",
    )
    add("--green", choices=GREENS, default="up", help="of the input (default: up)")
    add(
        "--bits",
        type=int,
        choices=(8, 16, 32),
        help="for each height (default: 16, but 32 for EXR)",
    )
    add_input_options(parser)


def run_to_height(arguments: argparse.Namespace) -> int:
    if arguments.in_place:
        raise InputError("--in-place would replace a normal map with heights; use -o")
    own = picked(arguments, "mesh", "target", "tangents", "extent", "wrap", "green", "bits")
    function = partial(map_to_height, **own, **input_options(arguments))
    return run_files(
        arguments,
        function,
        if_found=partial(function, only_normal_maps=True),
        suffixes=WRITTEN_SUFFIXES,
        describe=_describe,
        rename=_height_name,
        also_reads=[arguments.mesh],
    )


def _add_plane_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--extent", type=one_or_two, metavar="W[xH]", help="the size of the surface that it covers"
    )
    add_wrap_option(parser)


def _height_name(path: Path) -> Path:
    return path if suffix_of(path) in HEIGHT_TYPES.keys() - {".tga"} else path.with_suffix(".png")


def _describe(report: HeightReport) -> Iterator[str]:
    yield f"{report.width} x {report.height}, {report.type}"
    yield f"black is at {report.lowest:.4g}, and white stands {report.depth:.4g} above it (--depth)"
