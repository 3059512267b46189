"""Making a normal map from a height image, file in and file out."""

from nexttan._base._limits import MAX_BYTES
from nexttan._base._progress import Progress
from nexttan._maps._bump import Edge, from_height
from nexttan._maps._conventions import Green
from nexttan._maps._texels import Channels
from nexttan.assets._maps._files import (
    MapReport,
    read_grey,
    report_step,
    write_map,
)
from nexttan.io._files import PathLike, blaming
from nexttan.io._limits import ReadLimits
from nexttan.io.images._normal_maps import Storage


def map_from_height(
    source: PathLike,
    destination: PathLike,
    *,
    depth: float,
    extent: float | tuple[float, float] | None = None,
    wrap: Edge = "repeat",
    green: Green = "up",
    bits: int | None = None,
    channels: Channels | None = None,
    signed: bool = False,
    dither: bool = False,
    max_tilt: float | None = None,
    mips: bool = True,
    max_bytes: int = MAX_BYTES,
    progress: Progress | None = None,
) -> MapReport:
    """Write the normal map of a grey height image.

    `depth`, `extent` and `wrap` are those of `from_height`, and the rest of `write_normal_map`.
    """
    limits = ReadLimits(max_bytes)
    heights = read_grey(source, "a height map", limits, decoded_texel_bytes=12)
    report_step(progress, 1)
    with blaming(source):
        normals = from_height(heights, depth=depth, extent=extent, wrap=wrap)
    report_step(progress, 2)
    storage = Storage(bits, channels, green, signed, dither, max_tilt, mips)
    return write_map(destination, normals, None, storage, progress)
