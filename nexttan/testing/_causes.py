"""Why tangents are not MikkTSpace's. A cause is named only if it explains most of the fault."""

import dataclasses

import numpy as np

from nexttan._base._checks import Floats, Mask
from nexttan._geometry._gpu_mesh import on_corners
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._mesh_arrays import with_fields
from nexttan._geometry._tangents import tangents_and_repairs
from nexttan.testing._messages import angles


def against_mikktspace(mesh: Mesh, found: Floats) -> tuple[Floats, Floats, Mask]:
    """MikkTSpace's tangents, the degrees from them, and which signs differ."""
    wanted, repaired = tangents_and_repairs(mesh)
    errors = np.where(repaired, 0, angles(found[:, :3], wanted[:, :3]))
    return wanted, errors, (found[:, 3] != wanted[:, 3]) & ~repaired


def likely_cause(mesh: Mesh, found: Floats, wrong_signs: Mask, bad: Mask, degrees: float) -> str:
    """A sentence to append, or nothing."""
    other = "top-left" if mesh.uv_origin == "bottom-left" else "bottom-left"
    _, errors, signs = against_mikktspace(dataclasses.replace(mesh, uv_origin=other), found)  # type: ignore[arg-type]
    if not signs.any() and (errors <= degrees).all():
        return f" These are the tangents for uv_origin={other!r}: is v flipped on one side only?"
    if signs.sum() < wrong_signs.sum() / 2:
        return " Most signs suit the other uv_origin: is v flipped on one side only?"
    if _agree(found, tangents_and_repairs(mesh, "average")[0], degrees).all():
        return " These are plain averages at each vertex, which is not what bakers use."
    if _agree(found, tangents_and_repairs(mesh, "area")[0], degrees).all():
        return " These are weighted by area, which is meshoptimizer's default."
    if mesh.face_sizes is None:
        unexplained = ~_agree(found, _tangents_of_quads(mesh), degrees)
        if unexplained.sum() < bad.sum() / 2:
            return (
                " Were quads cut after their tangents were found, perhaps along another diagonal?"
            )
    if wrong_signs.sum() > bad.sum() / 2 and np.ptp(found[:, 3]) == 0:
        return " All have one sign: are mirrored UVs heeded?"
    return ""


def _agree(found: Floats, other: Floats, degrees: float) -> Mask:
    return np.asarray(
        (angles(found[:, :3], other[:, :3]) <= degrees) & (found[:, 3] == other[:, 3])
    )


def _tangents_of_quads(mesh: Mesh) -> Floats:
    """What each corner would have if triangles that follow each other along an edge were quads."""
    points = mesh.per_corner("positions").reshape(-1, 3, 3)
    equal = (points[:-1, :, None] == points[1:, None]).all(axis=3)  # [pair, first's, second's]
    is_first = np.append(equal.any(axis=2).sum(axis=1) == 2, False)
    for triangle in np.flatnonzero(is_first).tolist():  # none may be in two quads
        is_first[triangle + 1] &= not is_first[triangle]
    firsts, lone = np.flatnonzero(is_first), np.flatnonzero(~(is_first | np.roll(is_first, 1)))

    # Each half from its tip on. The shared edge becomes 1-3, which MikkTSpace leaves in a tie.
    near, far = (
        3 * half[:, None] + (equal[firsts].any(axis=axis).argmin(axis=1)[:, None] + [0, 1, 2]) % 3
        for half, axis in ((firsts, 2), (firsts + 1, 1))
    )
    quads = np.stack([near[:, 0], near[:, 1], far[:, 0], near[:, 2]], axis=1)
    corners = np.append(quads, 3 * lone[:, None] + [0, 1, 2])
    sizes = np.repeat(np.array([4, 3], np.uint32), [len(firsts), len(lone)])
    tangents = np.empty((mesh.corner_count, 4), np.float32)
    joined = on_corners(mesh, corners.astype(np.uint32))
    tangents[corners] = tangents_and_repairs(with_fields(joined, face_sizes=sizes))[0]
    tangents[far[:, 1:]] = tangents[near[:, :0:-1]]
    return tangents
