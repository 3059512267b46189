"""A picture on the page, compressed as soon as it is made so that a batch stays small."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nexttan._base._checks import Floats
from nexttan._maps._resizing import resize
from nexttan.io.images.oiio import Texels, full_scale, image_bytes

MAP_SIDE = 288
_JPEG = {"compression": "jpeg:80"}

#: Across and down, as shares of a picture.
Mark = tuple[float, float]


class Picture(NamedTuple):
    jpeg: bytes
    size: tuple[int, int]
    caption: str
    mark: Mark | None = None


def picture(colors: ArrayLike, caption: str, mark: Mark | None = None) -> Picture:
    """From (height, width[, 3]) sRGB, from 0 to 1."""
    fractions = np.nan_to_num(np.atleast_3d(np.asarray(colors, np.float32))).clip(0, 1)
    height, width = fractions.shape[:2]
    jpeg = image_bytes(np.rint(255 * fractions).astype(np.uint8), "picture.jpg", _JPEG)
    return Picture(jpeg, (width, height), caption, mark)


def map_picture(texels: Texels, caption: str, mark: Mark | None = None) -> Picture:
    """`picture` for an image of any size and type."""
    return picture(fitted(texels), caption, mark)


def fitted(texels: Texels) -> Floats:
    """As three fractions a texel, with a longer side of `MAP_SIDE`."""
    image = np.atleast_3d(texels)
    height, width, channels = image.shape
    size = [max(1, round(side * MAP_SIDE / max(width, height))) for side in (width, height)]
    step = max(1, max(width, height) // (4 * MAP_SIDE))  # so that 8K is not converted whole
    small = resize(np.nan_to_num(image[::step, ::step, :3].astype(np.float32)), size)
    small /= full_scale(image.dtype)
    if channels == 2:
        return np.pad(small, ((0, 0), (0, 0), (0, 1)))
    return np.broadcast_to(small, (*small.shape[:2], 3))
