"""The ways in which exporters store a normal map's values wrongly, and how each is undone."""

from typing import Literal, get_args

import numpy as np

from nexttan._base._checks import Floats, choice

#: "srgb": encoded as if they were linear colour. "linearized": decoded as if they were sRGB.
#: "unsigned-z": blue holds z itself, and not (z + 1) / 2.
Miscoding = Literal["srgb", "linearized", "unsigned-z"]
MISCODINGS: tuple[Miscoding, ...] = get_args(Miscoding)


def undo_miscoding(miscoding: Miscoding, values: Floats) -> Floats:
    """What (..., 3) fractions of full scale should have been. The curves are IEC 61966-2-1's."""
    choice("undo", miscoding, MISCODINGS)
    v = values.clip(0, 1)
    if miscoding == "srgb":
        v = np.where(v <= 0.04045, v / 12.92, ((v + 0.055) / 1.055) ** 2.4)
    elif miscoding == "linearized":
        v = np.where(v <= 0.0031308, v * 12.92, 1.055 * v ** (1 / 2.4) - 0.055)
    else:
        v[..., 2] = (v[..., 2] + 1) / 2
    return v
