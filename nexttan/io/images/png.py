"""Writes PNG through OpenImageIO: quickly, and with the notes of the file that it replaces."""

import numpy as np

from nexttan.io._files import PathLike
from nexttan.io.images._image import EncodedImage, Extras, ImageFile, Texels
from nexttan.io.images._png_chunks import MAGIC, chunk_bytes, chunks, says_srgb
from nexttan.io.images.oiio import image_bytes

__all__ = ["MAGIC", "extras", "says_srgb", "write"]

_UP, _PAETH, _RUNS = {"png:filter": 32}, {"png:filter": 128}, {"compression": "rle"}
#: The ways to compress, fastest first, by bytes a channel. It is the 8-bit maps that ship, so they
#: may take the library's slow default.
_WAYS: dict[int, list[dict[str, object]]] = {
    1: [{**_UP, **_RUNS}, {}],
    2: [{**_UP, **_RUNS}, {**_PAETH, **_RUNS}, {**_PAETH, "png:compressionLevel": 1}],
}
#: How much larger a file may be for speed.
_GROWTH = 1.1
_SAMPLES, _SAMPLE_ROWS = 4, 8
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
    ways = _WAYS[texels.itemsize]
    sizes = [len(image_bytes(sample, name, way)) for way in ways]
    return next(way for way, size in zip(ways, sizes, strict=True) if size <= _GROWTH * min(sizes))


def _notes(data: bytes) -> bytes:
    """Text, resolution and EXIF. Of the colour tags, only a linear gamma is true of a map."""
    kinds = [b"tEXt", b"zTXt", b"iTXt", b"pHYs", b"eXIf"] + [b"gAMA"] * (says_srgb(data) is False)
    return b"".join(chunk_bytes(*chunk) for chunk in chunks(data) if chunk[0] in kinds)
