"""Vertex colours, which scanners and sculpting programs store as they are displayed."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Floats
from nexttan._maps._miscoding import undo_miscoding


def linear_colors(stored: NDArray[Any]) -> Floats:
    """RGBA from (n, 3 or 4) sRGB: codes of 8 or 16 bits, or fractions."""
    colors = np.ones((len(stored), 4), np.float32)
    if stored.dtype.kind == "f":
        colors[:, : stored.shape[1]] = stored
        colors[:, :3] = undo_miscoding("srgb", colors[:, :3])
        return colors
    top = 255 if stored.itemsize != 2 else 65_535
    fractions = np.arange(top + 1, dtype=np.float32) / np.float32(top)
    tables = [undo_miscoding("srgb", fractions)] * 3 + [fractions]
    for channel, codes in enumerate(stored.T):
        colors[:, channel] = tables[channel].take(codes, mode="clip")
    return colors
