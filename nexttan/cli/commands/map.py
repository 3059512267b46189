"""``nexttan map``: convert, blend, measure and make normal maps."""

import argparse
import itertools
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, get_args

from nexttan._base._checks import image_size, number
from nexttan._base._errors import InputError
from nexttan._maps._blend import BlendMethod
from nexttan._maps._miscoding import MISCODINGS
from nexttan.assets._maps._blend import blend_maps
from nexttan.assets._maps._convert import convert_map
from nexttan.assets._maps._error import (
    COMMON_ENCODINGS,
    EncodingCost,
    installed_blocks,
    map_error,
)
from nexttan.assets._maps._files import MapReport
from nexttan.cli._files import run_files
from nexttan.cli._options import (
    Subparsers,
    add_allow_outside_option,
    add_file_options,
    one_or_two,
    picked,
    real,
)
from nexttan.cli._output import complain
from nexttan.cli.commands._map_heights import (
    add_from_height,
    add_to_height,
    from_height_job,
    run_to_height,
)
from nexttan.cli.commands._map_options import (
    GREENS,
    add_compression_option,
    add_input_options,
    add_storage_options,
    add_wrap_option,
    input_options,
    storage_options,
)
from nexttan.io._files import suffix_of
from nexttan.io._formats import SCENE_FORMATS
from nexttan.io.images._formats import WRITTEN_SUFFIXES


def register(subparsers: Subparsers) -> None:
    summary = "convert, blend, measure and make normal maps"
    parser = subparsers.add_parser("map", help=summary, description=summary)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, purpose, add_options, run in (
        ("convert", "change format, depth, channels, green or size", _add_convert, _convert),
        ("blend", "blend a detail map into each map", _add_blend, _blend),
        ("error", "show what each encoding would cost a map", _add_error, _error),
        ("from-height", "make normal maps from height maps", add_from_height, _from_height),
        ("to-height", "make height maps from normal maps", add_to_height, run_to_height),
    ):
        command = commands.add_parser(name, help=purpose, description=purpose)
        add_file_options(command, writes=name != "error")
        add_options(command)
        if name in ("convert", "blend", "from-height"):
            add_compression_option(command)
        command.set_defaults(run=run)


def _add_convert(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--from-green",
        choices=GREENS,
        default="up",
        help="up is OpenGL's, down is DirectX's and Unreal's (default: up)",
    )
    parser.add_argument(
        "--to-green", choices=GREENS, help="the direction to write (default: as the input)"
    )
    parser.add_argument("--size", type=one_or_two, metavar="W[xH]", help="resize, as vectors")
    add_wrap_option(parser)
    parser.add_argument("--renormalize", action="store_true", help="make every texel unit length")
    parser.add_argument(
        "--undo",
        choices=MISCODINGS,
        help="mend values that were sRGB-encoded, or sRGB-decoded, or have z from 0 to 1",
    )
    parser.add_argument("--image", metavar="NAME", help="the embedded image of a glTF or GLB input")
    add_allow_outside_option(parser)
    add_input_options(parser)
    add_storage_options(parser, like_input=True)


def _convert(arguments: argparse.Namespace) -> int:
    if arguments.size is not None:
        arguments.size = image_size("--size", arguments.size)
    own = picked(arguments, "from_green", "to_green", "size", "wrap", "renormalize")
    own |= picked(arguments, "undo", "image", "allow_outside")
    return _write_maps(
        arguments, partial(convert_map, **own, **input_options(arguments)), only_normal_maps=True
    )


