"""Base colour and opacity, in linear light."""

import numpy as np

from nexttan._baking._hits import SurfaceHits
from nexttan._baking._parts import HighPart, PartPlaces
from nexttan._baking.passes._pass import BakePass
from nexttan._base._checks import Floats


class ColorPass(BakePass):
    meaning = "The high mesh's base colour."
    background, kind, slots = (1, 1, 1, 1), "color", ("color",)

    def shade(self, hits: SurfaceHits) -> Floats:
        return hits.by_part(4, _base_color)


def _base_color(part: HighPart, places: PartPlaces) -> Floats:
    color, painted = part.value_at("color", places), part.colors_at(places)
    return color if painted is None else np.multiply(painted, color, out=painted)
