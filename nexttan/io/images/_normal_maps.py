"""Normal maps in image files and DDS."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nexttan._base._checks import Floats
from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_BYTES
from nexttan._base._progress import steps
from nexttan._maps._conventions import Green, is_green_down
from nexttan._maps._texels import Channels, check_channels, decode, encode, normal_image
from nexttan.io._files import (
    PathLike,
    blaming,
    read_bytes,
    suffix_of,
    write_bytes,
)
from nexttan.io._limits import DEFAULT_LIMITS, ReadLimits
from nexttan.io.images import dds
from nexttan.io.images._map_layout import find_channels, refuse_grey, refuse_signed, seems_signed
from nexttan.io.images.oiio import (
    WITHOUT_ALPHA,
    WRITTEN_TYPES,
    Texels,
    image_bytes,
    parse_image,
    rescaled,
    written_types,
)
from nexttan.texture import normal_mips

MAP_SUFFIXES = (*WRITTEN_TYPES, ".dds")

_NORMAL_BYTES = 12
_BAND_TEXELS = 1 << 20
_DDS_CHANNELS: dict[str, Channels] = {"xy": 2, "xyz": 3, "dxt5nm": "dxt5nm"}


class StoredMap(NamedTuple):
    """A file's texels, and what `decode` needs to know about them."""

    texels: Texels
    channels: Channels
    signed: bool
    evaluated: bool = False
    """True if these are not the file's texels, but what an unusual unpacking makes of them."""

    def normals(self, green: Green, rows: slice = slice(None)) -> Floats:
        return decode(self.texels[rows], green=green, channels=self.channels, signed=self.signed)

    @property
    def alpha(self) -> Texels | None:
        """A fourth channel that is no part of the normal."""
        spare = self.texels.shape[2] == 4 and self.channels != "dxt5nm"
        return self.texels[..., 3] if spare else None


def bands(height: int, width: int) -> Iterator[slice]:
    """Rows few enough that a temporary of their size does not count, in whole blocks of four."""
    return steps(height, 4 * max(_BAND_TEXELS // (4 * width), 1), None)


def read_normal_map(
    path: PathLike,
    *,
    green: Green = "up",
    channels: Channels | None = None,
    signed: bool | None = None,
    max_bytes: int = MAX_BYTES,
) -> Floats:
    """Unit normals with y up, float32 ``(height, width, 3)``, from an image or a DDS file.

    The stored values are used, whatever the file says about colour, and alpha is left out.

    Parameters
    ----------
    green : {"up", "down"}
        The file's convention, which no format records.
    channels : {2, 3, "dxt5nm"}, optional
        As in `decode`. The default is found from the file: 2 for BC5 or an empty blue channel.
    signed : bool, optional
        Whether an image of floats runs from -1 to 1. Without it they are taken to run from 0 to 1,
        and refused if they plainly do not. Other files say so themselves.
    max_bytes : int
        The most that the file may hold or decode to.

    >>> nt.write_normal_map("tilted.png", np.tile([0, 0.6, 0.8], (2, 4, 1)), bits=16, green="down")
    >>> normals = nt.read_normal_map("tilted.png", green="down")
    >>> normals.shape, normals[0, 0].astype(float).round(3).tolist()
    ((2, 4, 3), [0.0, 0.6, 0.8])
    """
    limits = ReadLimits(max_bytes)
    is_green_down(green)
    return read_stored_map(path, channels=channels, signed=signed, limits=limits).normals(green)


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
    limits: ReadLimits = DEFAULT_LIMITS,
) -> StoredMap:
    """`read_stored_map` for a file's bytes. Errors start with `name`."""
    if channels is not None:
        check_channels(channels)
    with blaming(name):
        if data.startswith(dds.MAGIC):
            floats, signed, layout = dds.read_dds(data, limits=limits)
            limits.check_size(floats[..., 0].size * _NORMAL_BYTES)
            stored = StoredMap(floats, channels or _DDS_CHANNELS[layout], signed)
        else:
            texels = parse_image(data, name, limits=limits, decoded_texel_bytes=_NORMAL_BYTES)
            if guess_range:
                signed = seems_signed(texels)
            stored = _interpreted(texels, channels, signed)
        if stored.channels != 2 and stored.texels.shape[2] < (3 if stored.channels == 3 else 4):
            raise InputError(
                f"has {stored.texels.shape[2]} channels, too few for channels={stored.channels!r}"
            )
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

    def file_bytes(self, normals: ArrayLike, name: PathLike, alpha: Texels | None = None) -> bytes:
        """The file for `name`'s suffix. `alpha` goes along if there is a channel to spare."""
        image, suffix = normal_image("normals", normals), suffix_of(name)
        with blaming(name):
            if suffix == ".dds":
                return self._dds_bytes(image)
            dtype, channels = self.dtype(suffix), 3 if self.channels is None else self.channels
            texels = self._encoded(image, dtype, channels, self.signed)
            if channels == 2:  # image editors would show two channels as grey and alpha
                texels = np.dstack([texels, np.zeros(image.shape[:2], dtype)])
            if alpha is not None and self.keeps_alpha(suffix):
                texels = np.dstack([texels, rescaled(alpha, dtype)])
            return image_bytes(texels, name)

    def dtype(self, suffix: str) -> str:
        """The type of an image's channels."""
        types = written_types(suffix)
        if self.bits not in (None, *types):
            choices = " or ".join(map(str, sorted(types)))
            raise InputError(f"bits is {self.bits!r}, but {suffix} is written with {choices}")
        dtype = types[self.bits or next(iter(types))]
        if self.signed and not dtype.startswith("float"):
            raise InputError(f"{dtype} cannot be signed; write .exr, 32-bit .tif or .dds")
        return dtype

    def keeps_alpha(self, suffix: str) -> bool:
        return suffix not in (*WITHOUT_ALPHA, ".dds") and self.channels != "dxt5nm"

    def _encoded(self, image: Floats, dtype: str, channels: Channels, signed: bool) -> Texels:
        return encode(
            image,
            dtype=dtype,
            channels=channels,
            green=self.green,
            signed=signed,
            dither=self.dither,
            max_tilt=self.max_tilt,
        )

    def _dds_bytes(self, image: Floats) -> bytes:
        if self.channels not in (None, 2) or self.bits not in (None, 8) or self.dither:
            raise InputError(".dds is written as BC5: 2 channels of 8 bits, without dither")
        top = self._encoded(image, "float32", 3, signed=True)
        if top[..., 2].min() < 0:
            self._encoded(image, "float32", 2, signed=True)  # names the texel and the remedy
            np.maximum(top[..., 2], 0, out=top[..., 2])  # else it was only rounding
        return dds.dds_bytes(normal_mips(top) if self.mips else [top], signed=self.signed)


def _interpreted(texels: Texels, channels: Channels | None, signed: bool | None) -> StoredMap:
    if channels != "dxt5nm" or texels.shape[2] == 1:
        refuse_grey(texels)
    if texels.dtype.kind != "f":
        signed = texels.dtype.kind == "i"
    elif signed is None:
        refuse_signed(texels)
    return StoredMap(texels, channels or find_channels(texels, bool(signed)), bool(signed))
