"""``nexttan rebase``."""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, get_args

from nexttan._base._limits import MAX_REBASE_LAYERS
from nexttan._base._wording import counted
from nexttan._frames._engines import TARGETS
from nexttan._frames._surface import TangentSource
from nexttan._geometry._mesh_arrays import QuadRule
from nexttan._maps._axes import SAME_AXES
from nexttan._maps._conventions import MapSpace
from nexttan.assets._rebase._report import RebasedMap, RebaseReport
from nexttan.assets._rebase._workflow import AUTO, rebase_asset, refuse_image
from nexttan.cli._files import run_files
from nexttan.cli._options import (
    Subparsers,
    add_allow_outside_option,
    add_file_options,
    picked,
    real,
)
from nexttan.cli.commands._frame_options import TANGENTS_HELP, add_tile_option
from nexttan.cli.commands._map_options import (
    GREENS,
    add_compression_option,
    add_input_options,
    add_storage_options,
    input_options,
    storage_options,
)
from nexttan.io._export import EXPORTS
from nexttan.io._files import suffix_of
from nexttan.io._formats import SCENE_FORMATS

_PAIRED = ("target", "space", "tangents", "quads", "axes", "green")
_SINGLE = ("normal_map", "material", "onto", "tile", "padding", "tolerance", "allow_outside")


def register(subparsers: Subparsers) -> None:
    summary = "rewrite a mesh's normal map so that it shades the same in another frame"
    parser = subparsers.add_parser("rebase", help=summary, description=summary)
    add_file_options(parser)
    add = parser.add_argument
    add(
        "--map",
        dest="normal_map",
        metavar="IMAGE",
        help="the normal map to rebase (default: the materials' own maps)",
    )
    add("--material", metavar="NAME", help="only this material's map")
    add("--onto", metavar="MESH", help="the same model and UVs, with other normals or tangents")
    add_tile_option(add)
    add("--padding", type=int, default=16, metavar="N", help="texels around islands (default: 16)")
    add(
        "--tolerance",
        type=real,
        default=0.5,
        metavar="DEGREES",
        help="how far faces that share a texel may disagree (default: 0.5)",
    )
    add_allow_outside_option(parser)
    _add_frame_options(
        parser.add_argument_group(
            "frames", "each --from option says how the map is, and the next how it is to be"
        )
    )
    add_input_options(parser)
    add_storage_options(parser, like_input=True)
    add_compression_option(parser)
    parser.set_defaults(run=run)


def _add_frame_options(group: Any) -> None:
    group.add_argument(
        "--from",
        "--from-target",
        dest="from_target",
        default="blender",
        choices=[*TARGETS, AUTO],
        metavar="NAME",
        help="an engine or a basis, or auto to infer it: %(choices)s (default: blender)",
    )
    group.add_argument(
        "--to",
        "--target",
        dest="target",
        choices=TARGETS,
        metavar="NAME",
        help="the engine or basis to rebase for (default: as --from)",
    )

    def add_pair(name: str, choices: Any, old: str | None, new: str | None, meaning: str) -> None:
        group.add_argument(f"--from-{name}", choices=choices, default=old)
        group.add_argument(f"--{name}", choices=choices, default=new, help=meaning)

    add_pair(
        "space",
        get_args(MapSpace),
        "tangent",
        "tangent",
        "what the normals are relative to (default: tangent)",
    )
    add_pair("tangents", get_args(TangentSource), "shipped", "shipped", TANGENTS_HELP)
    cut = "which diagonal cuts a quad (default: as --from-quads, or mikktspace)"
    add_pair("quads", get_args(QuadRule), "mikktspace", None, cut)
    add_pair(
        "axes", None, SAME_AXES, SAME_AXES, "in object space: such as x,-z,y, or --axes=-x,z,y"
    )
    add_pair(
        "green",
        GREENS,
        None,
        None,
        "which way green points (default: the material's, else the engine's)",
    )


def run(arguments: argparse.Namespace) -> int:
    for name in arguments.inputs:  # or else MESH MAP would be taken for a batch
        refuse_image(name)
    options = picked(
        arguments, "compression", *_SINGLE, *_PAIRED, *(f"from_{name}" for name in _PAIRED)
    )
    function = partial(
        rebase_asset, **options, **input_options(arguments), **storage_options(arguments)
    )
    return run_files(
        arguments,
        function,
        suffixes=SCENE_FORMATS,
        describe=_describe,
        rename=partial(_output_name, arguments.format),
        also_reads=[arguments.onto],
        has_problems=lambda report: not report.passed,
    )


def _output_name(image_format: str | None, path: Path) -> Path:
    stays = image_format is None and suffix_of(path) in EXPORTS
    return path if stays else path.with_suffix(f".{image_format or 'png'}")


def _describe(report: RebaseReport) -> Iterator[str]:
    for each in report.maps:
        name = (
            each.name if each.slot == "normal" else f"{each.name} ({each.slot.replace('_', ' ')})"
        )
        if each.path is None or each.image is None:
            yield f"{name}: left alone: {each.skipped}"
            continue
        turned = "" if each.change is None else f", turned by up to {each.change:.1f} degrees"
        yield (
            f"{name} -> {each.path.name}: {each.image.type}, green {each.image.green}, "
            f"{counted(each.covered, 'texel')} rebased{turned}"
        )
        yield from (f"  {line}" for line in _faults(each))
    yield from (f"note: {note}" for note in report.notes)


def _faults(each: RebasedMap) -> Iterator[str]:
    for count, fault in (
        (each.conflicts, "faces that share them need different values; give them their own UVs"),
        (each.unreachable, "the new frame is collapsed; mend the tangents or UVs"),
        (each.unchecked, f"only the first {MAX_REBASE_LAYERS} faces were compared"),
        (each.below_horizon, "z < 0, which two channels and Godot cannot keep"),
    ):
        if count:
            yield f"{counted(count, 'texel')}: {fault}"
    if each.worst_texel and (each.conflicts or each.unreachable):
        column, row = each.worst_texel
        yield f"shading is off by up to {each.worst:.1f} degrees, at column {column}, row {row}"
    if each.image and each.image.dropped_alpha:
        yield "the alpha channel has no room in this format, and is left out"
