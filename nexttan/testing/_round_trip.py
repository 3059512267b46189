"""Whether a mesh came back from an exporter as it went in."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from nexttan._base._checks import Doubles, Floats, Mask, number
from nexttan._geometry._mesh import Mesh, checked_mesh
from nexttan._geometry._normals import with_unit_normals
from nexttan._geometry._tangents import tangents_and_repairs
from nexttan._geometry._winding import face_ranges
from nexttan.testing._matching import Matching, match_faces
from nexttan.testing._messages import angles, count_of, row_of

# The columns of a corner's values.
_UV, _NORMAL, _TANGENT, _SIGN, _IS_REPAIRED = slice(2), slice(2, 5), slice(5, 8), 8, 9
_FLOAT32_STEP = 2.0**-23


def assert_same_surface(
    actual: Mesh, expected: Mesh, *, degrees: float = 0.1, tolerance: float = 1e-5
) -> None:
    """Two meshes have the same faces, UVs and shading, whatever their order and splitting.

    Vertices may be welded, split or renumbered. Faces may be reordered or cut into triangles, and
    those without area may be dropped. The two may differ in `uv_origin`.

    Parameters
    ----------
    actual, expected : Mesh
        One without normals is smooth, and one without tangents has MikkTSpace's.
    degrees : float
        How far a normal or a tangent may turn.
    tolerance : float
        How far a UV may move, and a point as a share of the mesh's size.

    Raises
    ------
    AssertionError
        If they differ. Each line of its message is about one kind of difference.
    InputError
        If an argument is no `Mesh`, or a number is negative.

    Examples
    --------
    >>> square = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
    >>> quad = nt.Mesh(square, [[0, 1, 2, 3]], uvs=square[:, :2])
    >>> nt.testing.assert_same_surface(quad.with_tangents(), quad)
    >>> nt.testing.assert_same_surface(nt.Mesh(square, [0, 1, 2], uvs=square[:, :2]), quad)
    Traceback (most recent call last):
    AssertionError: 1 of 1 faces of expected are not covered exactly once. The first is face 0,
    which starts at (0, 0, 0).
    """
    __tracebackhide__ = True
    degrees, tolerance = (
        number("degrees", degrees, minimum=0),
        number("tolerance", tolerance, minimum=0),
    )
    meshes = {
        "actual": checked_mesh(actual, "actual"),
        "expected": checked_mesh(expected, "expected"),
    }
    if actual.uvs is None and expected.uvs is not None:
        raise AssertionError("actual has no UVs")
    values = {name: _corner_values(mesh) for name, mesh in meshes.items()}
    fine, coarse = sorted(meshes, key=lambda name: meshes[name].face_sizes is not None)
    gap = _gap(expected, tolerance)
    match = match_faces(meshes[fine], meshes[coarse], values[fine], values[coarse], gap)
    corners = {fine: match.fine, coarse: match.coarse}
    found, wanted = (values[name][corners[name]] for name in meshes)
    places = expected.per_corner("positions")[corners["expected"]]
    lines = list(_about_faces(match, meshes, fine, coarse))
    has_uvs, has_same_faces = expected.uvs is not None, not lines
    if match.strays.any():
        lines += _about_place(actual, expected, gap)
    lines += _about_corners(found, wanted, places, degrees, tolerance, has_uvs, has_same_faces)
    if lines:
        raise AssertionError("\n".join(lines))


def _corner_values(mesh: Mesh) -> Floats:
    values = np.zeros((mesh.corner_count, 10), np.float32)
    values[:, _NORMAL] = with_unit_normals(mesh).per_corner("normals")
    if mesh.uvs is not None:
        values[:, _UV] = mesh.per_corner("uvs")
        if mesh.uv_origin == "top-left":
            values[:, 1] = 1 - values[:, 1]
        tangents, values[:, _IS_REPAIRED] = tangents_and_repairs(mesh)
        values[:, 5:9] = np.nan_to_num(tangents if mesh.tangents is None else mesh.tangents)
    return values


def _gap(mesh: Mesh, tolerance: float) -> float:
    points = mesh.per_corner("positions").astype(np.float64)
    size = np.ptp(points, axis=0).max() if len(points) else 0
    return float(max(tolerance * size, _FLOAT32_STEP * np.abs(points).max(initial=0))) or 1.0


def _about_faces(match: Matching, meshes: dict[str, Mesh], fine: str, coarse: str) -> Iterator[str]:
    for name, bad, fault in (
        (coarse, match.reversed, f"are wound the other way in {fine}"),
        (coarse, match.uncovered & ~match.reversed, "are not covered exactly once"),
        (fine, match.strays, f"are not in {coarse}"),
    ):
        for face in np.flatnonzero(bad)[:1].tolist():
            start = row_of(meshes[name].per_corner("positions"), face_ranges(meshes[name])[0][face])
            yield (
                f"{count_of(bad)} faces of {name} {fault}. "
                f"The first is face {face}, which starts at {start}."
            )


def _about_place(actual: Mesh, expected: Mesh, gap: float) -> Iterator[str]:
    """A hint if the bounds differ as those of another unit or up axis do."""
    if not actual.corner_count or not expected.corner_count:
        return
    found, wanted = (mesh.per_corner("positions").astype(float) for mesh in (actual, expected))
    scale = np.ptp(found, axis=0).max() / max(np.ptp(wanted, axis=0).max(), gap)

    def fits(points: Doubles) -> bool:
        offsets = [end(found, axis=0) - scale * end(points, axis=0) for end in (np.min, np.max)]
        return bool(scale > 0 and np.abs(offsets).max() <= 4 * gap * scale)

    turned = (wanted[:, [0, 2, 1]] * signs for signs in ((1, -1, 1), (1, 1, -1)))
    is_turned = not fits(wanted) and any(map(fits, turned))
    hints = ["is turned between Y up and Z up"] * is_turned
    if f"{scale:.3g}" != "1" and (is_turned or fits(wanted)):
        hints.append(f"is {scale:.3g} times as large")
    if hints:
        yield f"By its bounds, actual {' and '.join(hints)}."


def _about_corners(
    found: Floats,
    wanted: Floats,
    places: Floats,
    degrees: float,
    tolerance: float,
    has_uvs: bool,
    has_same_faces: bool,
) -> Iterator[str]:
    """Tangents follow from faces, UVs and normals, so they are judged only if those are right."""

    def line(bad: Mask, fault: str, columns: slice) -> str:
        first = int(np.argmax(bad))
        has, should = (row_of(values[:, columns], first) for values in (found, wanted))
        return (
            f"{count_of(bad)} corners have {fault}. "
            f"The first, at {row_of(places, first)}, has {has} and should have {should}."
        )

    def moved(uvs: Floats) -> Mask:
        slack = tolerance + _FLOAT32_STEP * (1 + np.abs(wanted[:, _UV]))
        return np.asarray((np.abs(uvs - wanted[:, _UV]) > slack).any(axis=1) & has_uvs)

    if (bad_uvs := moved(found[:, _UV])).any():
        is_flipped = not moved(found[:, _UV] * (1, -1) + (0, 1)).any()
        hint = " All would pass with v flipped: is uv_origin heeded?" * is_flipped
        yield line(bad_uvs, "other UVs (given here with v up)", _UV) + hint
    if (bad_normals := angles(found[:, _NORMAL], wanted[:, _NORMAL]) > degrees).any():
        yield line(bad_normals, f"normals that are over {degrees:g} degrees off", _NORMAL)
    if has_uvs and has_same_faces and not (bad_uvs | bad_normals).any():
        sound = wanted[:, _IS_REPAIRED] == 0
        turned = sound & (angles(found[:, _TANGENT], wanted[:, _TANGENT]) > degrees)
        mirrored = sound & (found[:, _SIGN] * wanted[:, _SIGN] <= 0)
        if (turned | mirrored).any():
            only_signs = not turned.any() and (mirrored == sound).all()
            hint = " Every sign is negated: is v flipped on one side only?" * bool(only_signs)
            yield line(turned | mirrored, "other tangents", slice(5, 9)) + hint
