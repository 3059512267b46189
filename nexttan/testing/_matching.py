"""Finds the triangles of one mesh among the faces of another, in any order and numbering.

However a polygon is cut, the area vectors of its triangles add up to its own. So each triangle pays
its area off a face that has its three points, and a face with a balance left is not covered. The
areas' moments add up in the same way, which shows an overlap that is as large as a hole.
"""

import itertools
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Doubles, Floats, Mask
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._triangulate import triangulate

Numbers = NDArray[np.intp]


class Matching(NamedTuple):
    """`fine` and `coarse` are the corners that are the same, in pairs."""

    fine: Numbers
    coarse: Numbers
    strays: Mask
    """For each fine face, whether a part of it is on no coarse one."""
    uncovered: Mask
    """For each coarse face, whether the fine ones fail to cover it exactly once."""
    reversed: Mask
    """For each coarse face, whether they cover it facing the other way."""


class _Cut(NamedTuple):
    """Triangles: their corners, faces, area vectors and centres, and the rounding of an area."""

    corners: Numbers
    faces: Numbers
    areas: Doubles
    centres: Doubles
    slacks: Doubles


def match_faces(
    fine: Mesh, coarse: Mesh, fine_values: Floats, coarse_values: Floats, gap: float
) -> Matching:
    """Points within `gap` are one. Of equal faces, that with the nearest corner values is taken."""
    points = np.concatenate([mesh.per_corner("positions") for mesh in (coarse, fine)], dtype="f8")
    coarse_labels, fine_labels = np.split(_clusters(points, gap), [coarse.corner_count])
    whole, cut = _cut(coarse, points[coarse_labels], gap), _cut(fine, points[fine_labels], gap)
    accounts = _accounts(whole, coarse_labels, coarse.face_count)
    corners_at = _corners_by_point(whole, coarse_labels)

    paid_to, strays, pairs = np.full(len(cut.faces), -1), np.zeros(fine.face_count, bool), []
    for number, (corners, own_face, area, _, slack) in enumerate(zip(*cut, strict=True)):
        at = [corners_at[label] for label in fine_labels[corners]]
        options = [
            (
                _runs_backward(*twins),
                np.abs(coarse_values[list(twins)] - fine_values[corners]).sum(),
                face,
                twins,
            )
            for face in min(at, key=len)
            for twins in itertools.product(*(faces.get(face, ()) for faces in at))
        ]
        has_area = np.linalg.norm(area) > slack
        if options:
            *_, face, twins = min(options)
            paid_to[number] = accounts[face]
            pairs += list(zip(corners, twins, strict=True)) * bool(has_area)
        else:
            strays[own_face] |= has_area
    uncovered, is_reversed = _balance(coarse, whole, accounts[whole.faces], cut, paid_to)
    fine_corners, coarse_corners = np.array(pairs, np.intp).reshape(-1, 2).T
    return Matching(
        fine_corners, coarse_corners, strays, uncovered[accounts], is_reversed[accounts]
    )


def _balance(
    coarse: Mesh, whole: _Cut, owed_to: Numbers, cut: _Cut, paid_to: Numbers
) -> tuple[Mask, Mask]:
    """Which accounts are not settled, and which would be if the triangles were turned over."""
    corners = coarse.per_corner("positions")[whole.corners].astype(float)
    pivots, reaches = np.zeros((coarse.face_count, 3)), np.zeros(coarse.face_count)
    pivots[owed_to] = whole.centres  # any point on the face will do
    np.maximum.at(reaches, owed_to, np.abs(corners - pivots[owed_to, None]).max(axis=(1, 2)))

    def totals(triangles: _Cut, accounts: Numbers) -> Doubles:
        """Areas, and moments with arms of about half a unit at most, so that one slack fits all."""
        own, sums = accounts[accounts >= 0], np.zeros((coarse.face_count, 6))
        areas, centres = triangles.areas[accounts >= 0], triangles.centres[accounts >= 0]
        arms = (centres - pivots[own]) / np.maximum(reaches[own, None], np.finfo(np.float32).tiny)
        np.add.at(sums, own, np.hstack([areas, np.cross(arms / 2, areas)]))
        return sums

    owed, paid = totals(whole, owed_to), totals(cut, paid_to)
    slacks = np.bincount(owed_to, 2 * whole.slacks, coarse.face_count)
    unsettled = np.linalg.norm(owed - paid, axis=1) > slacks
    return unsettled, unsettled & (np.linalg.norm(owed + paid, axis=1) <= slacks)


def _runs_backward(a: int, b: int, c: int) -> bool:
    """Whether three corners of a face go against its winding. A neighbour may have their points."""
    return (a < b) + (b < c) + (c < a) < 2


def _cut(mesh: Mesh, points: Doubles, gap: float) -> _Cut:
    _, corners, faces = triangulate(mesh)
    sides = points[corners[:, 1:]] - points[corners[:, :1]]
    slacks = gap * np.linalg.norm(sides, axis=2).sum(axis=1)
    areas = np.cross(sides[:, 0], sides[:, 1])
    centres = points[corners].mean(axis=1)
    return _Cut(corners.astype(np.intp), faces.astype(np.intp), areas, centres, slacks)


def _accounts(cut: _Cut, labels: Numbers, face_count: int) -> Numbers:
    """For each face the first that it repeats, since copies may share out their triangles."""
    areas = np.zeros((face_count, 3))
    np.add.at(areas, cut.faces, cut.areas)
    points: list[set[int]] = [set() for _ in range(face_count)]
    for face, own in zip(cut.faces.tolist(), labels[cut.corners].tolist(), strict=True):
        points[face].update(own)
    sides = np.take_along_axis(areas, np.abs(areas).argmax(axis=1)[:, None], 1)[:, 0] > 0
    firsts: dict[object, int] = {}
    keys = zip(map(frozenset, points), sides.tolist(), strict=True)
    return np.array([firsts.setdefault(key, face) for face, key in enumerate(keys)], np.intp)


def _corners_by_point(cut: _Cut, labels: Numbers) -> dict[int, dict[int, set[int]]]:
    """For each point, the corners that each face has there."""
    found: dict[int, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
    for corner, face in zip(
        cut.corners.ravel().tolist(), cut.faces.repeat(3).tolist(), strict=True
    ):
        found[labels[corner]][face].add(corner)
    return found


def _clusters(points: Doubles, gap: float) -> Numbers:
    """For each point the first that it is near, or is joined to by others that are.

    Two points within `gap` along each axis share a cell in one of four grids that are `gap` apart.
    """
    steps = np.floor((points - points[:1]) / gap)
    cells = [np.unique((steps + k) // 4, axis=0, return_inverse=True)[1].ravel() for k in range(4)]
    labels, before = np.arange(len(points)), None
    while before is None or (labels != before).any():
        before = labels
        for cell in cells:
            firsts = np.full(len(points), len(points))
            np.minimum.at(firsts, cell, labels)
            labels = firsts[cell]
    return labels
