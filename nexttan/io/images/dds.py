"""DDS files. The formats that are usual for normal maps are read here, and the rest by OpenImageIO.

A file is "DDS ", a 124-byte header, 20 more bytes if the header's code is "DX10", and then the
blocks of each mip level, largest first.
"""

import struct
from typing import NamedTuple

from nexttan._base._errors import InputError
from nexttan._maps._channel_layout import Channels
from nexttan.io._files import PathLike
from nexttan.io.images import _gpu_texels as gpu
from nexttan.io.images import oiio
from nexttan.io.images._find_layout import holds_xy_as_grey
from nexttan.io.images._image import EncodedImage, ImageFile, ParsedImage

MAGIC = b"DDS "
COMPRESSIONS = ("none", "bc1", "bc3", "bc5", "bc7")


class _Header(NamedTuple):
    magic: bytes
    size: int
    flags: int
    height: int
    width: int
    top_level_bytes: int
    depth: int
    levels: int
    format_size: int
    format_flags: int
    code: bytes
    texel_bits: int
    caps: int
    caps2: int


class _Extension(NamedTuple):
    dxgi_format: int
    dimension: int
    flags: int
    layers: int


_HEADER = struct.Struct("<4s7I44x2I4sI16x2I12x")
_EXTENSION = struct.Struct("<4I4x")

# Bits of the header's flags, format_flags, caps and caps2, and the extension's values.
_HAS_BASICS, _HAS_LEVELS, _HAS_LINEAR_SIZE, _HAS_PITCH = 0x1007, 0x20000, 0x80000, 0x8
_HAS_CODE, _IS_SIGNED = 0x4, 0x80000
_TEXTURE, _MIPMAPPED = 0x1000, 0x400008
_CUBE_OR_VOLUME = 0x200200
_TEXTURE_2D, _CUBE = 3, 0x4

# A format's codes and DXGI numbers, the one that is written first. OpenImageIO misses the signed
# ones, and rounds BC3 and BC5 to 8 bits.
_Code = bytes | int
_OWN: dict[str, tuple[_Code, ...]] = {
    "bc3": (b"DXT5", 76, 77, 78),
    "bc5": (83, 82, b"ATI2", b"BC5U"),
    "bc5-signed": (84, b"BC5S"),
    "rg-uint8": (49,),
    "rg-int8": (51,),
    "rg-uint16": (35,),
    "rg-int16": (37,),
    "rgba-uint8": (28, 27, 29),
    "rgba-int8": (31,),
    "rgba-uint16": (11, b"$\0\0\0"),
    "rgba-float16": (10, b"q\0\0\0"),
    "rgba-float32": (2, b"t\0\0\0"),
}
_CODES = _OWN | {"bc1": (b"DXT1", 70, 71, 72), "bc7": (98, 97, 99)}
_FORMATS = {code: format for format, codes in _CODES.items() for code in codes}
_SIGNED_BY_BITS: dict[int, _Code] = {16: 51, 32: 31}  # V8U8 and Q8W8V8U8
_SRGB = (29, 72, 75, 78, 91, 93, 99)


def read(file: ImageFile) -> ParsedImage:
    """The largest level. Every declared size is checked before any is allocated."""
    header = _read_header(file.data)
    code, start = _read_code(file.data, header)
    width, height, levels = header.width, header.height, _level_count(header)
    format = _FORMATS.get(code)
    if format:
        size = sum(gpu.level_bytes(format, width, height, level) for level in range(levels))
        gpu.require_bytes(file.data, start + size, f"{width} x {height} in {levels} level(s)")
    gpu.check_room(file, width, height, format)
    if format in _OWN:
        texels = gpu.decoded(format, file.data[start:], width, height)
    else:
        texels = oiio.read(file).texels
    channels: Channels | None = 2 if texels.shape[2] == 2 and format else None
    if format == "bc3" and holds_xy_as_grey(texels):  # DXT5nm with y copied to red and blue
        channels = "y,y,y,x"
    compression = gpu.compression_of(format) if format else _compression_name(code)
    signed = gpu.is_signed(format) if format else None
    return ParsedImage(texels, channels, signed, code in _SRGB, compression, levels > 1)


def write(image: EncodedImage, _: PathLike) -> bytes:
    levels, (width, height), code = image.levels, image.size, _CODES[image.format][0]
    is_plain = gpu.compression_of(image.format) == "none"
    header = _Header(
        magic=MAGIC,
        size=_HEADER.size - len(MAGIC),
        flags=_HAS_BASICS | _HAS_LEVELS | (_HAS_PITCH if is_plain else _HAS_LINEAR_SIZE),
        height=height,
        width=width,
        top_level_bytes=levels[0].nbytes // (height if is_plain else 1),
        depth=1,
        levels=len(levels),
        format_size=32,
        format_flags=_HAS_CODE,
        code=code if isinstance(code, bytes) else b"DX10",
        texel_bits=0,
        caps=_TEXTURE | (_MIPMAPPED if len(levels) > 1 else 0),
        caps2=0,
    )
    extension = b"" if isinstance(code, bytes) else _EXTENSION.pack(code, _TEXTURE_2D, 0, 1)
    return b"".join([_HEADER.pack(*header), extension, *(level.data for level in levels)])


def _read_header(data: bytes) -> _Header:
    if not data.startswith(MAGIC):
        raise InputError("is not a DDS file: it does not start with 'DDS '")
    gpu.require_bytes(data, _HEADER.size, "a DDS header")
    header = _Header(*_HEADER.unpack_from(data))
    if header.size != _HEADER.size - len(MAGIC):
        raise InputError(f"says that its header has {header.size:,} bytes, but DDS's has 124")
    gpu.check_sides(header.width, header.height, _level_count(header))
    if header.caps2 & _CUBE_OR_VOLUME:
        raise InputError("is a cube map or a volume, but must be one 2-D image")
    return header


def _read_code(data: bytes, header: _Header) -> tuple[_Code, int]:
    """What names the format, which is nothing if masks describe it, and where the texels start."""
    if not header.format_flags & _HAS_CODE:
        is_signed = header.format_flags & _IS_SIGNED
        return _SIGNED_BY_BITS.get(header.texel_bits, b"") if is_signed else b"", _HEADER.size
    if header.code != b"DX10":
        return header.code, _HEADER.size
    start = _HEADER.size + _EXTENSION.size
    gpu.require_bytes(data, start, "a DX10 header")
    extension = _Extension(*_EXTENSION.unpack_from(data, _HEADER.size))
    # Some writers leave `layers` at 0 for a single image.
    if extension.dimension != _TEXTURE_2D or extension.flags & _CUBE or extension.layers > 1:
        raise InputError("is an array, a cube map or a volume, but must be one 2-D image")
    return extension.dxgi_format, start


def _level_count(header: _Header) -> int:
    return max(header.levels, 1) if header.flags & _HAS_LEVELS else 1


def _compression_name(code: _Code) -> str:
    """Of a format that is not written. The DXGI numbers are those of BC2, BC4 and BC6H."""
    if isinstance(code, bytes):
        return code.decode().lower() if code.isalnum() else "none"
    return f"dxgi-{code}" if code in (73, 74, 75, 79, 80, 81, 94, 95, 96) else "none"
