"""DDS files of normal maps: reads BC5 and DXT5nm, and writes BC5.

A file is "DDS ", a 124-byte header, 20 more bytes if the header's code is "DX10", and then the
blocks of each mip level, largest first.
"""

import struct
from typing import Literal, NamedTuple

import numpy as np

from nexttan._base._checks import Floats
from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_IMAGE_SIDE
from nexttan.codec._bc5 import BLOCK_BYTES, CHANNELS, block_grid, decode_blocks
from nexttan.io._files import PathLike
from nexttan.io._limits import ReadLimits
from nexttan.io.images._find_layout import find_layout
from nexttan.io.images._image import NORMAL_BYTES, EncodedImage, ImageFile, ParsedImage
from nexttan.io.images._map_layout import is_grey

MAGIC = b"DDS "

Layout = Literal["xy", "xyz", "dxt5nm"]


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
    caps: int
    caps2: int


class _Extension(NamedTuple):
    dxgi_format: int
    dimension: int
    flags: int
    layers: int


_HEADER = struct.Struct("<4s7I44x2I4s20x2I12x")
_EXTENSION = struct.Struct("<4I4x")

# Bits of the header's flags, format_flags, caps and caps2, and the extension's values.
_HAS_BASICS, _HAS_LEVELS, _HAS_LINEAR_SIZE = 0x1007, 0x20000, 0x80000
_HAS_CODE = 0x4
_TEXTURE, _MIPMAPPED = 0x1000, 0x400008
_CUBE_OR_VOLUME = 0x200200
_TEXTURE_2D, _CUBE = 3, 0x4
_BC5_UNORM, _BC5_SNORM = 83, 84

_FORMATS: dict[bytes | int, str] = {
    **dict.fromkeys((b"ATI2", b"BC5U", 82, _BC5_UNORM), "bc5"),
    **dict.fromkeys((b"BC5S", _BC5_SNORM), "bc5-signed"),
    **dict.fromkeys((b"DXT5", 76, 77, 78), "bc3"),
}


def read_dds(data: bytes, *, limits: ReadLimits) -> tuple[Floats, bool, Layout]:
    """The largest level's texels, whether they are signed, and which channels hold the normal.

    BC5 gives two channels and DXT5 four. Every declared size is checked before any is allocated.
    """
    header = _read_header(data)
    format, start = _read_format(data, header)
    width, height = header.width, header.height
    sizes = [_level_bytes(width, height, level) for level in range(_level_count(header))]
    _require(data, start + sum(sizes), f"{width} x {height} texels in {len(sizes)} level(s)")
    limits.check_size(4 * width * height * CHANNELS[format])

    texels = decode_blocks(np.frombuffer(data, np.uint8, sizes[0], start), format, width, height)
    return texels, format == "bc5-signed", "xyz" if format == "bc3" else "xy"


def read(file: ImageFile) -> ParsedImage:
    texels, signed, layout = read_dds(file.data, limits=file.limits)
    file.limits.check_size(texels[..., 0].size * NORMAL_BYTES)
    if layout == "xy":
        return ParsedImage(texels, 2, signed)
    # DXT5nm often copies y into red and blue, and then only looks like a height map.
    is_packed = is_grey(texels) and find_layout(texels, False).channels == "y,y,y,x"
    return ParsedImage(texels, "y,y,y,x" if is_packed else None, signed)


def write(image: EncodedImage, _: PathLike) -> bytes:
    """A file of BC5 blocks."""
    levels, (width, height) = image.levels, image.size
    header = _Header(
        magic=MAGIC,
        size=_HEADER.size - len(MAGIC),
        flags=_HAS_BASICS | _HAS_LEVELS | _HAS_LINEAR_SIZE,
        height=height,
        width=width,
        top_level_bytes=levels[0].size,
        depth=1,
        levels=len(levels),
        format_size=32,
        format_flags=_HAS_CODE,
        code=b"DX10",
        caps=_TEXTURE | (_MIPMAPPED if len(levels) > 1 else 0),
        caps2=0,
    )
    extension = _Extension(
        _BC5_SNORM if image.signed else _BC5_UNORM, _TEXTURE_2D, flags=0, layers=1
    )
    return b"".join([_HEADER.pack(*header), _EXTENSION.pack(*extension), *(b.data for b in levels)])


def _require(data: bytes, size: int, what: str) -> None:
    if len(data) < size:
        raise InputError(f"is truncated: it has {len(data):,} bytes, but needs {size:,} for {what}")


def _read_header(data: bytes) -> _Header:
    if not data.startswith(MAGIC):
        raise InputError("is not a DDS file: it does not start with 'DDS '")
    _require(data, _HEADER.size, "a DDS header")
    header = _Header(*_HEADER.unpack_from(data))
    if header.size != _HEADER.size - len(MAGIC):
        raise InputError(f"says that its header has {header.size:,} bytes, but DDS's has 124")
    if not all(1 <= side <= MAX_IMAGE_SIDE for side in (header.width, header.height)):
        raise InputError(
            f"is {header.width} x {header.height} texels, "
            f"but a side must be from 1 to {MAX_IMAGE_SIDE:,}"
        )
    if header.caps2 & _CUBE_OR_VOLUME:
        raise InputError("is a cube map or a volume, but must be one 2-D image")
    return header


def _read_format(data: bytes, header: _Header) -> tuple[str, int]:
    """The block format, and where the blocks start."""
    code: bytes | int = header.code
    start, found = _HEADER.size, f"format {header.code.decode('latin-1')!a}"
    if not header.format_flags & _HAS_CODE:
        code, found = b"", "uncompressed texels"
    elif code == b"DX10":
        start += _EXTENSION.size
        _require(data, start, "a DX10 header")
        extension = _Extension(*_EXTENSION.unpack_from(data, _HEADER.size))
        # Some writers leave `layers` at 0 for a single image.
        if extension.dimension != _TEXTURE_2D or extension.flags & _CUBE or extension.layers > 1:
            raise InputError("is an array, a cube map or a volume, but must be one 2-D image")
        code, found = extension.dxgi_format, f"DXGI format {extension.dxgi_format}"
    if code not in _FORMATS:
        raise InputError(f"holds {found}, but only BC5 and DXT5 are read; save it as BC5 or PNG")
    return _FORMATS[code], start


def _level_count(header: _Header) -> int:
    levels = max(header.levels, 1) if header.flags & _HAS_LEVELS else 1
    if levels > (most := _full_chain(header.width, header.height)):
        raise InputError(
            f"declares {levels:,} mip levels, but {header.width} x {header.height} has only {most}"
        )
    return levels


def _full_chain(width: int, height: int) -> int:
    return max(width, height).bit_length()


def _level_size(width: int, height: int, level: int) -> tuple[int, int]:
    return max(width >> level, 1), max(height >> level, 1)


def _level_bytes(width: int, height: int, level: int) -> int:
    down, across = block_grid(*_level_size(width, height, level))
    return down * across * BLOCK_BYTES
