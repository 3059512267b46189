"""Decodes Basis Universal, which is ETC1S or UASTC. No other module knows the library."""

import numpy as np
from numpy.typing import NDArray

from nexttan._base._errors import InputError, import_extra


def basis_texels(data: bytes) -> NDArray[np.uint8]:
    """The largest level of a KTX2 file whose sizes have been checked, as RGBA."""
    basis = import_extra("opengl_basisu", "textures")
    try:
        texels: NDArray[np.uint8] = basis.open(data).transcode("rgba8").data
    except basis.errors.BasisuError as error:
        raise InputError(f"holds Basis Universal data that cannot be decoded ({error})") from None
    return texels
