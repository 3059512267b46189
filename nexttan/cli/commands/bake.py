"""``nexttan bake``."""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, get_args

from nexttan._baking._settings import DEFAULT_RAYS, MAP_NAMES, IdSource
from nexttan._base._checks import image_size
from nexttan._maps._axes import SAME_AXES
from nexttan._maps._conventions import MapSpace
from nexttan._maps._raster import FIRST_TILE
from nexttan.assets._bake._outputs import BakedMap
from nexttan.assets._bake._page import described_range
from nexttan.assets._bake._plan import Tiles
from nexttan.assets._bake._workflow import bake_asset
from nexttan.cli._options import (
    Subparsers,
    add_allow_outside_option,
    add_json_option,
    add_max_bytes_option,
    one_or_two,
    positive,
    real,
)
from nexttan.cli._output import FINE, PROBLEMS, complain, progress_bar, say, say_json
from nexttan.cli._worker import run_isolated
from nexttan.cli.commands._frame_options import add_frame_options
from nexttan.cli.commands._map_options import add_compression_option, add_storage_options


def register(subparsers: Subparsers) -> None:
    summary = "bake a detailed mesh into normal, occlusion and other maps on a coarse one"
    parser = subparsers.add_parser("bake", help=summary, description=summary)
    parser.add_argument("low", metavar="LOW", help="the mesh with UVs that gets the map")
    parser.add_argument(
        "high", metavar="HIGH", nargs="+", help="one or more meshes with the detail"
    )
    parser.add_argument(
        "-o",
        "--output",
        dest="destination",
        required=True,
        metavar="OUT",
        help="an image; or .glb or LOW's own format, for LOW with its tangents and maps",
    )
    parser.add_argument(
        "--maps",
        type=_words,
        default=("normal",),
        metavar="NAME,...",
        help=f"any of {', '.join(MAP_NAMES)}; others than normal go to OUT_NAME (default: normal)",
    )
    parser.add_argument("--report", metavar="FILE.html", help="show the maps, misses and error")
    parser.add_argument("--height", metavar="FILE", help="also write heights, as .exr or .tif")
    add_json_option(parser)
    add_allow_outside_option(parser)
    add_max_bytes_option(parser)
    _add_frame_options(parser.add_argument_group("frame").add_argument)
    _add_ray_options(parser.add_argument_group("rays").add_argument)
    _add_high_options(parser.add_argument_group("high mesh").add_argument)
    _add_pass_options(parser.add_argument_group("other maps").add_argument)
    _add_map_options(parser.add_argument_group("layout").add_argument)
    add_storage_options(parser, into_folder=False)
    add_compression_option(parser)
    parser.set_defaults(run=run)


def _add_frame_options(add: Any) -> None:
    add_frame_options(add)
    add(
        "--space",
        choices=get_args(MapSpace),
        default="tangent",
        help="what the normals are relative to (default: tangent)",
    )
    add(
        "--axes",
        default=SAME_AXES,
        help="in object space: red, green and blue, as in --axes=-x,z,y",
    )


def _add_ray_options(add: Any) -> None:
    chosen = "(default: found from the meshes)"
    add("--front", type=real, metavar="D", help=f"start this far outside LOW {chosen}")
    add("--back", type=real, metavar="D", help=f"end this far inside LOW {chosen}")
    add("--cage", metavar="FILE", help="start on this inflated copy of LOW")
    add("--deskew", action="store_true", help="aim along each face's own normal, except at creases")
    add("--deskew-mask", metavar="IMAGE", help="the same where this image is white")


def _add_pass_options(add: Any) -> None:
    add(
        "--rays",
        type=positive,
        default=DEFAULT_RAYS,
        metavar="N",
        help="a texel, for ao, bent and thickness (default: %(default)s)",
    )
    add("--ao-distance", type=real, metavar="D", help="how far things occlude (default: no limit)")
    add("--ao-self-only", action="store_true", help="let only NAME_high occlude NAME_low")
    add(
        "--curvature-radius",
        type=real,
        metavar="D",
        help="the size of the features that curvature shows (default: 1/200 of the diagonal)",
    )
    add(
        "--id-by",
        choices=get_args(IdSource),
        default="part",
        help="what gets its own colour in the id map (default: part)",
    )


def _add_high_options(add: Any) -> None:
    add("--two-sided", action="store_true", help="for a HIGH whose winding is arbitrary")
    add(
        "--no-high-normal-map",
        dest="high_normal_map",
        action="store_false",
        help="leave out the detail in HIGH's own normal maps",
    )
    add("--high-target", metavar="NAME", help="the engine that those are for (default: --target)")
    add(
        "--suffixes",
        type=_words,
        metavar="LOW,HIGH",
        help="endings that pair names (default: _low, _lo or _lp, and _high, _hi or _hp)",
    )
    add(
        "--no-match-names",
        dest="match_names",
        action="store_false",
        help="let NAME_low see all of HIGH, not only NAME_high",
    )


def _add_map_options(add: Any) -> None:
    add(
        "--size",
        type=one_or_two,
        default=2048,
        metavar="W[xH]",
        help="of each map, in texels (default: 2048)",
    )
    add("--samples", type=positive, default=1, metavar="N", help="N x N rays a texel (default: 1)")
    add("--padding", type=int, default=16, metavar="N", help="texels, or 0 for none (default: 16)")
    add(
        "--tile",
        type=_tile,
        default=FIRST_TILE,
        metavar="UDIM",
        help="a tile's number, or all for OUT.1001.png and so on (default: 1001)",
    )
    add(
        "--one-map",
        dest="per_material",
        action="store_false",
        help="let all materials share a map, instead of OUT_material.png for each",
    )


def _words(text: str) -> tuple[str, ...]:
    return tuple(word.strip() for word in text.split(","))


def _tile(text: str) -> Tiles:
    if text != "all" and not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a tile's number, such as 1002, or all")
    return "all" if text == "all" else int(text)


def run(arguments: argparse.Namespace) -> int:
    options = {key: value for key, value in vars(arguments).items() if key not in ("run", "json")}
    options["size"] = image_size("--size", arguments.size)
    with progress_bar(Path(arguments.low).name) as progress:
        inputs = arguments.low, *arguments.high, arguments.cage
        report = run_isolated(partial(bake_asset, **options), inputs, progress)
    if arguments.json:
        say_json(report)
    else:
        say(*(line for baked in report.maps for line in _describe(baked, report.maps[0].name)))
        say(*(f"{path}: written for {arguments.destination}" for path in report.files))
        for warning in report.warnings:
            complain(f"warning: {warning}")
    return FINE if report.passed else PROBLEMS


def _describe(baked: BakedMap, first: str) -> Iterator[str]:
    """What the maps of a tile have in common is said for the `first` of them."""
    facts: list[str] = [] if baked.name == "normal" else [baked.name]
    facts += [] if baked.material is None else [f"material {baked.material!r}"]
    if baked.name == first:
        facts.append(
            f"tile {baked.tile}, green {baked.green}, front {baked.front:.4g}, "
            f"back {baked.back:.4g}, {baked.covered:,} texels covered, {baked.missed:,} missed"
        )
    yield f"{baked.path}: {', '.join(filter(None, [*facts, described_range(baked)])) or baked.name}"
    if error := baked.error:
        column, row = error.worst_texel
        yield (
            f"  error in degrees: mean {error.mean:.2f}, 99th percentile {error.p99:.2f}, "
            f"worst {error.worst:.1f} at texel {column}, {row}"
        )
