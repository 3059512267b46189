"""A patch's normal map, from a height for each direction."""

from nexttan._base._checks import Doubles
from nexttan._base._progress import Progress
from nexttan._maps._conventions import MapSpace
from nexttan.patch._bakers import DirectionFunction
from nexttan.patch._frame import Frame
from nexttan.patch._window import Window


def normal_map(
    frame: Frame,
    a: float,
    b: float,
    w: int,
    h: int,
    height: DirectionFunction,
    *,
    radius: float = 1.0,
    space: MapSpace = "tangent",
    progress: Progress | None = None,
) -> Doubles:
    """A patch's (h, w, 3) float64 unit normals of the surface ``(radius + height(n)) * n``.

    Rows run along +e2, so ``[::-1]`` makes an image with green up. `Window.of_normals` scrolls.

    Parameters
    ----------
    frame, a, b, w, h
        As for `nexttan.dir`.
    height : callable
        From (n, 3) unit directions to (n,) heights, in the units of `radius`. It is sampled at the
        texels' centres, and one texel beyond the edge, for central differences.
    space : {"tangent", "object"}
        In tangent space z is the texel's own direction, x the way that `i` grows there, and y is
        ``cross(z, x)``, so a bare sphere is (0, 0, 1) everywhere.

    Examples
    --------
    >>> frame = nt.frame((0, 0, 1), (1, 0, 0))
    >>> slope = nt.patch.normal_map(frame, 0.01, 0.01, 3, 3, lambda n: 0.75 * n[:, 0])
    >>> slope[1, 1].round(3).tolist()
    [-0.6, 0.0, 0.8]
    """
    window = Window.of_normals(
        frame, a, b, w, h, height, radius=radius, space=space, progress=progress
    )
    return window._canvas
