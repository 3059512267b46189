"""How far the shading normal jumps across each UV seam.

A seam is a soft edge across which the UVs, the tangents or the map change. Two jumps there are no
fault. A map that is baked from a sharp model onto smooth normals puts the edge's crease back, so
the sides may also agree once the crease is unfolded. And texels never line up across a seam, so the
sides may differ by as much as each differs from its own next texel.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nexttan._base._checks import Doubles, Floats, Mask
from nexttan._base._progress import steps
from nexttan._base._vectors import dots, unit
from nexttan._frames._engines import TANGENT_BASES, TargetName
from nexttan._frames._surface import Surface, TangentSource, prepare_surface
from nexttan._geometry._angles import angular_error
from nexttan._geometry._edges import (
    HARD_GAP,
    UV_GAP,
    Corners,
    SharedEdges,
    area_vectors,
    shared_edges,
)
from nexttan._geometry._mesh import Mesh
from nexttan._maps._sampling import sample
from nexttan._maps._texels import normal_image

ALONG = (np.arange(7) + 0.5) / 7  # where each edge is read
CREASE_COSINE = np.cos(np.radians(30))
_EDGES_AT_ONCE = 1 << 14


class MappedSurface(NamedTuple):
    """`read` gives decoded normals, y up, at (..., 2) of the surface's UVs, and the 2 x 2 matrix
    `to_texels` takes a step in those UVs to a step in texels."""

    surface: Surface
    read: Callable[[Floats], Floats]
    to_texels: Doubles


class Seams(NamedTuple):
    """One row for each edge of a seam. Degrees are medians along the edge."""

    surfaces: Corners
    """(edges, 2): which surface lies on each side."""
    faces: Corners
    """(edges, 2): and which face of the mesh that it was prepared from."""
    midpoints: Doubles
    lengths: Doubles
    degrees: Floats
    """The jump in the shading normal."""
    excess: Floats
    """What the map's own detail leaves unexplained of that jump: the figure to set a limit on."""


class Side(NamedTuple):
    """(edges, samples, ...): shading normals on the edge and a texel in, the map's own normals
    there, and by how many degrees those change from one texel to the next."""

    on_edge: Floats
    inside: Floats
    texels: Floats
    detail: Floats


def measure_seams(
    mesh: Mesh, normals: ArrayLike, target: TargetName, *, tangents: TangentSource = "shipped"
) -> Seams:
    """The seams of a mesh under a repeating (height, width, 3) map of decoded normals, y up."""
    image = normal_image("normals", normals)
    mapped = MappedSurface(
        prepare_surface(mesh, target, tangents=tangents),
        lambda uvs: sample(image, uvs, uv_origin=mesh.uv_origin),
        np.diag(np.array(image.shape[1::-1], np.float64)),
    )
    return measure_edges([mapped], seam_edges([mapped.surface]))


