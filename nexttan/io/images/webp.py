"""WebP, which is always written without loss."""

import numpy as np

from nexttan._base._errors import InputError
from nexttan.io._files import PathLike, blaming
from nexttan.io.images import oiio
from nexttan.io.images._image import EncodedImage


def write(image: EncodedImage, name: PathLike) -> bytes:
    """It is read back, since the encoder may drop the colours under an alpha of 0."""
    texels = image.levels[0]
    data = oiio.image_bytes(texels, name, {"compression": "lossless:70"})
    if not np.array_equal(oiio.parse_image(data, name)[..., :3], texels[..., :3]):
        with blaming(name):
            raise InputError("this OpenImageIO cannot write it as WebP without loss; use PNG")
    return data
