"""The surface that best has given normals, as heights over scattered points of a mesh."""

from typing import NamedTuple

import numpy as np

from nexttan import _core
from nexttan._base._checks import Floats, Indices, packed

_NEIGHBOURS = 6  # NT_NEIGHBOURS


class SurfaceFit(NamedTuple):
    heights: Floats
    """Along each point's ray."""
    misfits: Floats
    """For each pair, the sine of the angle by which its step leaves the surface."""


def link_points(positions: Floats, rays: Floats, reaches: Floats) -> tuple[Indices, Indices]:
    """An order in which any run of points lies close together, and (n, 2) neighbours in it."""
    count = len(positions)
    order, pairs = np.empty(count, np.uint32), np.empty((_NEIGHBOURS * count, 2), np.uint32)
    found = _core.link_points(packed(positions), packed(rays), count, reaches, order, pairs)
    return order, pairs[:found]


def fit_surface(
    positions: Floats, rays: Floats, normals: Floats, pairs: Indices, *, pull: float, steps: int
) -> SurfaceFit:
    """The points are in the order of `link_points`. See csrc/core/fit/surface.h."""
    fit = SurfaceFit(np.empty(len(positions), np.float32), np.empty(len(pairs), np.float32))
    cloud = packed(positions), packed(rays), len(positions)
    _core.fit_surface(*cloud, packed(normals), pairs, len(pairs), pull, steps, *fit)
    return fit
