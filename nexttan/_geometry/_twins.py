"""The other side of a two-sided sheet: the triangle on the same points, wound the other way."""

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Floats, Indices

# Odd constants with well-mixed bits. Their products wrap around, as they are meant to.
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93], np.uint64)


class Twins:
    """Triangles (n, 3) sorted by a hash of their points and their winding."""

    def __init__(self, positions: Floats, triangles: Indices) -> None:
        self._positions, self._triangles = positions, triangles
        bits = (positions + np.float32(0)).view(np.uint32)  # adding zero makes -0 and 0 alike
        self._point_keys = np.zeros(len(positions), np.uint64)
        for column, mixer in zip(bits.T, _MIXERS, strict=True):
            mixed = (self._point_keys + column) * mixer
            self._point_keys = mixed ^ (mixed >> np.uint64(32))
        keys = self._keys(triangles)
        self._order = np.argsort(keys, kind="stable")
        self._sorted_keys = keys[self._order]

    def find(self, numbers: NDArray[np.int32], weights: Floats) -> tuple[NDArray[np.intp], Floats]:
        """These places on the twins of their triangles, with -1 where there is no twin."""
        own = self._triangles[numbers]
        wanted = self._keys(own[:, ::-1])
        slots = np.searchsorted(self._sorted_keys, wanted).clip(max=len(self._order) - 1)
        twins = self._order[slots]
        points, twin_points = self._positions[own], self._positions[self._triangles[twins]]
        same = (points[:, :, None] == twin_points[:, None]).all(axis=3)
        exists = (self._sorted_keys[slots] == wanted) & same.any(axis=2).all(axis=1)
        return np.where(exists, twins, -1), (weights[:, :, None] * same).sum(axis=1)

    def _keys(self, triangles: Indices) -> NDArray[np.uint64]:
        """Alike for the three rotations of a triangle, and another for its reverse."""
        a, b, c = (self._point_keys.take(column) for column in triangles.T)
        shift = np.uint64(7)
        keys: NDArray[np.uint64] = a * (b >> shift) + b * (c >> shift) + c * (a >> shift)
        return keys
