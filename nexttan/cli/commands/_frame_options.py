"""The options that say which frame a map is in, alike in bake, rebase, check and preview."""

from collections.abc import Callable
from typing import get_args

from nexttan._frames._engines import TARGETS
from nexttan._frames._surface import TangentSource
from nexttan._geometry._mesh_arrays import QuadRule
from nexttan.cli._options import positive

FRAME_OPTIONS = ("target", "tangents", "quads")
TANGENTS_HELP = (
    "shipped is the file's own, or else MikkTSpace's; mikktspace is for an engine that "
    "recomputes them; area also weights by face size, and average is the plain mean of older "
    "tools (default: shipped)"
)


def add_tile_option(add: Callable[..., object]) -> None:
    add(
        "--tile",
        type=positive,
        metavar="UDIM",
        help="the tile that the map is (default: every tile of a UDIM set)",
    )


def add_frame_options(add: Callable[..., object]) -> None:
    add(
        "--target",
        choices=TARGETS,
        default="blender",
        metavar="NAME",
        help="the engine or basis that decodes the map: %(choices)s (default: blender)",
    )
    add("--tangents", choices=get_args(TangentSource), default="shipped", help=TANGENTS_HELP)
    add(
        "--quads",
        choices=get_args(QuadRule),
        default="mikktspace",
        help="which diagonal cuts a quad (default: mikktspace)",
    )
