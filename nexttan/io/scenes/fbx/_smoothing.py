"""Normals for a mesh that stores none, from its smoothing groups or its hard edges."""

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Floats
from nexttan._base._errors import InputError
from nexttan._geometry._normals import normals
from nexttan.io.scenes.fbx._polygons import LayerValues, Polygons
from nexttan.io.scenes.fbx._records import Integers, Record

Numbers = NDArray[np.intp]


def smoothed_normals(
    geometry: Record, element: Record, polygons: Polygons, positions: Floats
) -> LayerValues | None:
    """Corners that meet across smooth edges share a normal."""
    if not (stored := element.array(b"Smoothing")) or not stored.count:
        return None
    vertices, following = polygons.stored_indices.astype(np.int64), polygons.following
    low, high = np.sort([vertices, vertices[following]], axis=0)
    edges = low * polygons.vertex_count + high  # each corner names the edge that starts at it
    faces = np.arange(len(edges))[polygons.corners]
    order = faces[np.argsort(edges[faces], kind="stable")]
    is_shared = edges[order[1:]] == edges[order[:-1]]
    a, b = order[:-1][is_shared], order[1:][is_shared]

    flags, mapping = stored.integers(), element.text(b"MappingInformationType")
    if mapping == b"ByEdge":
        is_smooth = np.isin(edges[a], edges[_soft_edges(geometry, flags, len(edges))])
    else:  # as in 3ds Max, a face is in the groups whose bits it has
        groups = np.zeros(len(edges), np.int32)
        groups[polygons.corners] = polygons.per_corner(flags, mapping, b"Smoothing")
        is_smooth = (groups[a] & groups[b]) != 0
    a, b = a[is_smooth], b[is_smooth]
    ends = np.where(vertices[a] == vertices[b], [b, following[b]], [following[b], b])
    fans = _components(len(edges), np.concatenate([a, following[a]]), ends.ravel())

    firsts, indices = np.unique(fans[polygons.corners], return_inverse=True)
    values = normals(positions[vertices[firsts]], indices, face_sizes=polygons.sizes, weld=False)
    return LayerValues(values, indices.astype(np.uint32))


def _soft_edges(geometry: Record, flags: Integers, corner_count: int) -> Integers:
    stored = geometry.array(b"Edges")
    corners = stored.integers() if stored else flags[:0]
    if len(corners) != len(flags) or not 0 <= corners.min() <= corners.max() < corner_count:
        raise InputError("its Smoothing does not fit its Edges, and it has no normals")
    soft: Integers = corners[flags != 0]
    return soft


def _components(count: int, a: Numbers, b: Numbers) -> Numbers:
    """For each item, the least that the pairs (a, b) lead to from it."""
    roots = np.arange(count)
    while (is_apart := roots[a] != roots[b]).any():
        a, b = a[is_apart], b[is_apart]
        np.minimum.at(roots, np.maximum(roots[a], roots[b]), np.minimum(roots[a], roots[b]))
        while not np.array_equal(above := roots[roots], roots):
            roots = above
    return roots
