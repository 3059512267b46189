"""What DDS and KTX2 share: levels of blocks or of plain texels, whose sizes are checked first."""

from functools import partial

import numpy as np

from nexttan._base._errors import InputError
from nexttan._base._limits import IMAGE_EXPANSION, MAX_IMAGE_SIDE
from nexttan.codec._bc5 import Blocks
from nexttan.codec._block_formats import BLOCK_FORMATS, BlockFormat
from nexttan.io.images._image import NORMAL_BYTES, ImageFile, Texels

_TYPES = ("uint8", "int8", "uint16", "int16", "float16", "float32")


def _plain(order: str, dtype: str, data: Blocks, width: int, height: int) -> Texels:
    texels = data.view(np.dtype(dtype).newbyteorder("<")).reshape(height, width, len(order))
    in_order = [order.index(channel) for channel in "rgba" if channel in order]
    return np.take(texels, in_order, axis=2).astype(dtype, copy=False)


#: The block formats, and plain texels as blocks of one, under names such as "bgra-uint8".
GPU_FORMATS = BLOCK_FORMATS | {
    f"{order}-{dtype}": BlockFormat(
        len(order) * np.dtype(dtype).itemsize,
        partial(_plain, order, dtype),
        channels=len(order),
        sides=(1, 1),
    )
    for order in ("r", "rg", "rgb", "bgr", "rgba", "bgra")
    for dtype in _TYPES
}


def compression_of(format: str) -> str:
    """The `compression` that writes a format of `GPU_FORMATS`, if any does."""
    return format.removesuffix("-signed") if format in BLOCK_FORMATS else "none"


def require_bytes(data: bytes, size: int, what: str) -> None:
    if len(data) < size:
        raise InputError(f"is truncated: it has {len(data):,} bytes, but needs {size:,} for {what}")


def check_sides(width: int, height: int, levels: int) -> None:
    if not all(1 <= side <= MAX_IMAGE_SIDE for side in (width, height)):
        raise InputError(
            f"is {width} x {height} texels, but a side must be from 1 to {MAX_IMAGE_SIDE:,}"
        )
    if levels > (most := max(width, height).bit_length()):
        raise InputError(f"declares {levels:,} mip levels, but {width} x {height} has only {most}")


def check_room(file: ImageFile, width: int, height: int, format: str | None = None) -> None:
    """Refuse an image whose texels or normals would be too large, before either is made."""
    # BC3 is decoded to four floats.
    texel_bytes = 16 if format in ("bc3", "rgba-float32") else NORMAL_BYTES
    file.limits.check_expansion(width * height * texel_bytes, len(file.data), IMAGE_EXPANSION)


def level_bytes(format: str, width: int, height: int, level: int) -> int:
    return GPU_FORMATS[format].byte_count(max(width >> level, 1), max(height >> level, 1))


def decoded(format: str, data: bytes | memoryview, width: int, height: int) -> Texels:
    """The level that `data` starts with. The caller has counted its bytes."""
    blocks = np.frombuffer(data, np.uint8, level_bytes(format, width, height, 0))
    return GPU_FORMATS[format].decode(blocks, width, height)


def is_signed(format: str) -> bool | None:
    """None for floats, whose format does not say."""
    return None if "float" in format else format.endswith(("-signed", "-int8", "-int16"))
