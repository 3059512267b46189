"""Whether the image in a bump slot holds heights or normals, which only it can tell."""

import re
import zlib
from pathlib import Path

from nexttan._base._errors import InputError
from nexttan._base._notes import Note
from nexttan.io._files import read_bytes
from nexttan.io._limits import ReadLimits
from nexttan.io._scene import Texture
from nexttan.io.images._formats import parse_texels
from nexttan.io.images._map_layout import is_height_map

# The bit depth and the colour type: 0 for grey, 2 for RGB and 6 for RGBA.
_PNG_HEADER = re.compile(rb"\x89PNG\r\n\x1a\n.{4}IHDR.{8}(.)([\0\2\6])", re.DOTALL)
#: Channels that differ by more than so many steps of 255 are no grey, however it was compressed.
_COLOURED = 16


def holds_heights(image: Path | Texture, limits: ReadLimits, notes: list[Note]) -> bool:
    """An image that cannot be looked at passes for a normal map, the usual case, with a note."""
    image = Texture(image.name, image) if isinstance(image, Path) else image
    try:
        data = image.data or read_bytes(image.path or "", limits)
        grey = _png_is_grey(data)
        if grey is None:
            grey = is_height_map(parse_texels(data, image.path or image.name, limits=limits))
    except (InputError, ImportError) as error:
        text = f"the bump texture {image.name} is taken for a normal map unseen: {error}"
        notes.append(Note("bump-not-read", text))
        return False
    if grey:
        text = (
            f"the bump texture {image.name} is grey, so it holds heights and is not used as a "
            "normal map; `nexttan map from-height` makes one from it"
        )
        notes.append(Note("bump-is-heights", text))
    return grey


def _png_is_grey(data: bytes) -> bool | None:
    """As far as the header and the first pixel tell, which no filter changes.

    That settles most files in microseconds, and in an install that has no image decoder.
    """
    if not (header := _PNG_HEADER.match(data)):
        return None
    if header[2] == b"\0":
        return True
    start, step = data.find(b"IDAT") + 4, 2 if header[1] == b"\x10" else 1
    try:
        pixel = zlib.decompressobj().decompress(data[start : start + 1024], 1 + 3 * step)[1::step]
    except zlib.error:
        return None
    return False if pixel and max(pixel) - min(pixel) > _COLOURED else None
