"""Blending a tiled detail map into a normal map, file in and file out."""

from __future__ import annotations

import math
from typing import get_args

import numpy as np

from nexttan import texture
from nexttan._base._checks import Floats, choice, number, tile_counts
from nexttan._base._errors import FileError
from nexttan._base._limits import MAX_BYTES
from nexttan._base._progress import Progress
from nexttan._maps._blend import BlendMethod, blend, strength
from nexttan._maps._conventions import Green
from nexttan._maps._texels import Channels
from nexttan.assets._maps._files import (
    MapReport,
    carried,
    doubts,
    read_grey,
    read_source,
    recompression,
    report_step,
    stored_like,
    with_depth,
    write_map,
)
from nexttan.io._files import PathLike
from nexttan.io._limits import ReadLimits
from nexttan.io.images._image import Bands
from nexttan.io.images._normal_maps import (
    OtherImageError,
    Storage,
    read_stored_map,
)
from nexttan.io.images.oiio import rescaled


def blend_maps(
    source: PathLike,
    destination: PathLike,
    *,
    detail: PathLike,
    method: BlendMethod = "rnm",
    detail_tile: float | tuple[float, float] = 1,
    detail_strength: float = 1.0,
    weight: float | None = None,
    mask: PathLike | None = None,
    green: Green = "up",
    detail_green: Green | None = None,
    bits: int | None = None,
    channels: Channels | None = None,
    signed: bool | None = None,
    dither: bool = False,
    max_tilt: float | None = None,
    mips: bool = True,
    compression: str | None = None,
    input_channels: Channels | None = None,
    input_signed: bool | None = None,
    only_normal_maps: bool = False,
    max_bytes: int = MAX_BYTES,
    progress: Progress | None = None,
) -> MapReport:
    """Blend the normal map `detail` into `source`, at the size of `source`.

    Parameters
    ----------
    source, destination : path
        The suffix of `destination` names its format.
    detail : path
        The normal map to blend in.
    method : str
        One of the methods of `blend`, such as "rnm" or "whiteout".
    weight : float, optional
        From 0, the base alone, to 1, the full blend.
    detail_tile : float or (across, up)
        How many times the detail repeats, from the bottom left corner.
    detail_strength : float
        Scales the detail's slopes.
    mask : path, optional
        A grey image of any size that multiplies the weight.
    green, detail_green : {"up", "down"}
        The convention of `source` and `destination`, and of the detail if that differs.
    bits : {8, 16, 32}, optional
        For each channel. The default is the fewest that lose nothing.
    channels : {2, 3, "dxt5nm"} or str, optional
        The layout to write, as in "x,-y,z". The default is the source's if the format stays the
        same or if its colours hold packed data. Otherwise it is 3, or 2 for DDS and KTX2.
    signed : bool, optional
        Store -1 to 1, in floats or BC5. Within one format, the default is as the source.
    dither : bool
        Round by a fixed noise pattern, which trades bands for grain.
    max_tilt : float, optional
        Degrees from +Z. A normal that leans further is brought back to it.
    mips : bool
        Whether a DDS or KTX2 file gets its mip chain.
    compression : str, optional
        For DDS: "none", "bc1", "bc3", "bc5" or "bc7". For KTX2: "none", "bc5", "bc7", or "astc-4x4"
        and the other block sizes. The default is the source's, or else suits the layout.
    input_channels : {2, 3, "dxt5nm"} or str, optional
        The layout of `source`. The default is found from the file.
    input_signed : bool, optional
        Whether an input of floats runs from -1 to 1.
    only_normal_maps : bool
        Refuse a `source` whose texels do not look like a normal map's.
    max_bytes : int
        The most that a file may hold or decode to.
    progress : callable, optional
        Called with (done, total).

    Raises
    ------
    FileError
        If an input cannot be read, or the result cannot be stored in this way.
    """
    limits = ReadLimits(max_bytes)
    repeats = tile_counts("detail_tile", detail_tile)
    weight = None if weight is None else number("weight", weight, minimum=0, maximum=1)
    gain = number("detail_strength", detail_strength)
    choice("method", method, get_args(BlendMethod))
    file, stored = read_source(source, limits, input_channels, input_signed, only_normal_maps)
    (original, notes), (height, width) = carried(file, destination), stored.texels.shape[:2]
    notes += recompression(stored, source, destination, compression) + doubts(stored)
    details = read_stored_map(detail, signed=input_signed, limits=limits)
    one_tile = _prefiltered(details.normals(detail_green or green), (width, height), repeats)
    weights = None
    if mask is not None:
        weights = _read_mask(mask, (width, height), limits) * (1 if weight is None else weight)

    def blended(rows: slice) -> Floats:
        report_step(progress, 1)
        band = texture.sample(one_tile, _tiled_uvs(rows, (width, height), repeats))
        strength(band, gain, out=band)
        share = weight if weights is None else weights[rows]
        return blend(stored.normals(green, rows), band, method=method, weight=share, out=band)

    channels, signed = stored_like(
        stored,
        source,
        destination,
        bits=bits,
        channels=channels,
        signed=signed,
        compression=compression,
    )
    storage = Storage(bits, channels, green, signed, dither, max_tilt, mips, compression)
    storage = with_depth(storage, stored, destination)
    return write_map(
        destination,
        Bands(height, width, blended),
        stored.packed,
        storage,
        progress,
        original,
        notes,
    )


def _read_mask(path: PathLike, size: tuple[int, int], limits: ReadLimits) -> Floats:
    try:
        fractions = rescaled(read_grey(path, "a mask", limits, decoded_texel_bytes=4), np.float32)
    except OtherImageError as error:  # it is not the base that is to be passed over
        raise FileError(error) from None
    return texture.resize(fractions, size).clip(0, 1)


def _prefiltered(detail: Floats, size: tuple[int, int], repeats: tuple[float, float]) -> Floats:
    """The detail with no more texels than one tile covers, so that sampling does not alias."""
    own = detail.shape[1::-1]
    fitting = [min(o, math.ceil(s / r)) for o, s, r in zip(own, size, repeats, strict=True)]
    return texture.resize_normals(detail, fitting, wrap="repeat")


def _tiled_uvs(rows: slice, size: tuple[int, int], repeats: tuple[float, float]) -> Floats:
    """Wrapped in float64, so that the last tile is as sharp as the first."""
    width, height = size
    u = (np.arange(width) + 0.5) * (repeats[0] / width) % 1
    v = (height - 0.5 - np.arange(rows.start, rows.stop)) * (repeats[1] / height) % 1
    return np.stack(np.broadcast_arrays(u, v[:, None]), axis=-1, dtype=np.float32)
