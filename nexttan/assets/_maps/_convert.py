"""Converting a normal map, file in and file out."""

from __future__ import annotations

import math
from contextlib import ExitStack
from dataclasses import replace

import numpy as np

from nexttan import texture
from nexttan._base._checks import Floats, image_size
from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_BYTES
from nexttan._base._notes import Note, texts
from nexttan._base._progress import Progress
from nexttan._maps._bump import Edge
from nexttan._maps._channel_layout import ChannelLayout, Channels, as_layout
from nexttan._maps._conventions import Green, is_green_down
from nexttan._maps._miscoding import Miscoding, undo_miscoding
from nexttan.assets._maps._embedded_image import embedded_image
from nexttan.assets._maps._files import (
    MapReport,
    carried,
    describe_map,
    doubts,
    read_source,
    recompression,
    report_step,
    stored_like,
    with_depth,
    write_map,
)
from nexttan.io._files import PathLike, blaming, write_bytes
from nexttan.io._limits import ReadLimits
from nexttan.io.images._formats import written_format
from nexttan.io.images._image import Bands, EncodedImage, ImageFile, Texels
from nexttan.io.images._normal_maps import Storage, StoredMap
from nexttan.io.images._packed import Packed
from nexttan.io.images.oiio import full_scale, rescaled

Size = int | tuple[int, int]


