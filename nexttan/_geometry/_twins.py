"""The other side of a two-sided sheet: the triangle on the same points, wound the other way."""

import numpy as np
from numpy.typing import NDArray

from nexttan import _core
from nexttan._base._checks import Floats, Indices
from nexttan._geometry._welding import bare_mesh


class Twins:
    """The twin of each of (n, 3) triangles."""

    def __init__(self, positions: Floats, triangles: Indices) -> None:
        self._positions, self._triangles = positions, triangles
        self._twins = np.empty(len(triangles), np.int32)
        _core.find_twins(bare_mesh(positions, triangles), self._twins.view(np.uint32))

    def find(self, numbers: NDArray[np.int32], weights: Floats) -> tuple[NDArray[np.int32], Floats]:
        """These places on the twins of their triangles, with -1 where there is no twin."""
        twins = self._twins[numbers]
        points, twin_points = (self._positions[self._triangles[each]] for each in (numbers, twins))
        same = (points[:, :, None] == twin_points[:, None]).all(axis=3)
        return twins, (weights[:, :, None] * same).sum(axis=1)
