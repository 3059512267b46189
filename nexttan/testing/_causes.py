"""Why tangents are not MikkTSpace's. A cause is named only if it explains most of the fault."""

import dataclasses

import numpy as np

from nexttan._base._checks import Floats, Mask
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._mesh_arrays import CORNER_FIELDS, with_fields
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
    if wrong_signs.sum() > bad.sum() / 2 and np.ptp(found[:, 3]) == 0:
        return " All have one sign: are mirrored UVs heeded?"
    if _agree(found, tangents_and_repairs(mesh, "average")[0], degrees):
        return " These are plain averages at each vertex, which is not what bakers use."
    if _agree(found, tangents_and_repairs(mesh, "area")[0], degrees):
        return " These are weighted by area, which is meshoptimizer's default."
    if mesh.face_sizes is None:
        quads = _joined_into_quads(with_fields(mesh, tangents=found))
        assert quads.tangents is not None
        _, errors, signs = against_mikktspace(quads, quads.tangents)
        if (signs | (errors > degrees)).mean() < bad.mean() / 2:
            return " Were quads cut along another diagonal after their tangents were found?"
    return ""


def _agree(found: Floats, other: Floats, degrees: float) -> bool:
    return bool((angles(found[:, :3], other[:, :3]) <= degrees).all())


def _joined_into_quads(mesh: Mesh) -> Mesh:
    """With each triangle joined to the next, if they share an edge."""
    points = mesh.per_corner("positions").reshape(-1, 3, 3)
    equal = (points[:-1, :, None] == points[1:, None]).all(axis=3)
    is_first = np.append(equal.any(axis=2).sum(axis=1) == 2, False)
    for triangle in np.flatnonzero(is_first).tolist():
        is_first[triangle + 1] &= not is_first[triangle]
    firsts, lone = np.flatnonzero(is_first), np.flatnonzero(~(is_first | np.roll(is_first, 1)))
    tip, far = (equal[firsts].any(axis=axis).argmin(axis=1) for axis in (2, 1))
    # The shared edge is 1-3, which MikkTSpace does not take when the diagonals tie.
    places = np.stack([tip, (tip + 1) % 3, 3 + far, (tip + 2) % 3], axis=1)
    corners = np.append(3 * firsts[:, None] + places, 3 * lone[:, None] + np.arange(3))
    arrays = {name: getattr(mesh, name) for name in CORNER_FIELDS}
    carried = {name: values[corners] for name, values in arrays.items() if values is not None}
    sizes = np.repeat(np.array([4, 3], np.uint32), [len(firsts), len(lone)])
    return with_fields(mesh, face_sizes=sizes, **carried)
