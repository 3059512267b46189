"""Pairs of points that face each other across the UV seams and hard edges of a map's meshes.

Across a seam, the right reading gives equal normals. Across a hard edge, a baked bevel turns the
two sides towards each other. A soft seam between faces that meet at a crease is left out: there,
the right reading of a thin bevel gives the larger jump.
"""

from collections.abc import Sequence

import numpy as np

from nexttan._base._checks import Doubles, Floats, Mask
from nexttan._base._vectors import dots, unit
from nexttan._frames._map_points import Footprint, MapPoints, Numbers, Size, corner_values
from nexttan._frames._surface import uv_areas
from nexttan._geometry._edges import UV_GAP, SharedEdges, area_vectors, shared_edges
from nexttan._geometry._normals import with_normals

_MOST_PAIRS = 1500
_FEWEST_PAIRS, _FEWEST_EDGES = 64, 6  # fewer would agree by chance
_SMOOTH, _HARD = 0.05, 0.5  # distances between unit normals: 3 and 30 degrees
_INSET = 1.0  # texels


def border_points(grid: MapPoints, size: Size) -> MapPoints | None:
    """Spread evenly along the borders of the meshes of `grid`, on an image of `size`."""
    footprints = grid.footprints
    positions, normals, texels = _corners(footprints, grid, size)
    edges = shared_edges(positions)
    edges = edges.where(_is_border(edges, positions, normals, texels / np.float32(max(size))))
    start, end = (positions.reshape(-1, 3)[corners[:, 0]] for corners in edges)
    totals = np.cumsum(np.linalg.norm(end - start, axis=1), dtype=np.float64)
    count = min(_MOST_PAIRS, len(grid) // 4)
    if count < _FEWEST_PAIRS or len(totals) < _FEWEST_EDGES or not totals[-1] > 0:
        return None
    distances = (np.arange(count) + 0.5) * (totals[-1] / count)
    which = np.searchsorted(totals, distances)
    along = np.repeat(0.1 + 0.8 * (np.arange(count) * 0.618034 % 1), 2)
    starts, ends = edges.starts[which].reshape(-1), edges.ends[which].reshape(-1)
    triangles = starts // 3
    weights = _inset(texels[triangles], starts % 3, ends % 3, along)
    places = (texels[triangles] * weights[..., None]).sum(axis=1)
    columns, rows = np.floor(places).clip(0, np.subtract(size, 1)).astype(np.intp).T
    firsts = np.cumsum([0] + [footprint.mesh.face_count for footprint in footprints])
    owners = np.searchsorted(firsts, triangles, side="right") - 1
    pairs = np.arange(2 * count, dtype=np.uint32).reshape(-1, 2)
    found = owners, triangles - firsts[owners], weights, rows * size[0] + columns
    return MapPoints(footprints, grid.quads, size, *found, pairs, grid.origins)


def _corners(footprints: Sequence[Footprint], grid: MapPoints, size: Size) -> list[Floats]:
    """Of every triangle: the positions, the unit normals, and the columns and rows."""
    parts = []
    for footprint, origin in zip(footprints, grid.origins, strict=True):
        positions = (corner_values(footprint.mesh, "positions") - origin[:3]) / origin[3]
        normals = unit(corner_values(with_normals(footprint.mesh), "normals"))
        uvs = np.concatenate([uvs for _, uvs in footprint.batches()])
        if footprint.mesh.uv_origin == "bottom-left":
            uvs[..., 1] = 1 - uvs[..., 1]
        parts.append((positions, normals, uvs.clip(-1, 2) * size))
    return [np.concatenate(each, dtype=np.float32) for each in zip(*parts, strict=True)]


def _is_border(edges: SharedEdges, positions: Floats, normals: Floats, uvs: Floats) -> Mask:
    is_border = edges.splits(normals, _HARD)
    seams = np.flatnonzero(edges.splits(uvs, UV_GAP) & ~edges.splits(normals, _SMOOTH))
    near, far = (unit(area_vectors(positions[edges.starts[seams, k] // 3])) for k in (0, 1))
    is_border[seams] = dots(near - far, near - far) < _HARD**2
    return is_border


def _inset(corners: Floats, start: Numbers, end: Numbers, along: Doubles) -> Floats:
    """The weights of a place `along` an edge, moved a texel towards the third corner."""
    each = np.arange(len(corners))
    lengths = np.linalg.norm(corners[each, end] - corners[each, start], axis=1)
    inward = np.minimum(_INSET * lengths / np.maximum(2 * np.abs(uv_areas(corners)), 1e-9), 0.5)
    weights = np.empty((len(corners), 3), np.float32)
    weights[each, start], weights[each, end] = (1 - inward) * (1 - along), (1 - inward) * along
    weights[each, 3 - start - end] = inward
    return weights
