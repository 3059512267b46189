"""Normal maps in image files of any format."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nexttan._base._checks import Floats
from nexttan._base._errors import FileError, InputError
from nexttan._maps._channel_layout import ChannelLayout, Channels, as_layout
from nexttan._maps._conventions import Green
from nexttan._maps._texels import decode_as
from nexttan.io._files import PathLike, blaming, read_bytes, suffix_of, write_bytes
from nexttan.io._limits import DEFAULT_LIMITS, ReadLimits
from nexttan.io.images._find_layout import FoundLayout, find_layout
from nexttan.io.images._formats import format_of, parse_file
from nexttan.io.images._image import Bands, EncodedImage, ImageFile, Texels, bands
from nexttan.io.images._map_layout import (
    as_vectors,
    holds_normals,
    is_height_map,
    refuse_grey,
    refuse_signed,
    seems_signed,
)
from nexttan.io.images._packed import ALPHA, Packed
from nexttan.io.images._storage import Storage
from nexttan.io.images.oiio import rescaled

__all__ = [
    "Bands", "OtherImageError", "Storage", "StoredMap", "bands", "parse_stored_map",
    "read_stored_map", "write_normal_map",
]  # fmt: skip


class OtherImageError(FileError):
    """A sound file that is not the kind of map that a job is for. A folder may well hold such."""


class StoredMap(NamedTuple):
    """A file's texels, and what `decode` needs to know about them."""

    texels: Texels
    channels: Channels
    signed: bool
    evaluated: bool = False
    """True if these are not the file's texels, but what an unusual unpacking makes of them."""
    is_sure: bool = True
    """False if the layout was found from the texels, and another would fit them too."""
    srgb: bool = False
    """Whether the file tells a GPU to decode it as sRGB. The texels are as stored all the same."""
    compression: str | None = None
    """The block format or "none", in a DDS or KTX2 file."""
    mips: bool = False
    is_told: bool = False
    """Whether the caller named the layout."""

    @property
    def layout(self) -> ChannelLayout:
        return as_layout(self.channels, self.signed)

    def normals(self, green: Green, rows: slice = slice(None)) -> Floats:
        return decode_as(self.texels[rows], as_layout(self.channels, self.signed, green))

    def vectors(self, index: object = slice(None)) -> Floats:
        """x, y and any z of ``texels[index]``, at the length that they are stored with."""
        return as_vectors(rescaled(self.texels[index], np.float32), self.layout)  # type: ignore[call-overload]

    def in_bands(self, green: Green) -> Bands:
        return Bands(self.texels.shape[0], self.texels.shape[1], partial(self.normals, green))

    def require_normals(self, name: PathLike) -> None:
        if not holds_normals(self.texels, self.layout):
            raise OtherImageError(f"{name}: does not look like a normal map")

    @property
    def packed(self) -> Packed | None:
        """The channels that are no part of the normal. `Storage.file_bytes` puts them back."""
        layout, count = self.layout, self.texels.shape[2]
        spare = (*layout.data, *[ALPHA] * (len(layout.slots) <= ALPHA))
        planes = {channel: self.texels[..., channel] for channel in spare if channel < count}
        return Packed(planes, layout) if planes else None

    def file_bytes(self, original: ImageFile) -> bytes:
        """These texels, which were read from `original` and edited, in a file like it."""
        format, (height, width) = format_of(original.data), self.texels.shape[:2]
        name = f"map{format.suffixes[0]}" if format.suffixes else original.name
        with blaming(original.name):
            if not format.types and suffix_of(name) != ".tga":
                raise InputError("is in a format that is not written; convert it to PNG")
            if self.compression not in (None, *format.compressions):
                raise InputError(f"is compressed as {self.compression}, which is not written")
            if lost := format.extras(original).fixed:
                raise InputError(f"would lose {' and '.join(lost)}")
        if not format.blocks:
            image = EncodedImage([self.texels], (width, height), original)
            return format.write(image, name)
        bits = 16 if self.compression == "none" and self.texels.itemsize > 1 else 8
        storage = Storage(
            bits, self.channels, signed=self.signed, mips=self.mips, compression=self.compression
        )
        return storage.file_bytes(self.in_bands("up"), name, self.packed)