def convert_map(
    source: PathLike,
    destination: PathLike,
    *,
    from_green: Green = "up",
    to_green: Green | None = None,
    size: Size | None = None,
    wrap: Edge = "repeat",
    renormalize: bool = False,
    undo: Miscoding | None = None,
    image: str | None = None,
    allow_outside: bool = False,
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
    """Change a normal map's format, depth, channels, green direction or size.

    Packed data is kept. So are further channels, pages and metadata, within one format. The report
    names what is left out, and if `destination` is `source`, the loss of those last is refused.

    Parameters
    ----------
    source, destination : path
        The suffix of `destination` names its format.
    from_green, to_green : {"up", "down"}
        The conventions of the two files. Without `to_green` it stays as it is.
    size : int or (width, height), optional
        The new size. Normals are filtered as vectors.
    wrap : {"repeat", "edge"}
        Whether the map tiles, which matters at its edges when it is resized.
    renormalize : bool
        Bring every texel to unit length. Without it, a change of only format, depth, signs or
        the order of the channels keeps the stored values, so that it can be undone.
    undo : {"srgb", "linearized", "unsigned-z"}, optional
        Mend values that were sRGB-encoded like a colour, or decoded like one, or whose blue holds
        z from 0 to 1. `check` tells which.
    image : str, optional
        With glTF files as `source` and `destination`, the name of the embedded image to convert.
        It is embedded again as a PNG.
    allow_outside : bool
        Let that glTF file name files outside its folder.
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
        and the other block sizes. The default is the source's, or else suits the layout. DXT5
        with no packed data becomes BC5.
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
    limits = ReadLimits(max_bytes, allow_outside)
    green = to_green or from_green
    for each in (from_green, green):
        is_green_down(each)
    reworks = renormalize or dither or signed or size is not None or max_tilt is not None

    def mend(stored: StoredMap) -> StoredMap:
        return _mended(stored, undo) if undo and not _lacks(stored, undo) else stored

    notes: list[Note] = []
    with ExitStack() as stack:
        if image is not None:
            unpacked = embedded_image(source, destination, image, limits, notes=notes)
            source, destination = stack.enter_context(unpacked)
        file, stored = read_source(
            source, limits, input_channels, input_signed, only_normal_maps, mend
        )
        sides = None if size is None else image_size("size", size)
        resizes = sides not in (None, stored.texels.shape[1::-1])
        original, said = carried(file, destination, resizes=resizes)
        said += recompression(stored, source, destination, compression)
        del file
        packed, layout = stored.packed, as_layout(stored.channels, stored.signed, from_green)
        if to_green is not None:  # a layout that is handed down must not overrule it
            upright = stored.layout.with_green("up")
            stored, from_green = stored._replace(channels=upright.channels), layout.green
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
        if undo is not None:
            stored = _mended(stored, undo)
        report_step(progress, 1)
        if not reworks and _can_copy(layout, storage, destination):
            data = _copied(stored.texels, layout, packed, destination, storage, original)
            write_bytes(destination, data)
            report_step(progress, 3)
            report = describe_map(destination, stored.texels, packed, storage, said)
        else:
            normals: Floats | Bands = stored.in_bands(from_green)
            if size is not None:
                normals, packed = _resized(stored.normals(from_green), packed, size, wrap, limits)
            report_step(progress, 2)
            report = write_map(
                destination, normals, packed, storage, progress, original, said + doubts(stored)
            )
    return replace(report, notes=report.notes + texts(notes))


def _lacks(stored: StoredMap, miscoding: Miscoding) -> bool:
    """Whether the map is of a kind that cannot have this fault."""
    return stored.signed or (miscoding == "unsigned-z" and not stored.layout.has_z)


def _mended(stored: StoredMap, miscoding: Miscoding) -> StoredMap:
    if _lacks(stored, miscoding):
        kind = "is signed" if stored.signed else "has no z"
        raise InputError(f"undo is {miscoding!r}, but the map {kind}, and cannot have that fault")
    fractions, layout = stored.texels.astype(np.float32), stored.layout
    fractions /= full_scale(stored.texels.dtype)
    places = [place for place in layout.places if place < 3 or miscoding == "unsigned-z"]
    fractions[..., places] = undo_miscoding(miscoding, fractions[..., places])  # alpha has no curve
    return stored._replace(texels=fractions)


def _can_copy(layout: ChannelLayout, storage: Storage, name: PathLike) -> bool:
    """Whether each axis of the output is a channel of the input, or its negative."""
    with blaming(name):
        if written_format(name).blocks:
            return False
    new = storage.layout(name)
    is_like = layout.holds_any_direction == new.holds_any_direction and layout.has_z == new.has_z
    return is_like and not (layout.signed or new.signed)


def _copied(
    texels: Texels,
    old: ChannelLayout,
    packed: Packed | None,
    name: PathLike,
    storage: Storage,
    original: ImageFile | None,
) -> bytes:
    with blaming(name):
        new, dtype, planes = storage.layout(name), storage.type(name), storage.planes(name, packed)
        copy = np.zeros((*texels.shape[:2], max(len(new.slots), 3, 4 * (3 in planes))), dtype)
        for channel, slot in enumerate(new.slots):
            if (axis := new.axis(channel)) is None:
                copy[..., channel] = 0 if slot == "0" else full_scale(dtype)
                continue
            plane = texels[..., old.places[axis]]
            if old.signs[axis] != new.signs[axis]:
                plane = full_scale(texels.dtype) - plane
            copy[..., channel] = rescaled(plane, dtype)
        for channel, plane in planes.items():
            copy[..., channel] = rescaled(plane, dtype)
        image = EncodedImage([copy], (copy.shape[1], len(copy)), original=original)
        return written_format(name).write(image, name)


def _resized(
    normals: Floats, packed: Packed | None, size: Size, wrap: Edge, limits: ReadLimits
) -> tuple[Floats, Packed | None]:
    sides = image_size("size", size)
    if (needed := 12 * math.prod(sides)) > limits.max_bytes:
        raise InputError(
            f"size {size} needs {needed:,} bytes, but max_bytes is {limits.max_bytes:,}"
        )
    if packed is not None:
        planes = {
            channel: texture.resize(rescaled(plane, np.float32), sides, wrap=wrap)
            for channel, plane in packed.planes.items()
        }
        packed = packed._replace(planes=planes)
    return texture.resize_normals(normals, sides, wrap=wrap), packed
