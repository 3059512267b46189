"""The ways in which a tangent-space map can be read."""

from typing import Literal, NamedTuple, get_args

from nexttan._base._checks import Floats
from nexttan._base._publishing import top_level
from nexttan._frames._engines import Basis
from nexttan._frames._map_frame import MapFrame
from nexttan._frames._surface import TangentSource
from nexttan._geometry._mesh_arrays import QuadRule
from nexttan._maps._axes import axes_matrix
from nexttan._maps._conventions import Green, is_green_down

#: What red and green hold.
Axes = Literal["x,y", "x,-y", "y,x", "y,-x", "-x,-y", "-x,y", "-y,-x", "-y,x"]

#: The commoner first. Each of the last four is one of the first four with bumps for dents.
ORIENTATIONS: tuple[Axes, ...] = get_args(Axes)
GREENS: dict[Axes, Green] = {"x,y": "up", "x,-y": "down"}


@top_level
class Reading(NamedTuple):
    """One way to read a map: the options of those names in `rebase`, and what red and green hold.

    `axes` is "x,y" for green up, "x,-y" for green down, "-x,y" for inverted red, "y,x" for
    swapped channels, and so on.
    """

    basis: Basis = "mikktspace"
    tangents: TangentSource = "shipped"
    quads: QuadRule = "mikktspace"
    axes: Axes = "x,y"

    @classmethod
    def of(cls, frame: MapFrame, green: Green) -> "Reading":
        axes: Axes = "x,-y" if is_green_down(green) else "x,y"
        return cls(frame.basis, frame.tangents, frame.quads, axes)

    @property
    def frame(self) -> MapFrame:
        return MapFrame(self.basis, tangents=self.tangents, quads=self.quads)

    @property
    def green(self) -> Green | None:
        """Which way green points, if nothing else is inverted or swapped."""
        return GREENS.get(self.axes)

    @property
    def matrix(self) -> Floats:
        """The 2 x 2 matrix for which ``red_and_green @ matrix`` is x and y."""
        return axes_matrix(f"{self.axes},z")[:2, :2]


def hollowed(axes: Axes) -> Axes:
    """With both inverted, which turns bumps into dents."""
    return ORIENTATIONS[ORIENTATIONS.index(axes) - 4]


def is_swapped(axes: Axes) -> bool:
    """Whether red holds y."""
    return axes.endswith("x")
