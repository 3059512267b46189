"""Making a normal map from a height image, file in and file out."""

from __future__ import annotations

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
    smooth: bool = False,
    green: Green = "up",
    bits: int | None = None,
    channels: Channels | None = None,
    signed: bool = False,
    dither: bool = False,
    max_tilt: float | None = None,
    mips: bool = True,
    compression: str | None = None,
    max_bytes: int = MAX_BYTES,
    progress: Progress | None = None,
) -> MapReport:
    """Write the normal map of a grey height image.

    Parameters
    ----------
    source, destination : path
        The height image, and the map to write, in the format that its suffix names.
    depth : float
        How far white stands above black, in texels or in the unit of `extent`.
    extent : float or (width, height), optional
        The size of the surface that the image covers.
    wrap : {"repeat", "edge"}
        Whether the image tiles or is clamped.
    smooth : bool
        Remove the terraces that 8 or 16 bits leave on gentle slopes.
    green : {"up", "down"}
        The convention to write.
    bits : {8, 16, 32}, optional
        For each channel. The default is 8, but 32 for EXR.
    channels : {2, 3, "dxt5nm"} or str, optional
        The channel layout to write.
    signed : bool
        Store -1 to 1, in floats or BC5.
    dither : bool
        Trade bands for grain when rounding.
    max_tilt : float, optional
        Bring steeper normals back to this many degrees.
    mips : bool
        Whether a format that can hold a mip chain gets one.
    compression : str, optional
        For DDS: "none", "bc1", "bc3", "bc5" or "bc7". For KTX2: "none", "bc5", "bc7", or "astc-4x4"
        and the other block sizes. The default is BC5, unless `channels` needs more room.
    max_bytes : int
        The most that the source may hold or decode to.
    progress : callable, optional
        Gets the steps done and their total.

    Returns
    -------
    MapReport

    Raises
    ------
    FileError
        If the source cannot be read or has colour, or the destination cannot hold the map.

    Examples
    --------
    >>> nt.write_normal_map("tilted.png", np.tile([-0.6, 0, 0.8], (8, 8, 1)), bits=16)
    >>> depth = nt.assets.map_to_height("tilted.png", "ramp.png", wrap="edge").depth
    >>> nt.assets.map_from_height("ramp.png", "again.png", depth=depth, wrap="edge").type
    'uint8'
    """
    limits = ReadLimits(max_bytes)
    heights = read_grey(source, "a height map", limits, decoded_texel_bytes=32 if smooth else 12)
    report_step(progress, 1)
    with blaming(source):
        normals = from_height(heights, depth=depth, extent=extent, wrap=wrap, smooth=smooth)
    report_step(progress, 2)
    storage = Storage(bits, channels, green, signed, dither, max_tilt, mips, compression)
    return write_map(destination, normals, None, storage, progress)
