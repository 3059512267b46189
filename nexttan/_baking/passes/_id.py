"""A flat colour for each part."""

import colorsys
import hashlib

import numpy as np

from nexttan._baking._hits import SurfaceHits
from nexttan._baking.passes._pass import BakePass
from nexttan._base._checks import Floats


class IdPass(BakePass):
    meaning = "A colour for each part or material of the high mesh."
    background = (0, 0, 0)

    def shade(self, hits: SurfaceHits) -> Floats:
        return hits.by_part(3, lambda part, _: id_color(part.label))


def id_color(label: str) -> Floats:
    """A vivid 8-bit colour that depends on nothing but the name, so it outlasts any other edit.

    Names that differ only in a number at their end get hues a golden angle apart.
    """
    stem = label.rstrip("0123456789")
    number = int(label[len(stem) :][-9:] or 0)
    hue = hashlib.sha256(stem.encode(errors="replace")).digest()[0]
    saturation, value = hashlib.sha256(label.encode(errors="replace")).digest()[1:3]
    rgb = colorsys.hsv_to_rgb(
        (hue / 256 + 0.618034 * number) % 1, 1 - saturation / 512, 1 - value / 512
    )
    return (np.round(np.multiply(rgb, 255)) / 255).astype(np.float32)
