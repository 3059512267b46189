"""The gap between the two meshes."""

from nexttan._baking._hits import SurfaceHits
from nexttan._baking.passes._pass import BakePass, ValueRange
from nexttan._base._checks import Floats


class HeightPass(BakePass):
    meaning = "How far outside the low mesh the high one is."
    shades_misses = True

    @property
    def range(self) -> ValueRange:
        reach = max(pair.reach for pair in self.scene.pairs)
        return (-reach,), (reach,)

    def shade(self, hits: SurfaceHits) -> Floats:
        return hits.heights
