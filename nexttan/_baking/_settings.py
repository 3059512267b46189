"""A bake's options, checked once before any work is done."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

from numpy.typing import ArrayLike

from nexttan._base._checks import Floats, choice, finite, image_size, number, reals, whole_number
from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_DISTANCE, MAX_IMAGE_SIDE, MAX_SAMPLES
from nexttan._frames._engines import TargetName
from nexttan._frames._map_frame import MapFrame
from nexttan._frames._surface import TangentSource
from nexttan._geometry._mesh_arrays import QuadRule
from nexttan._maps._axes import SAME_AXES, axes_matrix
from nexttan._maps._conventions import MapSpace

MapName = Literal[
    "normal",
    "ao",
    "bent",
    "thickness",
    "curvature",
    "position",
    "object",
    "height",
    "id",
    "color",
    "material",
    "emission",
]
MAP_NAMES: tuple[MapName, ...] = get_args(MapName)
IdSource = Literal["part", "material"]

#: Rays a texel for occlusion, bent normals and thickness.
DEFAULT_RAYS, MAX_RAYS = 128, 4096


@dataclass(kw_only=True)
class BakeSettings:
    """See `nexttan.bake`."""

    size: int | tuple[int, int]
    maps: Iterable[str]
    space: MapSpace
    target: TargetName
    axes: str
    quads: QuadRule
    tangents: TangentSource
    front: float | None
    back: float | None
    has_cage: bool
    two_sided: bool
    deskew: bool
    deskew_mask: ArrayLike | None
    samples: int
    padding: int
    rays: int
    ao_distance: float | None
    curvature_radius: float | None

    def __post_init__(self) -> None:
        self.names = _map_names(self.maps)
        self.to_axes = axes_matrix(self.axes)
        axes = SAME_AXES if self.space == "tangent" and "object" in self.names else self.axes
        self.frame = MapFrame(self.target, self.space, self.tangents, self.quads, axes)
        self.width, self.height = image_size("size", self.size)
        self.samples = whole_number("samples", self.samples, minimum=1, maximum=MAX_SAMPLES)
        self.padding = whole_number("padding", self.padding, minimum=0, maximum=MAX_IMAGE_SIDE)
        self.rays = whole_number("rays", self.rays, minimum=1, maximum=MAX_RAYS)
        for name in "front", "back", "ao_distance", "curvature_radius":
            if (value := getattr(self, name)) is not None:
                setattr(self, name, number(name, value, minimum=0, maximum=MAX_DISTANCE))
        self.mask = None if self.deskew_mask is None else _mask(self.deskew_mask)
        if self.has_cage and self.front is not None:
            raise InputError("front cannot be given with a cage, since rays start on the cage")


def _map_names(maps: Iterable[str]) -> tuple[MapName, ...]:
    given = maps.split(",") if isinstance(maps, str) else maps
    names = list(given) if isinstance(given, Iterable) else []
    if not names:
        raise InputError(f"maps is {maps!r}, but must name some of: {', '.join(MAP_NAMES)}")
    return tuple(dict.fromkeys(MAP_NAMES[choice("maps", name, MAP_NAMES)] for name in names))


def _mask(image: ArrayLike) -> Floats:
    mask: Floats = finite("deskew_mask", reals("deskew_mask", image))
    if mask.ndim != 2 or not mask.size:
        raise InputError(f"deskew_mask has shape {mask.shape}, but must be (height, width)")
    if mask.min() < 0 or mask.max() > 1:
        raise InputError("deskew_mask must run from 0 to 1; divide 8-bit values by 255")
    return mask
