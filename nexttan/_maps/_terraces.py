"""Smooths away the steps that whole numbers leave in a height image.

The image is blurred at doubling widths. Each place takes the widest blur that rounding alone can
explain there, so real edges and grain stay, and no height moves by more than half a step.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Floats

_REACHES = (1, 2, 4, 8, 16)
#: Mean squares of what a blur changes, in steps. Rounding makes 1/12.
_EXPLAINED, _UNEXPLAINED = 0.09, 0.13
_BYTE_IN_SHORT = 257


def without_terraces(codes: NDArray[Any], tiles: tuple[bool, bool]) -> Floats:
    """uint8 or uint16 heights as floats in the same range. `tiles` is for u and v."""
    was_8_bit = codes.itemsize == 2 and not (codes % _BYTE_IN_SHORT).any()
    step = np.float32(_BYTE_IN_SHORT if was_8_bit else 1)
    exact = codes / step
    result, blurred, trust = exact.copy(), exact, np.ones_like(exact)
    for reach in _REACHES:
        blurred = _blurred(blurred, reach, tiles)
        squares = np.square(blurred - exact)
        for each in (1, 2, 4, 8, 16, 32)[: _REACHES.index(reach) + 2]:
            squares = _blurred(squares, each, tiles)
        trust *= np.clip((_UNEXPLAINED - squares) / (_UNEXPLAINED - _EXPLAINED), 0, 1)
        result += trust * (blurred - result)
    smooth: Floats = np.clip(result, exact - 0.5, exact + 0.5) * step
    return smooth


def _blurred(image: Floats, reach: int, tiles: tuple[bool, bool]) -> Floats:
    """By (1, 2, 1) / 4 with taps `reach` apart. An edge that does not tile keeps its slope."""
    for repeats in tiles:
        widths = (0, 0), (reach, reach)
        wide = (
            np.pad(image, widths, "wrap")
            if repeats
            else np.pad(image, widths, "reflect", reflect_type="odd")
        )
        sides = np.add(wide[:, : -2 * reach], wide[:, 2 * reach :])
        image = np.add(sides / 4, image / 2).T
    return image
