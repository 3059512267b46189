"""How far each ray may turn from the averaged normal to its face's own.

On a crease both faces must send the same ray, or a gap opens. A ray that leans by an angle a meets
a surface h away at h * tan(a) to the side. Turning upright within less than that would fold the
bake over itself, so each crease gets a band of twice that width, measured with rays.
"""

from collections.abc import Callable

import numpy as np

from nexttan import _core
from nexttan._baking._low import AimedRays, LowSurface
from nexttan._base._checks import Floats, Indices, packed
from nexttan._base._vectors import dots
from nexttan._geometry._edges import HARD_GAP, SharedEdges, shared_edges
from nexttan._geometry._rays import RayHits
from nexttan._geometry._welding import weld_points

#: Casts the averaged rays through places on the low mesh.
Trace = Callable[[Indices, Floats], tuple[AimedRays, RayHits]]

#: Where along a crease the high mesh is looked for.
_STATIONS = np.linspace(0.01, 0.99, 9, dtype=np.float32)
#: The narrowest band, as a share of the low mesh's diagonal.
_NARROWEST = 1e-3
#: The cosine of the most that a ray is taken to lean.
_STEEPEST = 0.2


class Creases:
    def __init__(self, low: LowSurface, trace: Trace) -> None:
        self._positions = low.surface.positions.reshape(-1, 3)
        edges = shared_edges(low.surface.positions)
        edges = edges.where(edges.splits(low.upright, HARD_GAP))
        ends = edges.starts[:, 0], edges.ends[:, 0]
        widths = np.maximum(
            2 * _side_steps(low, edges, trace), max(_NARROWEST * low.diagonal, 1e-30)
        )
        creases = np.column_stack([*(self._positions[end] for end in ends), widths])

        self._vertices = weld_points(self._positions)
        owners = self._vertices[np.concatenate(ends)]
        order = np.argsort(owners, kind="stable")
        firsts = np.searchsorted(owners[order], np.arange(len(self._vertices) + 1))
        self._firsts = firsts.astype(np.uint32)
        self._creases = np.tile(creases, (2, 1))[order].astype(np.float32)

    def shares(self, triangles: Indices, weights: Floats) -> Floats:
        """From 0 on a crease to 1 outside every band."""
        shares = np.empty(len(triangles), np.float32)
        tables = packed(self._positions), self._vertices, self._firsts, self._creases
        _core.upright_shares(*tables, triangles, weights, shares, len(shares))
        return shares


def _side_steps(low: LowSurface, edges: SharedEdges, trace: Trace) -> Floats:
    """For each crease, the farthest to the side that one of its rays meets the high mesh."""
    count, starts, ends = len(edges.starts), edges.starts[:, 0], edges.ends[:, 0]
    if not count:
        return np.empty(0, np.float32)
    along, corners = _STATIONS[:, None], np.eye(3, dtype=np.float32)
    weights = (1 - along) * corners[starts % 3, None] + along * corners[ends % 3, None]
    triangles = np.repeat(starts // 3, len(_STATIONS)).astype(np.uint32)
    rays, hits = trace(triangles, weights.reshape(-1, 3))
    gaps = np.where(hits.found, np.abs(rays.fronts - hits.distances), 0).reshape(count, -1)

    upright = low.upright.reshape(-1, 3)
    sides = upright[edges.starts][:, None], upright[edges.ends][:, None]
    normals = (1 - along[..., None]) * sides[0] + along[..., None] * sides[1]
    cosines = -dots(normals, rays.directions.reshape(count, -1, 1, 3))
    least = cosines.min(axis=2).clip(_STEEPEST, 1)
    steps: Floats = (gaps * np.sqrt(1 - least**2) / least).max(axis=1)
    return steps
