"""Normals in object space, beside a map in tangent space."""

import numpy as np

from nexttan._baking._hits import SurfaceHits
from nexttan._baking.passes._pass import BakePass
from nexttan._base._checks import Floats


class ObjectNormalPass(BakePass):
    meaning = "The high mesh's normals in object space."
    background, kind, shades_misses = (0, 0, 1), "direction", True

    def shade(self, hits: SurfaceHits) -> Floats:
        to_axes = self.scene.settings.to_axes
        return hits.normals if np.array_equal(to_axes, np.eye(3)) else hits.normals @ to_axes.T
