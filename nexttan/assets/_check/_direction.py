"""Which way a map's green points, with the help of the mesh where there is one."""

import numpy as np

from nexttan._base._checks import Doubles
from nexttan._base._vectors import unit
from nexttan._frames._green import GreenVote, vote_on_green
from nexttan._frames._surface import Surface, uv_areas
from nexttan._geometry._edges import area_vectors
from nexttan.assets._check._maps import LoadedMap, scatter
from nexttan.io._scene import Texture

_LEAST_LEAN = 0.05  # of vertex normals from their faces' own, along each axis
_CORRELATION = 0.7


def green_direction(loaded: LoadedMap) -> GreenVote:
    return _by_undone_smoothing(loaded) or vote_on_green(loaded.overview(), loaded.covered)


def _by_undone_smoothing(loaded: LoadedMap) -> GreenVote | None:
    """A hard surface that is baked onto smooth normals leans back towards its faces' own. Its curl
    misleads, but if red follows that lean, then green either follows it or opposes it."""
    totals = sum((_moments(loaded, *user) for user in loaded.users), np.zeros((4, 2)))
    area, of_lean, of_map, shared = totals
    if not ((of_lean > _LEAST_LEAN**2 * area) & (of_map > _LEAST_LEAN**2 * area)).all():
        return None
    red, green = shared / np.sqrt(of_lean * of_map)
    if min(red, abs(green)) < _CORRELATION:
        return None
    return GreenVote("up" if green > 0 else "down", "by how they undo the mesh's smoothing")


def _moments(loaded: LoadedMap, texture: Texture, surface: Surface) -> Doubles:
    """For x and y, the integrals over UV of 1, lean * lean, map * map and lean * map."""
    areas, origin = uv_areas(surface.uvs), surface.uv_origin
    if not areas.any():
        return np.zeros((4, 2))
    triangles, weights = scatter(np.abs(areas), min(16 * len(areas), 1 << 12))
    facing = unit(area_vectors(surface.positions[triangles]))
    lean = surface.to_tangent(facing, triangles, weights)[:, :2].astype(np.float64)
    # Green is judged against the UVs, even where the shipped sign is not theirs.
    up = 1 if origin == "bottom-left" else -1
    lean[:, 1] *= np.sign(up * areas[triangles] * surface.frames.signs[triangles, 0])
    texels = loaded.read(texture, surface.uvs_at(triangles, weights), origin, "up")[:, :2]
    products = np.nan_to_num([np.ones_like(lean), lean * lean, texels * texels, lean * texels])
    moments: Doubles = np.abs(areas).sum() * products.mean(axis=1)
    return moments
