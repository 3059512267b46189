"""A low mesh and its high mesh: what a ray finds at any place on the low one."""

from typing import NamedTuple

import numpy as np

from nexttan._baking._distances import choose_distances
from nexttan._baking._high import HighSurface
from nexttan._baking._low import LowSurface
from nexttan._baking._settings import BakeSettings
from nexttan._base._checks import Floats, Indices, Mask

#: Rays are longer at both ends by this share of the largest coordinate, a few roundings, so that
#: a distance of 0 finds a surface that coincides.
_SLACK = 2.0**-20
#: A distance found to be over so many times the low mesh's diagonal is a mistake of units.
_FAR = 2


class RaySamples(NamedTuple):
    normals: Floats
    """In the map's space, and not yet of unit length."""
    heights: Floats
    missed: Mask


class BakePair:
    def __init__(self, low: LowSurface, high: HighSurface, settings: BakeSettings) -> None:
        self.low, self._high, self._settings = low, high, settings
        self._slack = _SLACK * float(np.abs(low.surface.positions).max())
        front, back = 0.0 if low.has_cage else settings.front, settings.back
        if front is None or back is None:
            chosen = choose_distances(low, high)
            front, back = chosen[0] if front is None else front, chosen[1] if back is None else back
        self.front, self.back = front, back
        found = (front if settings.front is None else 0, back if settings.back is None else 0)
        self.is_far_apart = max(found) > _FAR * low.diagonal

    def sample(self, triangles: Indices, weights: Floats) -> RaySamples:
        surface = self.low.surface
        origins, directions, fronts = self.low.rays(triangles, weights, self.front + self._slack)
        lengths = fronts + (self.back + self._slack)
        hits = self._high.caster.cast(origins, directions, lengths, skip_back_faces=True)
        missed = ~hits.found
        normals, heights = self._high.normals_at(hits), fronts - hits.distances
        heights[missed] = 0
        if self._settings.frame.space == "tangent":
            surface.to_tangent(normals, triangles, weights, out=normals)
            normals[missed] = 0, 0, 1
        else:
            normals[missed] = surface.frames_at(triangles[missed], weights[missed]).normals
            normals = normals @ self._settings.frame.to_axes.T
        return RaySamples(normals, heights, missed)
