"""The options of the commands that read or write normal maps."""

import argparse
from typing import Any, get_args

from nexttan._base._errors import InputError
from nexttan._maps._bump import Edge
from nexttan._maps._channel_layout import Channels, as_layout
from nexttan.cli._options import add_max_bytes_option, picked, real
from nexttan.io.images._formats import IMAGE_FORMATS, WRITTEN_SUFFIXES

GREENS = ("up", "down")
_LAYOUTS = (
    "what red, green, blue and alpha hold, as in x,-y,z or 1,y,data,x; "
    "3 is x,y,z, 2 is x,y, and dxt5nm is 1,y,1,x"
)


def add_input_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading")
    group.add_argument(
        "--input-channels",
        type=_channels,
        metavar="LAYOUT",
        help=f"{_LAYOUTS} (default: found from the file)",
    )
    group.add_argument(
        "--input-range",
        choices=("unsigned", "signed"),
        help="whether stored floats start at 0 or at -1 (default: 0)",
    )
    add_max_bytes_option(parser)


def input_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return {
        "input_channels": arguments.input_channels,
        "input_signed": arguments.input_range and arguments.input_range == "signed",
        "max_bytes": arguments.max_bytes,
    }


def add_storage_options(
    parser: argparse.ArgumentParser, *, into_folder: bool = True, like_input: bool = False
) -> None:
    group = parser.add_argument_group("writing")
    if into_folder:
        group.add_argument(
            "--format",
            choices=[suffix[1:] for suffix in WRITTEN_SUFFIXES],
            help="for files written into a folder (default: as the input)",
        )
    group.add_argument("--bits", type=int, choices=(8, 16, 32), help="for each channel")
    group.add_argument("--channels", type=_channels, metavar="LAYOUT", help=_LAYOUTS)
    signed: Any = argparse.BooleanOptionalAction if like_input else "store_true"
    group.add_argument("--signed", action=signed, help="store -1 to 1, in floats or BC5")
    group.add_argument("--dither", action="store_true", help="trade bands for grain")
    group.add_argument(
        "--max-tilt",
        type=real,
        metavar="DEGREES",
        help="bring steeper normals back to this; two channels need 90 or less",
    )
    group.add_argument("--no-mips", dest="mips", action="store_false", help="for DDS and KTX2")


def add_compression_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--compression",
        choices=dict.fromkeys(name for format in IMAGE_FORMATS for name in format.compressions),
        metavar="NAME",
        help="for DDS: none, bc1, bc3, bc5 or bc7; for KTX2: none, bc5, bc7, or astc-4x4 to "
        "astc-12x12 (default: as the input; bc5 for a plain DXT5, or for another format "
        "unless the channels need more room)",
    )


def add_wrap_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--wrap",
        choices=get_args(Edge),
        default="repeat",
        help="edge is for an image that does not tile (default: repeat)",
    )


def storage_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return picked(arguments, "bits", "channels", "signed", "dither", "max_tilt", "mips")


def _channels(text: str) -> Channels:
    channels: Channels = 2 if text == "2" else 3 if text == "3" else text
    try:
        as_layout(channels, name="it")
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return channels
