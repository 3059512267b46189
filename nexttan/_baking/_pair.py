"""A low mesh and its high mesh: what a ray finds at any place on the low one."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from nexttan._baking._deskew import Creases
from nexttan._baking._distances import choose_distances
from nexttan._baking._high import HighSurface
from nexttan._baking._low import AimedRays, LowSurface
from nexttan._baking._settings import BakeSettings
from nexttan._base._checks import Doubles, Floats, Indices
from nexttan._geometry._rays import RayHits
from nexttan._maps._sampling import sample

#: Rays are longer at both ends by this share of the largest coordinate, a few roundings, so that
#: a distance of 0 finds a surface that coincides.
_SLACK = 2.0**-20
#: A distance found to be over so many times the low mesh's diagonal is a mistake of units.
_FAR = 2


class BakePair:
    """`occluders` gives all that hides the sky, if that is more than `high`."""

    def __init__(
        self,
        low: LowSurface,
        high: HighSurface,
        settings: BakeSettings,
        occluders: Callable[[], HighSurface] | None = None,
    ) -> None:
        self.low, self.high, self.settings = low, high, settings
        self.occluders = occluders or (lambda: high)
        self._slack = _SLACK * float(np.abs(low.bounds).max())
        front, back = 0.0 if low.has_cage else settings.front, settings.back
        if front is None or back is None:
            chosen = choose_distances(low, high)
            front, back = chosen[0] if front is None else front, chosen[1] if back is None else back
        self.front, self.back = front, back
        found = (front if settings.front is None else 0, back if settings.back is None else 0)
        self.is_far_apart = max(found) > _FAR * low.diagonal

    @property
    def reach(self) -> float:
        """The farthest from the low surface that a ray can find the high one."""
        return max(self.front + self.low.cage_gap, self.back) + self._slack

    def region(self, margin: float = 0) -> Doubles:
        """(2, 3): the bounds of what rays can find of the high mesh, and of `margin` about it."""
        reached = self.low.bounds + np.array([[-1], [1]]) * (self.reach + margin)
        return np.asarray(reached.clip(*self.high.bounds))

    def trace(self, triangles: Indices, weights: Floats) -> tuple[AimedRays, RayHits]:
        """The rays through these places on the low mesh, and what they meet."""
        shares = self.creases.shares(triangles, weights) if self.settings.deskew else None
        if self.settings.mask is not None:
            surface = self.low.surface
            uvs = surface.uvs_at(triangles, weights) % 1
            painted = sample(self.settings.mask, uvs, wrap="edge", uv_origin=surface.uv_origin)
            shares = painted if shares is None else np.minimum(shares, painted)
        return self.cast(triangles, weights, shares)

    @cached_property
    def creases(self) -> Creases:
        return Creases(self.low, self.cast)

    def cast(
        self, triangles: Indices, weights: Floats, shares: Floats | None = None
    ) -> tuple[AimedRays, RayHits]:
        """`trace`, with rays that are turned upright by `shares` whatever the settings."""
        rays = self.low.rays(triangles, weights, self.front + self._slack, shares)
        lengths = rays.fronts + (self.back + self._slack)
        return rays, self.high.cast(rays.origins, rays.directions, lengths)
