"""Occlusion, roughness and metalness, packed as glTF has them."""

import numpy as np

from nexttan._baking._hits import SurfaceHits
from nexttan._baking._parts import HighPart, PartPlaces
from nexttan._baking.passes._pass import BakePass
from nexttan._base._checks import Floats


class MaterialPass(BakePass):
    meaning = "The high material's occlusion in red, roughness in green and metalness in blue."
    background, slots = (1, 1, 0), ("occlusion", "roughness", "metalness")

    def shade(self, hits: SurfaceHits) -> Floats:
        return hits.by_part(3, self._packed)

    def _packed(self, part: HighPart, places: PartPlaces) -> Floats:
        channels = np.broadcast_arrays(*(part.value_at(slot, places) for slot in self.slots))
        return np.concatenate(channels, axis=-1)
