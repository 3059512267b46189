"""``nexttan tangents``."""

import argparse
import functools
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from nexttan._base._wording import counted
from nexttan._geometry._mesh_arrays import MikkMethod
from nexttan.assets._tangents._add import add_tangents
from nexttan.assets._tangents._report import TangentReport
from nexttan.cli._files import run_files
from nexttan.cli._options import (
    Subparsers,
    add_allow_outside_option,
    add_file_options,
    add_max_bytes_option,
    picked,
)
from nexttan.io._formats import SCENE_FORMATS, keeps_tangents

_NAMES_SHOWN = 8


def register(subparsers: Subparsers) -> None:
    summary = "add MikkTSpace tangents to glTF, FBX, USD, OBJ and PLY files"
    parser = subparsers.add_parser("tangents", help=summary, description=summary)
    add_file_options(parser)
    parser.add_argument(
        "--method",
        choices=get_args(MikkMethod),
        default="mikktspace",
        help="area also weights by face size, for a map that was baked so (default: mikktspace)",
    )
    parser.add_argument("--overwrite", action="store_true", help="redo existing tangents")
    parser.add_argument(
        "--normal-mapped-only",
        action="store_true",
        help="leave alone the primitives that have no normal texture",
    )
    parser.add_argument(
        "--tangent-primvar",
        metavar="NAME",
        help="in USD, the primvar for tangents (default: the material's, else tangents)",
    )
    parser.add_argument(
        "--binormal-primvar",
        metavar="NAME",
        help="the same for binormals; with '', tangents get their sign as a fourth number instead",
    )
    add_allow_outside_option(parser)
    add_max_bytes_option(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    options = picked(arguments, "overwrite", "normal_mapped_only", "allow_outside", "max_bytes")
    options |= picked(arguments, "method", "tangent_primvar", "binormal_primvar")
    function = functools.partial(add_tangents, **options)
    return run_files(
        arguments, function, suffixes=SCENE_FORMATS, describe=_describe, rename=_output_name
    )


def _output_name(path: Path) -> Path:
    return path if keeps_tangents(path) else path.with_suffix(".glb")


def _describe(report: TangentReport) -> Iterator[str]:
    for action in ("added", "replaced"):
        if done := [primitive for primitive in report.primitives if primitive.action == action]:
            counts = (
                counted(sum(p.triangles for p in done), "triangle"),
                counted(sum(p.vertices_added for p in done), "vertex", "vertices") + " added",
                counted(sum(p.corners_repaired for p in done), "corner") + " repaired",
            )
            yield f"{action} tangents in {counted(len(done), 'primitive')}: {', '.join(counts)}"

    skipped: dict[str, list[str]] = {}
    for primitive in report.primitives:
        if primitive.action == "skipped":
            skipped.setdefault(primitive.reason, []).append(primitive.name)
    for reason, names in skipped.items():
        yield from (f"left {name} alone: {reason}" for name in names[:_NAMES_SHOWN])
        if len(names) > _NAMES_SHOWN:
            yield f"and {len(names) - _NAMES_SHOWN:,} more for that reason; --json lists them"
    if not report.primitives:
        yield "found no meshes"
    yield from (f"note: {note}" for note in report.notes)
