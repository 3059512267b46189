"""Which triangles meet at each edge, and what changes across it.

Corner c also names the edge that runs from it to the next corner of its triangle.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nexttan import _core
from nexttan._base._checks import Doubles, Floats, Mask
from nexttan._base._vectors import dots
from nexttan._geometry._welding import bare_mesh

Corners = NDArray[np.intp]

#: Unit normals further apart than this, about one degree, make an edge hard.
HARD_GAP = 0.02
#: UVs further apart than this, a third of a texel at 32K, make it a seam.
UV_GAP = 1e-5


class SharedEdges(NamedTuple):
    """Each is (edges, 2): the corners of the two triangles at one end of the edge, and the other.

    The first triangle runs from start to end, so `starts[:, 0]` and `ends[:, 1]` name the edge.
    """

    starts: Corners
    ends: Corners

    def where(self, which: Mask | slice) -> "SharedEdges":
        return SharedEdges(self.starts[which], self.ends[which])

    def splits(self, values: Floats, gap: float) -> Mask:
        """Whether values per corner differ by more than `gap` across each edge, at either end."""
        rows = values.reshape(-1, values.shape[-1])
        split = np.zeros(len(self.starts), bool)
        with np.errstate(over="ignore", invalid="ignore"):
            for pairs in self:
                steps = rows.take(pairs[:, 0], axis=0) - rows.take(pairs[:, 1], axis=0)
                split |= dots(steps, steps) > gap**2
        return split


def shared_edges(positions: Floats) -> SharedEdges:
    """The edges of (triangles, 3, 3) positions where exactly two meet, wound the same way.

    The two sides of a sheet do not count as meeting. The order is that of the first triangles.
    """
    opposites = np.empty(3 * len(positions), np.int32)
    _core.pair_edges(bare_mesh(positions), opposites.view(np.uint32))
    a = np.flatnonzero(opposites >= 0)
    b = opposites[a].astype(np.intp)
    return SharedEdges(np.stack([a, next_corners(b)], 1), np.stack([next_corners(a), b], 1))


def next_corners(corners: Corners) -> Corners:
    return corners + np.where(corners % 3 == 2, -2, 1)


def area_vectors(positions: Floats) -> Doubles:
    """The normals of (triangles, 3, 3) positions, as long as twice their areas."""
    sides = np.subtract(positions[:, 1:], positions[:, :1], dtype=np.float64)
    vectors: Doubles = np.cross(sides[:, 0], sides[:, 1])
    return vectors
