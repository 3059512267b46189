"""Which points are the same, and which triangles hang together. Values are compared as float32."""

import numpy as np
from numpy.typing import ArrayLike

from nexttan import _core
from nexttan._base._checks import Floats, Indices, finite, packed


def weld_points(points: ArrayLike) -> Indices:
    """For each of (n, 3) points, the first row at the same position.

    Examples
    --------
    >>> weld_points([[0, 0, 1], [2, 0, 0], [-0.0, 0, 1]]).tolist()
    [0, 1, 0]
    """
    rows = _rows("points", points, 3)
    firsts = np.empty(len(rows), np.uint32)
    _core.first_equal_corners(bare_mesh(rows), firsts)
    return firsts


def distinct_points(points: Floats) -> tuple[Indices, Indices]:
    """The first row of each distinct point, and each row's place among those.

    Points have two or three columns. They come sorted by value, whatever the order of the rows.
    """
    firsts = weld_points(np.pad(points, [(0, 0), (0, 3 - points.shape[1])]))
    kept = firsts[firsts == np.arange(len(firsts))]
    kept = kept[np.lexsort(points[kept].T[::-1])]
    places = np.empty_like(firsts)
    places[kept] = np.arange(len(kept))
    return kept, places[firsts]


def uv_islands(positions: ArrayLike, uvs: ArrayLike) -> Indices:
    """For each of (n, 3, 3) and (n, 3, 2) triangles, the first triangle of its island.

    Triangles that share a corner's position and UV are in one island.
    """
    points = _rows("positions", positions, 3)
    islands = np.empty(len(points) // 3, np.uint32)
    _core.islands(bare_mesh(points, uvs=_rows("uvs", uvs, 2).reshape(len(points), 2)), islands)
    return islands


def bare_mesh(
    positions: Floats, indices: Indices | None = None, *, uvs: Floats | None = None
) -> tuple[object, ...]:
    """`core_mesh` for triangles whose arrays are known to be sound, without making a `Mesh`."""
    points = packed(positions).reshape(-1, 3)
    count = len(points)
    corners = np.arange(count, dtype=np.uint32) if indices is None else packed(indices).reshape(-1)
    attributes = [(values, corners, count) for values in (points, None, uvs)]
    return *attributes, None, len(corners) // 3, len(corners), False


def _rows(name: str, values: ArrayLike, width: int) -> Floats:
    return finite(name, packed(np.asarray(values, np.float32).reshape(-1, width)))
