"""Points in the world."""

import numpy as np

from nexttan._baking._hits import SurfaceHits
from nexttan._baking.passes._pass import BakePass, ValueRange, common_bounds
from nexttan._base._checks import Floats


class PositionPass(BakePass):
    meaning = "Where each point of the high mesh lies."
    background, shades_misses = (0, 0, 0), True

    @property
    def range(self) -> ValueRange:
        boxes = (box for pair in self.scene.pairs for box in (pair.region(), pair.low.bounds))
        least, most = (common_bounds(boxes) + self.scene.origin).tolist()
        return tuple(least), tuple(most)

    def shade(self, hits: SurfaceHits) -> Floats:
        origin = self.scene.origin
        return (hits.points + origin).astype(np.float32) if origin.any() else hits.points
