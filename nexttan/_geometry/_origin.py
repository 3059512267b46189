"""A point to work about, so that float32 spends its digits on a model and not on its place."""

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Doubles

#: At so many times its size from the origin, a model has only 16 bits of float32 left for itself.
_FAR = 256
_POINTS_TRIED = 256


def far_centre(points: NDArray[np.floating], sizes: float = _FAR) -> Doubles | None:
    """The middle of (n, 3) points, if it lies over that many of their sizes from the origin."""
    for some in points[:: len(points) // _POINTS_TRIED + 1], points:  # a few settle most models
        low, high = np.array([(axis.min(), axis.max()) for axis in some.T], np.float64).T
        centre = ((low + high) / 2).astype(np.float32)  # which a viewer can then hold exactly
        if np.abs(centre).max() <= sizes * (high - low).max():
            return None
    return np.array(centre, np.float64)


def translation(offset: Doubles) -> Doubles:
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix
