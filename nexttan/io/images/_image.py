"""What the modules of the image formats give and take."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from numpy.typing import NDArray

from nexttan._base._checks import Floats
from nexttan._base._errors import InputError
from nexttan._base._progress import steps
from nexttan._maps._texels import Channels
from nexttan.io._files import PathLike
from nexttan.io._limits import ReadLimits

Texels = NDArray[Any]

#: What a texel of a map takes once it is decoded.
NORMAL_BYTES = 12
_BAND_TEXELS = 1 << 19


class ImageFile(NamedTuple):
    """A file that has been read, but not decoded. Errors start with `name`."""

    data: bytes
    name: PathLike
    limits: ReadLimits


class ParsedImage(NamedTuple):
    """A file's first image, with its layout and its range if the format can tell them."""

    texels: Texels
    channels: Channels | None = None
    signed: bool | None = None
    srgb: bool = False
    """Whether a GPU would be told to decode it as sRGB."""
    compression: str | None = None
    """The block format or "none", in a format that has a choice."""
    mips: bool = False


class EncodedImage(NamedTuple):
    """An image that only needs its container."""

    levels: list[Texels]
    """Texels or blocks, largest first."""
    size: tuple[int, int]
    original: ImageFile | None = None
    """A file of the same format, whose metadata and `Extras.movable` go along."""
    format: str = "bc5"
    """What the levels of a DDS or KTX2 file hold."""
    is_swizzled: bool = False
    """Whether x and y are in red and alpha, and a reader must move them to red and green."""


class Extras(NamedTuple):
    """What a file holds beside its first image, in words."""

    movable: tuple[str, ...] = ()
    """These can go along with a new image of the same format and size."""
    fixed: tuple[str, ...] = ()


def bands(height: int, width: int) -> Iterator[slice]:
    """Rows few enough that a temporary of their size does not count, in whole blocks of four."""
    return steps(height, 4 * max(_BAND_TEXELS // (4 * width), 1), None)


class Bands(NamedTuple):
    """A map that is never whole in memory. `normals` gives any rows of it, as often as asked."""

    height: int
    width: int
    normals: Callable[[slice], Floats]

    def encoded(self, encode: Callable[[Floats], Texels]) -> Iterator[tuple[slice, Texels]]:
        """Each band's rows, and what `encode` makes of them."""
        for rows in bands(self.height, self.width):
            normals = self.normals(rows)
            try:
                texels = encode(normals)
            except InputError:
                encode(self.normals(slice(0, rows.stop)))  # names the texel by its row in the map
                raise
            yield rows, texels
