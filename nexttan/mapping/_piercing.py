"""Cuts the few faces that a projection's axis passes through, so that each pole is a vertex.

Such a face holds every longitude, and no choice of UVs at its corners can show that.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Doubles
from nexttan._base._vectors import unit
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._welding import distinct_points
from nexttan._geometry._winding import face_ranges
from nexttan.mapping._placement import Placement

Numbers = NDArray[np.intp]


def fan_pierced_faces(
    mesh: Mesh, candidates: Numbers, placement: Placement, axis_radius: float
) -> Mesh:
    """`mesh` with each candidate that is really pierced replaced by a fan. It must have no UVs."""
    starts, sizes = face_ranges(mesh)
    # One entry for each edge of the candidates, from `corners` to ``corners[following]``.
    owner = np.repeat(np.arange(len(candidates)), sizes[candidates])
    firsts = np.cumsum(sizes[candidates]) - sizes[candidates]
    turn = np.arange(len(owner)) - firsts[owner]
    corners = starts[candidates][owner] + turn
    following = firsts[owner] + (turn + 1) % sizes[candidates][owner]

    points = mesh.positions[mesh.indices[corners]]
    flat = placement.local(points)[:, :2]
    weights, blades = _axis_weights(flat, following, owner, firsts, axis_radius)
    cut = np.logical_or.reduceat(blades, firsts)
    hubs = np.add.reduceat(weights[:, None] * points, firsts)[cut].astype(np.float32)
    distinct, hub_vertex = distinct_points(hubs)  # an edge's two faces share one

    # New corners are numbered after the old ones, one for each cut face.
    hub_corner = mesh.corner_count + np.cumsum(cut) - 1
    fans = np.stack([corners, corners[following], hub_corner[owner]], axis=1)[blades]
    order, sizes = _replace_faces(sizes, candidates[owner[blades]], fans)
    attributes: dict[str, Any] = {}
    for kind in "normal", "color":
        values, own = getattr(mesh, f"{kind}s"), getattr(mesh, f"{kind}_indices")
        if values is None:
            continue
        rows = mesh.indices if own is None else own
        blended = np.add.reduceat(weights[:, None] * values[rows[corners]], firsts)[cut]
        if kind == "normal":
            blended = unit(blended, placement.axis)
        if own is None:
            blended = blended[distinct]
        else:
            new_rows = len(values) + np.arange(len(blended))
            attributes[f"{kind}_indices"] = np.concatenate([rows, new_rows])[order]
        attributes[f"{kind}s"] = np.concatenate([values, blended])
    return Mesh(
        np.concatenate([mesh.positions, hubs[distinct]]),
        np.concatenate([mesh.indices, mesh.vertex_count + hub_vertex])[order],
        face_sizes=sizes,
        uv_origin=mesh.uv_origin,
        **attributes,
    )


def _axis_weights(
    a: Doubles, following: Numbers, owner: Numbers, firsts: Numbers, axis_radius: float
) -> tuple[Doubles, NDArray[np.bool_]]:
    """The blend of each face's corners that lies on the axis, and the edges that make its fan.

    `a` holds the corners as seen along the axis. The weights are mean value coordinates (Floater,
    2003). A face gets no fan unless the axis sees all its edges from the same side.
    """

    def count(flags: NDArray[Any]) -> NDArray[Any]:
        return np.add.reduceat(flags.astype(float), firsts)[owner]

    b = a[following]
    radii = np.sqrt((a * a).sum(axis=1))
    cross, dot = a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0], (a * b).sum(axis=1)
    through = (dot < 0) & (np.abs(cross) <= axis_radius * (radii + radii[following]))
    one_way = (count((cross > 0) & ~through) == 0) | (count((cross < 0) & ~through) == 0)
    blades = one_way & (count(through) <= 1) & (cross != 0) & ~through

    # tan(angle / 2) for each edge. An edge through the axis outweighs all the others.
    spans = np.abs(cross) / np.where(blades, radii * radii[following] + dot, np.inf).clip(1e-300)
    spans = np.where(count(through) > 0, through, spans)
    weights = spans.copy()
    weights[following] += spans
    weights /= radii
    return weights / np.where(count(blades) > 0, count(weights), np.inf), blades


def _replace_faces(sizes: Numbers, faces: Numbers, triangles: Numbers) -> tuple[Numbers, Numbers]:
    """The corners and face sizes once each of `triangles` stands where its entry of `faces` was."""
    kept = np.ones(len(sizes), bool)
    kept[faces] = False
    corners = np.flatnonzero(np.repeat(kept, sizes))
    corners_before = np.cumsum(sizes * kept)[faces]
    return (
        np.insert(corners, np.repeat(corners_before, 3), triangles.ravel()),
        np.insert(sizes[kept], np.cumsum(kept)[faces], 3),
    )
