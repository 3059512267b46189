"""A patch's normal map, from a height for each direction."""

from __future__ import annotations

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
    frame : Frame
        Where the patch lies, from `nexttan.frame`.
    a, b : float
        Half-extents in the tangent plane, which are the tangents of the half-angles.
    w, h : int
        The number of columns and of rows.
    height : callable
        From (n, 3) unit directions to (n,) heights, in the unit of `radius`. It is sampled at the
        texels' centres, and one texel beyond the edge, for central differences.
    radius : float
        The radius of the sphere at height 0.
    space : {"tangent", "object"}
        In tangent space z is the texel's own direction, x is the way that `i` grows there, and y is
        ``cross(z, x)``. A bare sphere is then (0, 0, 1) everywhere.
    progress : callable, optional
        Called with (texels done, texels in all).

    Raises
    ------
    InputError
        If `a`, `b`, `w` or `h` is not above 0, ``a*a + b*b`` is above 1, or ``radius + height`` is
        not finite and above 0.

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
