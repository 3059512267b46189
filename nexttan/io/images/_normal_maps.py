"""Normal maps in image files of any format."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nexttan._base._checks import Floats, finite
from nexttan._base._errors import FileError, InputError
from nexttan._maps._conventions import Green
from nexttan._maps._texels import Channels, check_channels, decode, encode, normal_image
from nexttan.io._files import PathLike, blaming, read_bytes, suffix_of, write_bytes
from nexttan.io._limits import DEFAULT_LIMITS, ReadLimits
from nexttan.io.images._blocks import bc5_levels
from nexttan.io.images._formats import format_named, parse_file, written_format
from nexttan.io.images._image import Bands, EncodedImage, ImageFile, Texels, bands
from nexttan.io.images._map_layout import (
    find_channels,
    holds_normals,
    is_height_map,
    refuse_grey,
    refuse_signed,
    seems_signed,
)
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

    def normals(self, green: Green, rows: slice = slice(None)) -> Floats:
        return decode(self.texels[rows], green=green, channels=self.channels, signed=self.signed)

    def in_bands(self, green: Green) -> Bands:
        return Bands(self.texels.shape[0], self.texels.shape[1], partial(self.normals, green))

    def require_normals(self, name: PathLike) -> None:
        if not holds_normals(self.texels, self.channels, self.signed):
            raise OtherImageError(f"{name}: does not look like a normal map")

    @property
    def alpha(self) -> Texels | None:
        """A fourth channel that is no part of the normal."""
        spare = self.texels.shape[2] == 4 and self.channels != "dxt5nm"
        return self.texels[..., 3] if spare else None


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
) -> None:
    """Write ``(height, width, 3)`` normals with y up, in the format that the suffix names.

    Parameters
    ----------
    path
        .png, .tga, .jpg, .tif, .exr, or .dds for BC5.
    bits : {8, 16, 32}, optional
        For each channel. The default is 8, but 32 for EXR. 32 bits, and EXR's 16, are floats.
    channels : {2, 3, "dxt5nm"}, optional
        The default is 3, but DDS always has 2. In an image, 2 is RGB with a black blue channel.
    signed : bool
        Store -1 to 1, in floats or BC5.
    green, dither, max_tilt
        As in `encode`.
    mips : bool
        Whether a DDS file gets its mip chain, filtered as vectors.
    """
    storage = Storage(bits, channels, green, signed, dither, max_tilt, mips)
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
    if channels is not None:
        check_channels(channels)
    texels, own_channels, is_signed = parse_file(ImageFile(data, name, limits))
    with blaming(name):
        is_open = is_signed is None and signed is None and texels.dtype.kind == "f"
        if is_signed is None:
            is_signed = bool(signed) if texels.dtype.kind == "f" else texels.dtype.kind == "i"
        if own_channels is None and (channels != "dxt5nm" or texels.shape[2] == 1):
            if judge and is_height_map(texels):
                raise OtherImageError(f"{name}: is grey, so it is no normal map")
            refuse_grey(texels)
        is_signed = seems_signed(texels) if is_open else is_signed
        layout = channels or own_channels or find_channels(texels, is_signed)
        if layout != 2 and texels.shape[2] < (3 if layout == 3 else 4):
            raise InputError(f"has {texels.shape[2]} channels, too few for channels={layout!r}")
        stored = StoredMap(texels, layout, is_signed)
        if judge:
            judge(stored)
        if is_open and not guess_range:
            refuse_signed(texels)
    return stored


class Storage(NamedTuple):
    """How to store a map: the options of `write_normal_map`."""

    bits: int | None = None
    channels: Channels | None = None
    green: Green = "up"
    signed: bool = False
    dither: bool = False
    max_tilt: float | None = None
    mips: bool = True

    def file_bytes(
        self,
        normals: ArrayLike | Bands,
        name: PathLike,
        alpha: Texels | None = None,
        original: ImageFile | None = None,
    ) -> bytes:
        """The file for `name`'s suffix. `alpha` goes along if there is a channel to spare."""
        if not isinstance(normals, Bands):
            whole = normal_image("normals", normals)
            normals = Bands(whole.shape[0], whole.shape[1], whole.__getitem__)
        suffix_of(name)  # a bad path is no file to blame
        with blaming(name):
            format, type = written_format(name), self.type(name)
            if format.blocks:
                mips = self.mips and format.mips
                levels = bc5_levels(normals, self._upward, signed=self.signed, mips=mips)
            else:
                levels = [self._texels(normals, type, alpha if self.keeps_alpha(name) else None)]
            size = normals.width, normals.height
            return format.write(EncodedImage(levels, size, self.signed, original), name)

    def type(self, name: PathLike) -> str:
        """A dtype's name or a block format's, if the file can be stored in this way."""
        format, suffix = written_format(name), suffix_of(name)
        bits = self.bits or next(iter(format.types))
        fits = self.bits in (None, *format.types)
        if format.blocks and not (
            fits and self.layout(name) in format.channels and not self.dither
        ):
            raise InputError(f"{suffix} is written as BC5: 2 channels of 8 bits, without dither")
        if not fits:
            choices = " or ".join(map(str, sorted(format.types)))
            raise InputError(f"bits is {self.bits!r}, but {suffix} is written with {choices}")
        type = format.types[bits]
        if self.signed and bits not in format.signed:
            raise InputError(f"{type} cannot be signed; write .exr, 32-bit .tif or .dds")
        return type + "-signed" * (format.blocks and self.signed)

    def layout(self, name: PathLike) -> Channels:
        return written_format(name).channels[0] if self.channels is None else self.channels

    def keeps_alpha(self, name: PathLike) -> bool:
        return written_format(name).alpha and self.channels != "dxt5nm"

    def keeps_z(self, name: PathLike) -> bool:
        """Whether normals can point below the surface. A file that is no image is no obstacle."""
        format = format_named(name)
        return self.channels in (None, 3) and (format is None or 3 in format.channels)

    def _encoded(self, dtype: str, channels: Channels, signed: bool, normals: Floats) -> Texels:
        return encode(
            normals,
            dtype=dtype,
            channels=channels,
            green=self.green,
            signed=signed,
            dither=self.dither,
            max_tilt=self.max_tilt,
        )

    def _texels(self, image: Bands, dtype: str, alpha: Texels | None) -> Texels:
        """Two channels get a black blue, or image editors would show them as grey and alpha."""
        channels = 3 if self.channels is None else self.channels
        count = 3 if alpha is None and channels != "dxt5nm" else 4
        texels = np.zeros((image.height, image.width, count), dtype)
        for rows, band in image.encoded(partial(self._encoded, dtype, channels, self.signed)):
            texels[rows, :, : band.shape[2]] = band
            if alpha is not None:
                texels[rows, :, 3] = rescaled(alpha[rows], dtype)
        return texels

    def _upward(self, normals: Floats) -> Floats:
        """The vectors to compress: finite, and with no z below 0."""
        vectors = self._encoded("float32", 3, True, normals)
        if not vectors[..., 2].min() >= 0:
            finite("normals", normals)
            self._encoded("float32", 2, True, normals)  # names the texel and the remedy
            np.maximum(vectors[..., 2], 0, out=vectors[..., 2])  # else it was only rounding
        return vectors
