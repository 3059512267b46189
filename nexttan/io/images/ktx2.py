"""KTX2 files, after Khronos's KTX 2.0 and Data Format specifications.

A file is a header, an index of its mip levels, a descriptor of its texels, some keys with values,
and then the levels, smallest first. Each level may be supercompressed by itself.
"""

import io
import math
import struct
import zlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nexttan._base._errors import InputError, import_extra
from nexttan._maps._channel_layout import Channels
from nexttan.codec._block_formats import ASTC_NAMES, ASTC_NORMALS
from nexttan.io._files import PathLike, blaming
from nexttan.io.images import _gpu_texels as gpu
from nexttan.io.images._basis import basis_texels
from nexttan.io.images._find_layout import holds_xy_as_grey
from nexttan.io.images._image import EncodedImage, Extras, ImageFile, ParsedImage, Texels
from nexttan.io.images.oiio import full_scale

MAGIC = b"\xabKTX 20\xbb\r\n\x1a\n"
COMPRESSIONS = ("none", "bc5", "bc7", *ASTC_NAMES)


class _KtxHeader(NamedTuple):
    magic: bytes
    vk_format: int
    type_size: int
    width: int
    height: int
    depth: int
    layers: int
    faces: int
    levels: int
    scheme: int
    descriptor_start: int
    descriptor_size: int
    keys_start: int
    keys_size: int
    global_start: int
    global_size: int


class _Contents(NamedTuple):
    """All but the texels."""

    header: _KtxHeader
    format: str
    """One of `GPU_FORMATS` or of `_BASIS`."""
    srgb: bool
    keys: dict[bytes, bytes]
    top_level: memoryview


_HEADER = struct.Struct("<12s13I2Q")
_LEVEL = struct.Struct("<3Q")  # start, size, and size before supercompression
_DESCRIPTOR = struct.Struct("<2I2H4B4B8B")
_SAMPLE = struct.Struct("<H2B4x2I")

_PLAIN, _BASIS_LZ, _ZSTD, _ZLIB = range(4)
_LINEAR, _SRGB = 1, 2
# Colour models of the descriptor.
_BASIS = {163: "etc1s", 166: "uastc"}
_MODELS = {"none": 1, "bc5": 132, "bc7": 134} | dict.fromkeys(ASTC_NAMES, 162)

# By VkFormat, the one that is written first. The others are its sRGB twins and the like.
_BYTES = {"r": 9, "rg": 16, "rgb": 23, "bgr": 30, "rgba": 37, "bgra": 44}
_WIDER = (("uint16", 70, 7), ("int16", 71, 7), ("float16", 76, 7), ("float32", 100, 3))
_NUMBERS: dict[str, tuple[int, ...]] = {
    **{f"{order}-uint8": (first, first + 6) for order, first in _BYTES.items()},
    **{f"{order}-int8": (first + 1,) for order, first in _BYTES.items()},
    **{
        f"{order}-{type}": (first + step * at,)
        for at, order in enumerate(("r", "rg", "rgb", "rgba"))
        for type, first, step in _WIDER
    },
    "bc1": (131, 132, 133, 134),
    "bc3": (137, 138),
    "bc5": (141,),
    "bc5-signed": (142,),
    "bc7": (145, 146),
    "etc2": (147, 148),
    "etc2-alpha": (151, 152),
    "eac-rg11": (155,),
    **{name: (157 + 2 * at, 158 + 2 * at) for at, name in enumerate(ASTC_NAMES)},
}
_FORMATS = {number: name for name, numbers in _NUMBERS.items() for number in numbers}

# The keys that are obeyed, with the values that change nothing.
_SWIZZLE, _ORIENTATION = b"KTXswizzle", b"KTXorientation"
_NEUTRAL = {_SWIZZLE: b"rgba", _ORIENTATION: b"rd"}
_XY_FROM_RED_AND_ALPHA = b"ra01"


def read(file: ImageFile) -> ParsedImage:
    """The largest level, top row first, as a shader that obeys the swizzle would get it."""
    header, format, srgb, keys, stored = _contents(file.data)
    gpu.check_room(file, header.width, header.height, format)
    if format in _BASIS.values():
        texels, compression, signed = basis_texels(file.data), format, None
    else:
        size = gpu.level_bytes(format, header.width, header.height, 0)
        level = _inflated(stored, header.scheme, size)
        texels = gpu.decoded(format, level, header.width, header.height)
        compression, signed = gpu.compression_of(format), gpu.is_signed(format)
    is_down, is_right = b"d" in keys[_ORIENTATION], b"r" in keys[_ORIENTATION]
    texels = texels[:: 1 if is_down else -1, :: 1 if is_right else -1]
    texels = np.ascontiguousarray(_swizzled(texels, keys[_SWIZZLE].decode()))
    channels: Channels | None = 2 if texels.shape[2] == 2 else None
    if holds_xy_as_grey(texels):  # the normal mode of Khronos's tools, which set no swizzle
        channels = ASTC_NORMALS
    return ParsedImage(texels, channels, signed, srgb, compression, header.levels != 1)