def seam_edges(surfaces: Sequence[Surface]) -> SharedEdges:
    """The seams within and between surfaces, whose corners are numbered on from one to the next."""
    edges = shared_edges(np.concatenate([surface.positions for surface in surfaces]))
    uvs = np.concatenate([surface.uvs for surface in surfaces])
    frames = np.concatenate([surface.packed_frames for surface in surfaces])
    owners = _owners(surfaces, edges.starts // 3)[0]
    parted = edges.splits(uvs, UV_GAP) | (owners[:, 0] != owners[:, 1])
    # Derivatives change at every edge, but only their sign at a mirror's.
    parted |= edges.splits(frames[..., 9:], 1)
    if surfaces[0].basis in TANGENT_BASES:
        parted |= edges.splits(frames[..., :3], HARD_GAP)
    edges = edges.where(parted)
    return edges.where(~edges.splits(frames[..., 6:9], HARD_GAP))


def measure_edges(mapped: Sequence[MappedSurface], edges: SharedEdges) -> Seams:
    """The jump at each of `seam_edges`."""
    surfaces = [each.surface for each in mapped]
    positions = np.concatenate([surface.positions for surface in surfaces])
    triangles = edges.starts // 3
    start, end = (positions.reshape(-1, 3)[pairs[:, 0]].astype(np.float64) for pairs in edges)
    degrees, excess = np.empty((2, len(start)), np.float32)
    for some in steps(len(start), _EDGES_AT_ONCE, None):
        near, far = (
            _read_sides(mapped, edges.starts[some, k], edges.ends[some, k]) for k in (0, 1)
        )
        facing = (unit(area_vectors(positions[triangles[some, k]])) for k in (0, 1))
        jumps = side_jumps(near, far, unit(end[some] - start[some]), *facing)
        degrees[some] = np.median(jumps, axis=1)
        excess[some] = np.median(jumps - near.detail - far.detail, axis=1).clip(0)
    faces = np.concatenate([surface.faces for surface in surfaces]).astype(np.intp)[triangles]
    lengths = np.linalg.norm(end - start, axis=1)
    owners = _owners(surfaces, triangles)[0]
    return Seams(owners, faces, (start + end) / 2, lengths, *np.nan_to_num([degrees, excess]))


def _owners(surfaces: Sequence[Surface], triangles: Corners) -> tuple[Corners, Corners]:
    """The surface that each triangle belongs to, and its number there."""
    firsts = np.cumsum([0] + [len(surface.faces) for surface in surfaces])
    owners = np.searchsorted(firsts, triangles, side="right") - 1
    return owners, triangles - firsts[owners]


def _read_sides(mapped: Sequence[MappedSurface], starts: Corners, ends: Corners) -> Side:
    owners, triangles = _owners([each.surface for each in mapped], starts // 3)
    normals = np.empty((len(starts), len(ALONG), 3), np.float32)
    whole = Side(normals, normals.copy(), normals.copy(), normals[..., 0].copy())
    for owner in np.unique(owners):
        own: Mask = owners == owner
        side = read_side(mapped[owner], triangles[own], starts[own] % 3, ends[own] % 3)
        for everywhere, here in zip(whole, side, strict=True):
            everywhere[own] = here
    return whole


def read_side(mapped: MappedSurface, triangles: Corners, start: Corners, end: Corners) -> Side:
    surface, corner, share = mapped.surface, np.eye(3), ALONG[:, None]
    weights = (1 - share) * corner[start, None] + share * corner[end, None]
    uvs = surface.uvs_at(triangles[:, None], weights)
    first, second, third = (surface.uvs[triangles, k] for k in (start, end, 3 - start - end))
    along, inward = _texel_steps(mapped.to_texels, second - first, third - first)

    offsets = np.stack([0 * inward, inward, 2 * inward, inward + along])
    texels = mapped.read((uvs + offsets).astype(np.float32))
    texels[~texels.any(axis=-1), 2] = 1
    on_edge, inside = surface.to_world(texels[:2], triangles[:, None], weights)
    return Side(on_edge, inside, texels[1], angular_error(texels[1], texels[2:]).max(axis=0))


def _texel_steps(to_texels: Doubles, edge: Floats, to_third: Floats) -> tuple[Doubles, Doubles]:
    """The steps in UV, (edges, 1, 2), that go one texel along each edge and into its triangle."""
    along = unit(edge @ to_texels.T)
    across = along[:, ::-1] * (-1, 1)
    across *= np.sign(dots(across, to_third @ to_texels.T))[:, None]
    to_uvs = np.linalg.pinv(to_texels).T
    return (along @ to_uvs)[:, None], (across @ to_uvs)[:, None]


def side_jumps(
    near: Side, far: Side, axis: Doubles, facing: Doubles, far_facing: Doubles
) -> Floats:
    """Degrees between the sides, as they are or with the far face turned into the near's plane."""
    cos, sin = dots(far_facing, facing), dots(np.cross(far_facing, facing), axis)
    cos[(cos == 0) & (sin == 0)] = 1  # a face without area has no plane

    def unfolded(v: Floats) -> Doubles:
        k, c, s = axis[:, None], cos[:, None, None], sin[:, None, None]
        turned: Doubles = c * v + s * np.cross(k, v) + (1 - c) * dots(k, v)[..., None] * k
        return turned

    jumps = np.minimum(
        angular_error(near.on_edge, far.on_edge), angular_error(near.on_edge, unfolded(far.on_edge))
    )
    # A bevel that is narrower than a texel leaves the edge's own texels half turned.
    past_bevel = angular_error(near.inside, unfolded(far.inside))
    return np.minimum(jumps, past_bevel, out=jumps, where=cos[:, None] < CREASE_COSINE)
