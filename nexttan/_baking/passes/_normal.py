"""The normal map."""

from nexttan._baking._hits import SurfaceHits
from nexttan._baking.passes._pass import BakePass
from nexttan._base._checks import Floats


class NormalPass(BakePass):
    meaning = "The high mesh's normals, in the frame that the engine decodes."
    background, kind, shades_misses = (0, 0, 1), "direction", True

    def shade(self, hits: SurfaceHits) -> Floats:
        return hits.in_map_space(hits.normals)
