"""Emitted colour, in linear light."""

from nexttan._baking._hits import SurfaceHits
from nexttan._baking.passes._pass import BakePass
from nexttan._base._checks import Floats


class EmissionPass(BakePass):
    meaning = "The light that the high mesh gives off."
    background, kind, slots = (0, 0, 0), "color", ("emission",)

    def shade(self, hits: SurfaceHits) -> Floats:
        return hits.by_part(3, lambda part, places: part.value_at("emission", places))
