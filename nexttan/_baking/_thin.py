"""The charts of a UV layout that are too thin to be sure of covering a texel's centre."""

import numpy as np

from nexttan._base._checks import Floats, Indices
from nexttan._frames._surface import uv_areas
from nexttan._geometry._edges import UV_GAP, shared_edges
from nexttan._geometry._welding import uv_islands

#: In texels. A chart that is a little wider than one can still pass between centres on a diagonal.
_THIN = 1.5


def thin_triangles(positions: Floats, uvs: Floats, size: tuple[int, int]) -> Indices:
    """Those of every chart whose mean width, twice its area over its outline, is under `_THIN`."""
    corners = uvs.astype(np.float64) * size
    outline = np.linalg.norm(np.roll(corners, -1, axis=1) - corners, axis=2)
    edges = shared_edges(positions)
    inner = edges.where(~edges.splits(uvs, UV_GAP))
    outline.reshape(-1)[inner.starts[:, 0]] = outline.reshape(-1)[inner.ends[:, 1]] = 0
    charts = uv_islands(positions, uvs)
    areas = np.bincount(charts, np.abs(uv_areas(uvs)) * size[0] * size[1])
    is_thin = 2 * areas < _THIN * np.bincount(charts, outline.sum(axis=1))
    return np.flatnonzero(is_thin[charts]).astype(np.uint32)