def extras(file: ImageFile) -> Extras:
    with blaming(file.name):
        _, format, _, keys, _ = _contents(file.data)
    if format in ASTC_NAMES and keys[_SWIZZLE] == _XY_FROM_RED_AND_ALPHA:
        del keys[_SWIZZLE]  # as it is written
    applied = [key.decode() for key in _NEUTRAL if keys.get(key, _NEUTRAL[key]) != _NEUTRAL[key]]
    others = any(not key.lower().startswith(b"ktx") for key in keys)
    words = [f"its {key} key, which was applied" for key in applied]
    return Extras(fixed=(*words, *["its own keys"] * others))


def write(image: EncodedImage, _: PathLike) -> bytes:
    """With no supercompression, and tagged as linear."""
    format, levels = gpu.GPU_FORMATS[image.format], image.levels
    descriptor = _descriptor(image.format)
    pairs = [(_SWIZZLE, _XY_FROM_RED_AND_ALPHA)] * image.is_swizzled + [(b"KTXwriter", b"nexttan")]
    keys = b"".join(_key_bytes(*pair) for pair in pairs)
    descriptor_start = _HEADER.size + _LEVEL.size * len(levels)
    keys_start = descriptor_start + len(descriptor)

    end, index, body = keys_start + len(keys), [], []
    for level in reversed(levels):
        padding = -end % math.lcm(format.block_bytes, 4)
        index.append(_LEVEL.pack(end + padding, level.nbytes, level.nbytes))
        body += [bytes(padding), level.tobytes()]
        end += padding + level.nbytes
    type_size = format.block_bytes // format.channels if format.sides == (1, 1) else 1
    header = _KtxHeader(
        MAGIC, _NUMBERS[image.format][0], type_size, *image.size,
        depth=0, layers=0, faces=1, levels=len(levels), scheme=_PLAIN,
        descriptor_start=descriptor_start, descriptor_size=len(descriptor),
        keys_start=keys_start, keys_size=len(keys), global_start=0, global_size=0,
    )  # fmt: skip
    return b"".join([_HEADER.pack(*header), *reversed(index), descriptor, keys, *body])


def _contents(data: bytes) -> _Contents:
    """Every range that the file declares is checked to lie inside it."""
    header = _read_header(data)
    count = max(header.levels, 1)
    gpu.require_bytes(data, _HEADER.size + count * _LEVEL.size, "its index of levels")
    descriptor = _part(data, header.descriptor_start, header.descriptor_size, "its descriptor")
    if len(descriptor) < _DESCRIPTOR.size:
        raise InputError("is damaged: it has no descriptor of its texels")
    model, _, transfer = _DESCRIPTOR.unpack_from(descriptor)[4:7]
    format = _FORMATS.get(header.vk_format) if header.vk_format else _BASIS.get(model)
    if format is None:
        found = f"VkFormat {header.vk_format}" if header.vk_format else f"colour model {model}"
        raise InputError(f"holds {found}, which is not read; use the image that it was made from")
    if header.scheme not in ((_BASIS_LZ,) if format == "etc1s" else (_PLAIN, _ZSTD, _ZLIB)):
        raise InputError(f"has supercompression scheme {header.scheme}, which is not read")
    _part(data, header.global_start, header.global_size, "its codebooks")
    levels = [_level(data, header, format, level) for level in range(count)]
    keys = _read_keys(_part(data, header.keys_start, header.keys_size, "its keys"))
    return _Contents(header, format, transfer == _SRGB, keys, levels[0])


def _read_header(data: bytes) -> _KtxHeader:
    if data.startswith(b"\xabKTX 11"):
        raise InputError("is KTX 1, which is not read; convert it with `ktx2ktx2`")
    gpu.require_bytes(data, _HEADER.size, "a KTX2 header")
    header = _KtxHeader(*_HEADER.unpack_from(data))
    if header.magic != MAGIC:
        raise InputError("is damaged: its first 12 bytes are not those of KTX2")
    if header.depth or header.layers > 1 or header.faces != 1:
        raise InputError("is an array, a cube map or a volume, but must be one 2-D image")
    gpu.check_sides(header.width, header.height, header.levels)
    return header