def write_normal_map(
    path: PathLike,
    normals: ArrayLike,
    *,
    bits: int | None = None,
    channels: Channels | None = None,
    green: Green = "up",
    signed: bool = False,
    dither: bool = False,
    max_tilt: float | None = None,
    mips: bool = True,
    compression: str | None = None,
) -> None:
    """Write ``(height, width, 3)`` normals with y up, in the format that the suffix names.

    Parameters
    ----------
    path : path
        .png, .tga, .jpg, .webp, .tif, .exr, .dds or .ktx2.
    normals : (height, width, 3)
        They are normalised first.
    bits : {8, 16, 32}, optional
        For each channel. The default is 8, but 32 for EXR. 32 bits, and EXR's 16, are floats.
    channels : {2, 3, "dxt5nm"} or str, optional
        Or a layout such as "y,-x,0". The default is 3, or for DDS and KTX2 what suits the
        compression. In an image, 2 is RGB with a black blue channel.
    green : {"up", "down"}
        The convention to store.
    signed : bool
        Store -1 to 1, in floats or BC5.
    dither : bool
        Round by a fixed noise pattern, which trades bands for grain.
    max_tilt : float, optional
        Degrees from +Z. A normal that leans further is brought back to it.
    mips : bool
        Whether a DDS or KTX2 file gets its mip chain, filtered as vectors.
    compression : str, optional
        For DDS: "none", "bc1", "bc3", "bc5" or "bc7". For KTX2: "none", "bc5", "bc7", or "astc-4x4"
        and the other block sizes. The default is BC5, unless `channels` needs more room.

    Raises
    ------
    FileError
        If the format cannot be stored in this way, or cannot hold one of the normals.
    ImportError
        If the format needs an extra that is not installed.

    Examples
    --------
    >>> nt.write_normal_map("flat.ktx2", np.tile([0, 0, 1], (8, 8, 1)), signed=True)
    >>> nt.read_normal_map("flat.ktx2")[0, 0].tolist()
    [0.0, 0.0, 1.0]
    """
    storage = Storage(bits, channels, green, signed, dither, max_tilt, mips, compression)
    write_bytes(path, storage.file_bytes(normals, path))


def read_stored_map(
    path: PathLike,
    *,
    channels: Channels | None = None,
    signed: bool | None = None,
    limits: ReadLimits,
) -> StoredMap:
    """The texels behind `read_normal_map`."""
    data = read_bytes(path, limits)
    return parse_stored_map(data, path, channels=channels, signed=signed, limits=limits)


def parse_stored_map(
    data: bytes,
    name: PathLike,
    *,
    channels: Channels | None = None,
    signed: bool | None = None,
    guess_range: bool = False,
    judge: Callable[[StoredMap], object] | None = None,
    limits: ReadLimits = DEFAULT_LIMITS,
) -> StoredMap:
    """`read_stored_map` for a file's bytes. Errors start with `name`.

    With `guess_range`, floats that seem signed are taken to be, and not refused. `judge` sees the
    likeliest reading before anything is refused, and with it a grey image is an `OtherImageError`.
    """
    told = None if channels is None else as_layout(channels)
    signed = True if told and told.signed else signed
    texels, own_channels, is_signed, srgb, compression, mips = parse_file(
        ImageFile(data, name, limits)
    )
    with blaming(name):
        is_open = is_signed is None and signed is None and texels.dtype.kind == "f"
        if is_signed is None:
            is_signed = bool(signed) if texels.dtype.kind == "f" else texels.dtype.kind == "i"
        if told and told.signed and not is_signed:
            raise InputError(f"is not signed, but channels is {channels!r}")
        uses_alpha = told and ALPHA in told.places and texels.shape[2] > 1
        if own_channels is None and not uses_alpha:
            if judge and is_height_map(texels):
                raise OtherImageError(f"{name}: is grey, so it is no normal map")
            refuse_grey(texels)
        is_signed = seems_signed(texels) if is_open else is_signed
        found = _layout_of(texels, is_signed, told, own_channels)
        stored = StoredMap(
            texels, found.channels, is_signed, False, found.is_sure, srgb, compression, mips
        )._replace(is_told=told is not None)
        if judge:
            judge(stored)
        if is_open and not guess_range:
            refuse_signed(texels)
    return stored


def _layout_of(
    texels: Texels, signed: bool, told: ChannelLayout | None, own: Channels | None
) -> FoundLayout:
    """The caller's word, or else the file's, or else what the texels show."""
    if told is None:
        return FoundLayout(own) if own else find_layout(texels, signed)
    if texels.shape[2] <= max(told.places):
        raise InputError(f"has {texels.shape[2]} channels, too few for channels={told.channels!r}")
    if len(told.slots) == 2 and find_layout(texels, signed).channels == "x,y,data":
        return FoundLayout(",".join((*told.slots, "data")))  # blue was not spoken of, so it stays
    return FoundLayout(told.channels)
