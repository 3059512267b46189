"""The mean length of cosine-weighted rays through the inside."""

import numpy as np

from nexttan import _core
from nexttan._baking._hits import SurfaceHits
from nexttan._baking._low import diagonal
from nexttan._baking.passes._pass import BakePass, ValueRange, common_bounds
from nexttan._base._checks import Floats


class ThicknessPass(BakePass):
    """A ray that gets out through a hole counts as the high mesh's diagonal."""

    meaning = "The mean distance through the inside. Black is thin."

    @property
    def range(self) -> ValueRange:
        """A sphere is 0.385 of its diagonal thick, and a cube as much on average."""
        return (0,), (diagonal(common_bounds(pair.region() for pair in self.scene.pairs)) / 2,)

    def shade(self, hits: SurfaceHits) -> Floats:
        high, means = hits.pair.high, np.empty(len(hits), np.float32)
        reach = diagonal(high.bounds)

        def measure(rows: slice, origins: Floats, directions: Floats, rays: int) -> None:
            distances = high.caster.distances(origins, directions)
            _core.mean_distances(distances, reach, rays, means[rows], len(origins) // rays)

        hits.fan_out(measure, high, inward=True)
        return means
