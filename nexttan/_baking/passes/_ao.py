"""Ambient occlusion."""

from nexttan._baking._hits import SurfaceHits
from nexttan._baking.passes._pass import BakePass
from nexttan._base._checks import Floats


class OcclusionPass(BakePass):
    meaning = "The share of the sky that each point sees. White is open."
    background = (1,)

    def shade(self, hits: SurfaceHits) -> Floats:
        return hits.sky[:, 3]
