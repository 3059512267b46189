"""A bake's options, checked once before any work is done."""

from dataclasses import dataclass
from typing import get_args

from nexttan._base._checks import choice, image_size, number, whole_number
from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_DISTANCE, MAX_IMAGE_SIDE, MAX_SAMPLES
from nexttan._frames._engines import find_target
from nexttan._frames._surface import TangentSource
from nexttan._geometry._mesh_arrays import QuadRule
from nexttan._maps._axes import SAME_AXES, axes_matrix
from nexttan._maps._conventions import MapSpace


@dataclass
class Settings:
    """See `nexttan.bake`."""

    size: int | tuple[int, int]
    space: MapSpace
    target: str
    front: float | None
    back: float | None
    has_cage: bool
    samples: int
    padding: int
    axes: str
    quads: QuadRule
    tangents: TangentSource

    def __post_init__(self) -> None:
        self.width, self.height = image_size("size", self.size)
        self.samples = whole_number("samples", self.samples, minimum=1, maximum=MAX_SAMPLES)
        self.padding = whole_number("padding", self.padding, minimum=0, maximum=MAX_IMAGE_SIDE)
        self.front, self.back = _distance("front", self.front), _distance("back", self.back)
        self.to_axes = axes_matrix(self.axes)
        find_target(self.target)
        choice("space", self.space, get_args(MapSpace))
        choice("quads", self.quads, get_args(QuadRule))
        choice("tangents", self.tangents, get_args(TangentSource))
        if self.space == "tangent" and (self.to_axes != axes_matrix(SAME_AXES)).any():
            raise InputError(
                f"axes is {self.axes!r}, but only an object-space map has a choice of axes; "
                "in tangent space, the target decides which way green points"
            )
        if self.has_cage and self.front is not None:
            raise InputError("front cannot be given with a cage, since rays start on the cage")


def _distance(name: str, value: float | None) -> float | None:
    return None if value is None else number(name, value, minimum=0, maximum=MAX_DISTANCE)