def _add_blend(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--detail", required=True, metavar="FILE", help="the map to blend in")
    parser.add_argument(
        "--method",
        choices=get_args(BlendMethod),
        default="rnm",
        help="how the maps are combined (default: rnm)",
    )
    parser.add_argument(
        "--detail-tile", type=one_or_two, default=1, metavar="N[xM]", help="repeat the detail"
    )
    parser.add_argument(
        "--detail-strength", type=real, default=1, metavar="S", help="scale the detail's slopes"
    )
    parser.add_argument(
        "--weight", type=real, metavar="W", help="from 0, the base alone, to 1, the full blend"
    )
    parser.add_argument("--mask", metavar="FILE", help="a grey image that multiplies the weight")
    parser.add_argument(
        "--green", choices=GREENS, default="up", help="of the inputs and outputs (default: up)"
    )
    parser.add_argument(
        "--detail-green",
        choices=GREENS,
        help="which way the detail's green points (default: as --green)",
    )
    add_input_options(parser)
    add_storage_options(parser, like_input=True)


def _blend(arguments: argparse.Namespace) -> int:
    for name in ("detail", "mask"):
        if (path := getattr(arguments, name)) is not None and not Path(path).is_file():
            raise InputError(f"--{name} {path} is not a file")
    if arguments.weight is not None:
        number("--weight", arguments.weight, minimum=0, maximum=1)
    options = picked(arguments, "detail", "detail_tile", "detail_strength", "detail_green")
    options |= picked(arguments, "method", "weight", "mask", "green") | input_options(arguments)
    also_read = [Path(path) for path in (arguments.detail, arguments.mask) if path is not None]

    def blend(source: Path, destination: Path, **rest: Any) -> MapReport:
        if destination.exists() and any(map(destination.samefile, also_read)):
            raise InputError(f"{destination} is the detail or the mask, so it is not replaced")
        return blend_maps(source, destination, **options, **rest)

    return _write_maps(arguments, blend, only_normal_maps=True)


def _add_error(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        help="draw where the error is: a PNG, or a folder for several",
    )
    parser.add_argument(
        "--compressed",
        action="append",
        default=[],
        metavar="FILE",
        help="also measure this file, which was made from the map; can be repeated",
    )
    parser.add_argument("--image", metavar="NAME", help="one of the normal maps of a mesh file")
    add_allow_outside_option(parser)
    add_input_options(parser)


def _error(arguments: argparse.Namespace) -> int:
    options = picked(arguments, "compressed", "image", "allow_outside") | input_options(arguments)
    blocks = installed_blocks()
    options["encodings"] = (*COMMON_ENCODINGS, *(name for name in blocks if not blocks[name]))
    if missing := [name for name in blocks if blocks[name]]:
        complain(f"left out {', '.join(missing)}: {blocks[missing[0]]}")
    # A folder holds an asset's images too, so mesh files count only where their suffix is typed.
    scenes = SCENE_FORMATS.keys() & map(suffix_of, arguments.inputs)
    return run_files(
        arguments,
        partial(map_error, **options),
        if_found=partial(map_error, **options, only_normal_maps=True),
        suffixes=(*WRITTEN_SUFFIXES, *sorted(scenes)),
        describe=_tables,
        rename=lambda path: path.with_name(f"{path.name}.error.png"),
    )


def _from_height(arguments: argparse.Namespace) -> int:
    return _write_maps(arguments, from_height_job(arguments))


def _write_maps(
    arguments: argparse.Namespace, function: Callable[..., MapReport], **if_found: bool
) -> int:
    suffix = arguments.format and f".{arguments.format}"
    if suffix and arguments.in_place:
        raise InputError("--format changes a file's name, so it cannot go with --in-place")
    named = suffix_of(arguments.output or "")
    if suffix and named in WRITTEN_SUFFIXES and named != suffix:
        raise InputError(f"-o names a {named} file, but --format is {arguments.format}")
    function = partial(function, compression=arguments.compression, **storage_options(arguments))
    return run_files(
        arguments,
        function,
        if_found=partial(function, **if_found),
        suffixes=WRITTEN_SUFFIXES,
        describe=_summary,
        rename=lambda path: path.with_suffix(suffix or path.suffix),
    )


def _summary(report: MapReport) -> Iterator[str]:
    names: dict[object, str] = {2: "2 channels", 3: "3 channels", "dxt5nm": "DXT5nm"}
    channels = names.get(report.channels, f"channels {report.channels}")
    yield f"{report.width} x {report.height}, {report.type}, {channels}, green {report.green}"
    if report.dropped_alpha:
        yield "the input's alpha channel has no room in the output, and was left out"
    yield from report.notes


def _tables(costs: list[EncodingCost]) -> Iterator[str]:
    for name, rows in itertools.groupby(costs, lambda cost: cost.map):
        if name:
            yield name
        yield from _table(sorted(rows, key=lambda cost: cost.bits))


def _table(costs: list[EncodingCost]) -> Iterator[str]:
    width = max(len(cost.encoding) for cost in costs)
    yield f"{'error in degrees':{width}}  bits     mean   median      99%    worst"
    for cost in costs:
        degrees = "".join(f"{d:9.3f}" for d in (cost.mean, cost.median, cost.p99, cost.worst))
        note = f"  ({cost.outside:,} with z < 0 do not fit)" if cost.outside else ""
        yield f"{cost.encoding:{width}}{cost.bits:6g}{degrees}{note}"