def _part(data: bytes, start: int, size: int, what: str) -> memoryview:
    gpu.require_bytes(data, start + size, what)
    return memoryview(data)[start : start + size]


def _level(data: bytes, header: _KtxHeader, format: str, level: int) -> memoryview:
    start, size, plain_size = _LEVEL.unpack_from(data, _HEADER.size + level * _LEVEL.size)
    if format != "etc1s":  # whose levels have no fixed size
        like = "astc-4x4" if format == "uastc" else format
        needed = gpu.level_bytes(like, header.width, header.height, level)
        if (found := size if header.scheme == _PLAIN else plain_size) != needed:
            raise InputError(f"is damaged: level {level} has {found:,} bytes, but needs {needed:,}")
    return _part(data, start, size, f"level {level}")


def _read_keys(data: memoryview) -> dict[bytes, bytes]:
    keys = _NEUTRAL | dict(_pairs(data))
    swizzle, orientation = keys[_SWIZZLE], keys[_ORIENTATION]
    if len(swizzle) != 4 or not set(swizzle) <= set(b"rgba01"):
        raise InputError(f"has the swizzle {swizzle[:20]!r}, but it must be four of 'rgba01'")
    if orientation not in (b"rd", b"ru", b"ld", b"lu"):
        raise InputError(f"has the orientation {orientation[:20]!r}, which is not a 2-D image's")
    return keys


def _pairs(data: memoryview) -> Iterator[tuple[bytes, bytes]]:
    start = 0
    while start + 4 <= len(data):
        end = start + 4 + int.from_bytes(data[start : start + 4], "little")
        if end > len(data):
            raise InputError("is damaged: one of its keys runs past their end")
        key, _, value = bytes(data[start + 4 : end]).partition(b"\0")
        if not key:  # only padding is left
            return
        yield key, value.rstrip(b"\0")
        start = end + -end % 4


def _inflated(level: memoryview, scheme: int, size: int) -> bytes | memoryview:
    """Never more than `size` bytes are made, whatever the stream claims."""
    if scheme == _PLAIN:
        return level
    zstd = import_extra("zstandard", "textures") if scheme == _ZSTD else None
    damage: type[Exception] = zstd.ZstdError if zstd else zlib.error
    try:
        if zstd:
            plain: bytes = zstd.ZstdDecompressor().stream_reader(io.BytesIO(level)).read(size + 1)
        else:
            plain = zlib.decompressobj().decompress(level, size + 1)
    except damage as error:
        raise InputError(f"is damaged: its largest level cannot be inflated ({error})") from None
    if len(plain) != size:
        raise InputError(f"is damaged: its largest level does not inflate to {size:,} bytes")
    return plain


def _swizzled(texels: Texels, swizzle: str) -> Texels:
    """Constants at the end are left off, so that "rg01" gives two channels."""
    if swizzle == "rgba":
        return texels
    sources = dict(zip("rgba", np.moveaxis(texels, 2, 0), strict=False))
    swizzle = swizzle[:2] + swizzle[2:].rstrip("01")
    result = np.empty((*texels.shape[:2], len(swizzle)), texels.dtype)
    for channel, name in enumerate(swizzle):
        result[..., channel] = sources.get(name, full_scale(texels.dtype) * (name in "a1"))
    return result


def _key_bytes(key: bytes, value: bytes) -> bytes:
    pair = key + b"\0" + value + b"\0"
    return struct.pack("<I", len(pair)) + pair + bytes(-len(pair) % 4)


def _descriptor(name: str) -> bytes:
    """A basic descriptor block. A sample says where a channel's bits lie, and what they mean."""
    format, compression = gpu.GPU_FORMATS[name], gpu.compression_of(name)
    channels = {"none": (0, 1, 2, 15), "bc5": (0, 1)}.get(compression, (0,))
    bits = 8 * format.block_bytes // len(channels)
    flags, low, high = (
        (0x40, 2**31, 2**31 - 1) if gpu.is_signed(name) else (0, 0, 2 ** min(bits, 32) - 1)
    )
    samples = b"".join(
        _SAMPLE.pack(at * bits, bits - 1, channel | flags, low, high)
        for at, channel in enumerate(channels)
    )
    size, version, bt709 = _DESCRIPTOR.size + len(samples), 2, 1
    colour = _MODELS[compression], bt709, _LINEAR, 0
    sides, planes = (format.sides[0] - 1, format.sides[1] - 1, 0, 0), (format.block_bytes, *[0] * 7)
    return _DESCRIPTOR.pack(size, 0, version, size - 4, *colour, *sides, *planes) + samples
