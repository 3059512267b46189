"""The table of image formats. A row says what its format can hold."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from nexttan._base._errors import InputError
from nexttan.io._files import PathLike, blaming, suffix_of
from nexttan.io._limits import DEFAULT_LIMITS, ReadLimits
from nexttan.io.images import dds, ktx2, oiio, png, webp
from nexttan.io.images._image import EncodedImage, Extras, ImageFile, ParsedImage, Texels


class ImageFormat(NamedTuple):
    """A row of the table."""

    suffixes: tuple[str, ...]
    magic: tuple[bytes, ...]
    """The ways in which its files can start."""
    types: Mapping[int, str] = {}
    """What is written, by bits a channel, the default first. With none, it is not written."""
    signed: tuple[int, ...] = ()
    """The bits with which it can run from -1 to 1."""
    alpha: bool = True
    lossy: bool = False
    written_exactly: bool = False
    """Whether, although it can be lossy, it is written without loss."""
    compressions: tuple[str, ...] = ()
    """What is written, in a container whose levels a GPU samples as they are."""
    read: Callable[[ImageFile], ParsedImage] = oiio.read
    write: Callable[[EncodedImage, PathLike], bytes] = oiio.write
    extras: Callable[[ImageFile], Extras] = lambda _: Extras()

    @property
    def blocks(self) -> bool:
        """Whether it is such a container."""
        return bool(self.compressions)


_BYTES = {8: "uint8"}
_INTEGERS = {8: "uint8", 16: "uint16"}

IMAGE_FORMATS = (
    ImageFormat((".png",), (png.MAGIC,), _INTEGERS, write=png.write, extras=png.extras),
    ImageFormat((".tga",), (), _BYTES),
    ImageFormat((".jpg", ".jpeg"), (b"\xff\xd8\xff",), _BYTES, alpha=False, lossy=True),
    ImageFormat(
        (".tif", ".tiff"),
        (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"),
        _INTEGERS | {32: "float32"},
        signed=(32,),
        extras=oiio.extras,
    ),
    ImageFormat(
        (".exr",), (b"v/1\x01",), {32: "float32", 16: "float16"}, (32, 16), extras=oiio.extras
    ),
    ImageFormat(
        (".dds",),
        (dds.MAGIC,),
        _INTEGERS,
        lossy=True,
        compressions=dds.COMPRESSIONS,
        read=dds.read,
        write=dds.write,
    ),
    ImageFormat(
        (".ktx2",),
        (b"\xabKTX ",),
        _INTEGERS,
        lossy=True,
        compressions=ktx2.COMPRESSIONS,
        read=ktx2.read,
        write=ktx2.write,
        extras=ktx2.extras,
    ),
    ImageFormat((".bmp",), (b"BM",)),
    ImageFormat((".webp",), (b"RIFF",), _BYTES, lossy=True, written_exactly=True, write=webp.write),
)
_UNLISTED = ImageFormat((), ())  # OpenImageIO reads many more
_BY_SUFFIX = {suffix: format for format in IMAGE_FORMATS for suffix in format.suffixes}

IMAGE_SUFFIXES = tuple(_BY_SUFFIX)
WRITTEN_SUFFIXES = tuple(suffix for suffix, format in _BY_SUFFIX.items() if format.types)


def format_named(path: PathLike) -> ImageFormat | None:
    return _BY_SUFFIX.get(suffix_of(path))


def format_of(data: bytes) -> ImageFormat:
    """By how a file starts, whatever its name."""
    return next((format for format in IMAGE_FORMATS if data.startswith(format.magic)), _UNLISTED)


def written_format(path: PathLike) -> ImageFormat:
    """The row for a file to write."""
    if (suffix := suffix_of(path)) not in WRITTEN_SUFFIXES:
        raise InputError(
            f"the suffix {suffix!r} names no format that is written; "
            f"use {', '.join(WRITTEN_SUFFIXES)}"
        )
    return _BY_SUFFIX[suffix]


def parse_file(file: ImageFile) -> ParsedImage:
    with blaming(file.name):
        return format_of(file.data).read(file)


def parse_texels(data: bytes, name: PathLike, *, limits: ReadLimits = DEFAULT_LIMITS) -> Texels:
    """The first image of any format, as (height, width, 1 to 4 channels)."""
    return parse_file(ImageFile(data, name, limits)).texels
