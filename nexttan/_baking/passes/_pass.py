"""What a pass provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from nexttan._baking._hits import SurfaceHits
from nexttan._baking._pair import BakePair
from nexttan._baking._settings import BakeSettings
from nexttan._base._checks import Doubles, Floats

#: What 0 and full scale stand for in an integer image, for each channel.
ValueRange = tuple[tuple[float, ...], tuple[float, ...]]


class BakeScene(NamedTuple):
    """All that is baked in one go, so that its maps and tiles can share their scales."""

    pairs: Sequence[BakePair]
    settings: BakeSettings
    origin: Doubles
    """Where in the world the space of the bake has its origin."""


class BakePass(ABC):
    """One map. Its samples are averaged and padded like those of any other."""

    #: What it holds, for a report.
    meaning: ClassVar[str]
    #: A texel with no sample. Its length is the number of channels.
    background: ClassVar[tuple[float, ...]] = (0,)
    #: Directions are averaged as such, and only colour is stored through the sRGB curve.
    kind: ClassVar[Literal["direction", "color", "data"]] = "data"
    #: Whether the low surface can stand in where a ray missed. If not, such texels are padded.
    shades_misses: ClassVar[bool] = False
    #: The slots of the high mesh's materials that it reads.
    slots: ClassVar[tuple[str, ...]] = ()

    def __init__(self, scene: BakeScene) -> None:
        self.scene = scene

    @property
    def range(self) -> ValueRange | None:
        """None for directions, and for values from 0 to 1."""
        return None

    @abstractmethod
    def shade(self, hits: SurfaceHits) -> Floats:
        """(n, channels), or (n,) for one."""


def common_bounds(boxes: Iterable[Doubles]) -> Doubles:
    """Of (2, 3) boxes."""
    corners = np.concatenate(list(boxes))
    return np.array([corners.min(axis=0), corners.max(axis=0)])
