"""Writes PNG through OpenImageIO: quickly, and with the notes of the file that it replaces."""

import numpy as np

from nexttan.io._files import PathLike
from nexttan.io.images._image import EncodedImage, Extras, ImageFile, Texels
from nexttan.io.images._png_chunks import MAGIC, chunk_bytes, chunks, says_srgb
from nexttan.io.images.oiio import image_bytes

__all__ = ["MAGIC", "extras", "says_srgb", "write"]

_UP_FILTER = {"png:filter": 32}
_RUNS = {**_UP_FILTER, "compression": "rle"}
_SAMPLES, _SAMPLE_ROWS = 4, 8
# How much larger a file may be for speed, by bytes a channel. It is the 8-bit maps that ship.
_GROWTH = {1: 1.1, 2: 1.25}
_AFTER_HEADER = len(MAGIC) + 25


def write(image: EncodedImage, name: PathLike) -> bytes:
    texels = image.levels[0]
    data = image_bytes(texels, name, _compression(texels, name))
    notes = _notes(image.original.data) if image.original else b""
    if not notes:
        return data
    view = memoryview(data)
    return b"".join([view[:_AFTER_HEADER], notes, view[_AFTER_HEADER:]])


def extras(file: ImageFile) -> Extras:
    return Extras(fixed=("its animation",) if b"acTL" in dict(chunks(file.data)) else ())


def _compression(texels: Texels, name: PathLike) -> dict[str, object]:
    """Deflate's search takes most of the time, and only pays in a map with repeating patterns."""
    stride = len(texels) // _SAMPLES
    if stride < 8 * _SAMPLE_ROWS:
        return {}
    starts = range(stride // 2, len(texels), stride)
    sample = np.concatenate([texels[start : start + _SAMPLE_ROWS] for start in starts])
    thorough = {} if texels.itemsize == 1 else _UP_FILTER
    runs, searched = (len(image_bytes(sample, name, way)) for way in (_RUNS, thorough))
    return {**(thorough if runs > _GROWTH[texels.itemsize] * searched else _RUNS)}


def _notes(data: bytes) -> bytes:
    """Text, resolution and EXIF. Of the colour tags, only a linear gamma is true of a map."""
    kinds = [b"tEXt", b"zTXt", b"iTXt", b"pHYs", b"eXIf"] + [b"gAMA"] * (says_srgb(data) is False)
    return b"".join(chunk_bytes(*chunk) for chunk in chunks(data) if chunk[0] in kinds)
