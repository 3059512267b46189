"""A bake's options, checked once before any work is done."""

from dataclasses import dataclass

from nexttan._base._checks import image_size, number, whole_number
from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_DISTANCE, MAX_IMAGE_SIDE, MAX_SAMPLES
from nexttan._frames._map_frame import MapFrame


@dataclass
class BakeSettings:
    """See `nexttan.bake`."""

    frame: MapFrame
    size: int | tuple[int, int]
    front: float | None
    back: float | None
    has_cage: bool
    samples: int
    padding: int

    def __post_init__(self) -> None:
        self.width, self.height = image_size("size", self.size)
        self.samples = whole_number("samples", self.samples, minimum=1, maximum=MAX_SAMPLES)
        self.padding = whole_number("padding", self.padding, minimum=0, maximum=MAX_IMAGE_SIDE)
        self.front, self.back = _distance("front", self.front), _distance("back", self.back)
        if self.has_cage and self.front is not None:
            raise InputError("front cannot be given with a cage, since rays start on the cage")


def _distance(name: str, value: float | None) -> float | None:
    return None if value is None else number(name, value, minimum=0, maximum=MAX_DISTANCE)
