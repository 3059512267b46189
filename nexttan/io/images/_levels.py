"""A map and its mip chain, as the levels of a DDS or KTX2 file."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np

from nexttan._base._checks import Floats
from nexttan._maps._resizing import Resampler, resize
from nexttan._maps._texel_array import TexelArray, as_wrapping, halved
from nexttan.codec._bc5 import Blocks, encode_bc5
from nexttan.io.images._image import Bands, Texels
from nexttan.io.images.oiio import rescaled
from nexttan.texture._normal_maps import normal_mips, renormalise

_AREA = Resampler("area", as_wrapping("edge", (0, 0, 1), 2, 3))


def bc5_levels(
    image: Bands, prepare: Callable[[Floats], Floats], *, signed: bool, mips: bool
) -> list[Blocks]:
    """The blocks of `normal_mips`, with no float copy of the largest level.

    `prepare` gives the vectors to store for some normals.
    """
    if not mips:
        stored = (band for _, band in image.encoded(prepare))
        return [np.concatenate([encode_bc5(band, signed=signed) for band in stored])]

    # With an odd height, the rows of the second level straddle the bands, so the first is kept.
    halves = image.height % 2 == 0
    width, height = halved((image.width, image.height)) if halves else (image.width, image.height)
    kept, blocks = np.empty((height, width, 3), np.float32), []
    for rows, stored_band in image.encoded(prepare):
        band = TexelArray(stored_band, 2)
        blocks.append(encode_bc5(_AREA.resize(band, band.size, normals=True), signed=signed))
        if halves:
            means = kept[rows.start // 2 : rows.stop // 2]
            _AREA.resize(band, halved(band.size), normals=True, out=means)
        else:
            kept[rows] = stored_band
    smaller = [kept] * halves + list(_AREA.smaller_levels(TexelArray(kept, 2), normals=not halves))
    return [np.concatenate(blocks), *(encode_bc5(renormalise(m), signed=signed) for m in smaller)]


def smaller_levels(
    normals: Floats, planes: Mapping[int, Texels]
) -> Iterator[tuple[Bands, dict[int, Texels]]]:
    """Each level below the first: normals filtered as vectors, and packed data as numbers."""
    means = {channel: rescaled(plane, np.float32) for channel, plane in planes.items()}
    for level in normal_mips(normals)[1:]:
        means = {channel: resize(plane, level.shape[1::-1]) for channel, plane in means.items()}
        yield Bands(level.shape[0], level.shape[1], level.__getitem__), means
