"""``nexttan preview``."""

import argparse
import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, get_args

import numpy as np

from nexttan._base._checks import Doubles
from nexttan.assets._preview._lone_map import Shape
from nexttan.assets._preview._workflow import preview_asset
from nexttan.cli._files import run_files
from nexttan.cli._options import (
    Subparsers,
    add_allow_outside_option,
    add_file_options,
    one_or_two,
    picked,
    real,
)
from nexttan.cli.commands._frame_options import FRAME_OPTIONS, add_frame_options, add_tile_option
from nexttan.cli.commands._map_options import GREENS, add_input_options, input_options
from nexttan.io._formats import SCENE_FORMATS
from nexttan.preview._camera import Camera, UprightCamera
from nexttan.preview._sheet import PANELS
from nexttan.preview._stage import LIGHT, ROUGHNESS, SIZE

_PASSED_ON = (
    *("name", *FRAME_OPTIONS, "normal_map", "tile", "green", "strength", "mips"),
    *("detail", "detail_green", "detail_tile", "detail_strength"),
    *("light", "roughness", "size", "views", "shape", "mark_findings", "allow_outside"),
)
_ANGLES, _XYZ = ("AZIMUTH", "ELEVATION"), ("X", "Y", "Z")


class _Report(NamedTuple):
    caption: str
    notes: tuple[str, ...]
    marks: tuple[str, ...] = ()


def register(subparsers: Subparsers) -> None:
    summary = "draw a labelled sheet of the frames and shading of an asset or a normal map"
    parser = subparsers.add_parser("preview", help=summary, description=summary)
    add_file_options(parser, in_place=False)
    parser.add_argument("--part", dest="name", metavar="NAME", help="draw only these parts")
    parser.add_argument(
        "--views",
        type=lambda text: text.replace(",", " ").split(),
        metavar="A,B",
        help=f"some of {', '.join(PANELS)} (default: all)",
    )
    parser.add_argument(
        "--size",
        type=one_or_two,
        default=SIZE,
        metavar="W[xH]",
        help=f"of a view (default: {SIZE})",
    )
    parser.add_argument(
        "--shape",
        choices=get_args(Shape),
        default="card",
        help="what a normal map alone is shown on (default: card)",
    )
    parser.add_argument(
        "--mark-findings", action="store_true", help="ring the places that `nexttan check` finds"
    )
    add_allow_outside_option(parser)
    add_input_options(parser)
    _add_shading(parser)
    _add_scene(parser)
    parser.set_defaults(run=run, normal_map=True)


def _add_shading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("shading")
    add = group.add_argument
    add_frame_options(add)
    which = group.add_mutually_exclusive_group().add_argument
    which(
        "--map",
        dest="normal_map",
        metavar="IMAGE",
        help="a normal map to show in place of the asset's own",
    )
    which("--no-map", dest="normal_map", action="store_false", help="leave the asset's maps off")
    add_tile_option(add)
    add(
        "--green",
        choices=GREENS,
        help="which way the map's green points (default: the material's, else the target's)",
    )
    add("--strength", type=real, metavar="S", help="in place of each material's own")
    add("--no-mips", dest="mips", action="store_false", help="read maps at their full size")
    add("--detail", metavar="IMAGE", help="a normal map to blend in")
    add(
        "--detail-green",
        choices=GREENS,
        help="which way the detail's green points (default: as --green, or else the target's)",
    )
    add("--detail-tile", type=one_or_two, default=1, metavar="N[xM]", help="repeat the detail")
    add("--detail-strength", type=real, default=1, metavar="S", help="scale the detail's slopes")


def _add_scene(parser: argparse.ArgumentParser) -> None:
    group, camera = parser.add_argument_group("camera, light and object"), Camera()
    direction = camera.azimuth, camera.elevation
    for flag, default, names, meaning in (
        ("--camera", direction, _ANGLES, "degrees to the right of the front, and above it"),
        ("--center", None, _XYZ, "the point to look at"),
        ("--zoom", camera.zoom, "Z", "2 shows half as much"),
        ("--fov", camera.fov, "DEGREES", "0 is orthographic"),
        ("--light", LIGHT, _ANGLES, "degrees to the right of the camera, and above it"),
        ("--roughness", ROUGHNESS, "R", "of the lit view"),
        ("--scale", (1, 1, 1), _XYZ, "scale the object; -1 mirrors it"),
        ("--rotate", (0, 0, 0), _XYZ, "then turn it by these degrees, about x first"),
    ):
        if default is not None:
            meaning += f" (default: {' '.join(f'{value:g}' for value in np.ravel(default))})"
        count = len(names) if isinstance(names, tuple) else None
        group.add_argument(
            flag, type=real, nargs=count, default=default, metavar=names, help=meaning
        )
    group.add_argument(
        "--up", choices=("y", "z"), help="the axis that points up (default: the file's, or else y)"
    )


def run(arguments: argparse.Namespace) -> int:
    options = picked(arguments, *_PASSED_ON) | input_options(arguments)
    kind = partial(Camera, up=arguments.up) if arguments.up else UprightCamera
    camera = kind(*arguments.camera, **picked(arguments, "zoom", "center", "fov"))
    transform = _object_matrix(arguments.scale, arguments.rotate)
    draw = partial(_draw, camera=camera, transform=transform, **options)
    return run_files(
        arguments, draw, suffixes=SCENE_FORMATS, describe=_describe, rename=_sheet_name
    )


def _draw(source: Path, destination: Path, **options: Any) -> _Report:
    views = preview_asset(source, destination, **options)
    return _Report(views.caption, views.notes, tuple(text for *_, text in views.marks))


def _object_matrix(scale: list[float], degrees: list[float]) -> Doubles:
    matrix = np.diag(np.array(scale, np.float64))
    for axis, angle in enumerate(map(math.radians, degrees)):
        plane = [(axis + 1) % 3, (axis + 2) % 3]
        cos, sin = math.cos(angle), math.sin(angle)
        matrix[plane] = [[cos, -sin], [sin, cos]] @ matrix[plane]
    return matrix


def _sheet_name(path: Path) -> Path:
    """Not ``.png`` alone, which is often the name of the asset's texture."""
    return path.with_name(f"{path.name}.preview.png")


def _describe(report: _Report) -> Iterator[str]:
    yield report.caption
    yield from (f"note: {note}" for note in report.notes)
    yield from (f"{number}. {text}" for number, text in enumerate(report.marks, 1))
