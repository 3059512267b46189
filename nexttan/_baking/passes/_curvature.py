"""Mean curvature, blurred in space. The low mesh and its UVs have no part in it."""

from functools import cache

import numpy as np

from nexttan import _core
from nexttan._baking._hits import SurfaceHits
from nexttan._baking._low import diagonal
from nexttan._baking._pair import BakePair
from nexttan._baking.passes._pass import BakePass, BakeScene, ValueRange, common_bounds
from nexttan._base._checks import Floats, packed
from nexttan._base._errors import InputError
from nexttan._geometry._welding import bare_mesh

#: As shares of the diagonal of what is baked: the radius by default, and the least that is taken.
DEFAULT_RADIUS, LEAST_RADIUS = 1 / 200, 1 / 2000
#: With this cell, in radii, the core's blur has the spread of a disc of that radius.
_CELL = 0.61
#: How far the blur reaches, in cells.
_SUPPORT = 4
_FIRST_CAPACITY, _BRICK_FLOATS = 2**16, 128


class CurvaturePass(BakePass):
    meaning = "The high mesh's mean curvature. Light is convex, and dark is concave."

    def __init__(self, scene: BakeScene) -> None:
        super().__init__(scene)
        across = diagonal(common_bounds(pair.region() for pair in scene.pairs)) or 1
        given = scene.settings.curvature_radius
        self._radius = DEFAULT_RADIUS * across if given is None else given
        if self._radius < LEAST_RADIUS * across:
            raise InputError(
                f"curvature_radius is {given:g}, but on a model that is {across:.4g} across it "
                f"must be at least {1.01 * LEAST_RADIUS * across:.3g}"
            )
        self._grid_of = cache(self._spread)

    @property
    def range(self) -> ValueRange:
        """A right-angled edge just reaches its end."""
        return (-0.6 / self._radius,), (0.6 / self._radius,)

    def shade(self, hits: SurfaceHits) -> Floats:
        values = np.empty(len(hits), np.float32)
        _core.curvature_at(self._grid_of(hits.pair), hits.points, values, len(values))
        if hits.pair.high.two_sided:
            values[hits.rays.back] *= -1
        return values

    def _spread(self, pair: BakePair) -> tuple[object, ...]:
        high, cell = pair.high, _CELL * self._radius
        box = (pair.region(_SUPPORT * cell) + np.array([[-cell], [cell]])).astype(np.float32)
        opposites = None
        if high.has_own_normals:  # or else no edge is hard
            opposites = np.empty(high.indices.size, np.uint32)
            _core.pair_edges(bare_mesh(high.positions, high.indices), opposites)
        mesh = high.positions, high.indices, high.normals, opposites, len(high.indices)
        capacity = _FIRST_CAPACITY
        while True:  # zeros take no memory until they are written
            table = np.zeros(2 * capacity, np.int64), np.zeros(2 * capacity, np.uint32)
            grid = packed(box), cell, capacity, *table, np.zeros((capacity, _BRICK_FLOATS), "f4")
            if _core.spread_curvature(grid, *mesh) is not None:
                return grid
            capacity *= 4
