"""Bent normals, from the same rays as occlusion."""

import numpy as np

from nexttan._baking._hits import SurfaceHits
from nexttan._baking.passes._pass import BakePass
from nexttan._base._checks import Floats


class BentNormalPass(BakePass):
    meaning = "The mean direction in which each point sees the sky."
    background, kind, shades_misses = (0, 0, 1), "direction", True

    def shade(self, hits: SurfaceHits) -> Floats:
        is_buried = hits.sky[:, 3:] == 0
        return hits.in_map_space(np.where(is_buried, hits.normals, hits.sky[:, :3]))
